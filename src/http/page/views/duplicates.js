/** @file The Duplicates view: files with equal content, by the bytes that they waste. */

import { h } from "../lib/dom.js";
import { bytes, number } from "../lib/format.js";
import { assetLink } from "../parts/controls.js";
import { growingList } from "../parts/growing-list.js";
import { empty } from "../parts/notices.js";

const COPIES_SHOWN = 12;

/** @param {Asset[]} copies */
function group(copies) {
  const [{ size }, rest] = [copies[0], copies.length - COPIES_SHOWN];
  return h(
    "section",
    { class: "copies" },
    h(
      "header",
      {},
      h("b", {}, `${bytes(size * (copies.length - 1))} wasted`),
      h("span", { class: "muted" }, `${number(copies.length)} copies of ${bytes(size)}`),
    ),
    ...copies.slice(0, COPIES_SHOWN).map((copy) => assetLink(copy)),
    rest > 0 && h("p", { class: "muted" }, `and ${number(rest)} more`),
  );
}

/** @returns {Part} */
export function duplicatesView() {
  const toolbar = h(
    "div",
    { class: "toolbar" },
    h("h1", {}, "Duplicates"),
    h("span", { class: "muted" }, "Files with equal content, most wasteful first"),
  );
  const region = growingList("dupes", group, () =>
    empty("check", "No duplicates", "No two files have the same content."),
  );
  return {
    element: h("div", { class: "view" }, toolbar, region.element),
    update: (_, changed) => region.ask({}, changed),
  };
}
