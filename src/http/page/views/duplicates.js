/** @file The Duplicates view: files with equal content, by the bytes that they waste. */

import { getUpTo } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { byName, bytes, counted, number } from "../lib/format.js";
import { loader } from "../lib/loader.js";
import { remembered } from "../lib/pace.js";
import { route } from "../lib/route.js";
import { assetLink } from "../parts/controls.js";
import { growing, moreButton, shownOf } from "../parts/growing-list.js";
import { empty } from "../parts/notices.js";

const GROUPS_SHOWN = 100;
const COPIES_SHOWN = 12;

/** @type {(count: number, revision: string) => Promise<Page<Duplicate[]>>} */
const groupsAt = remembered((/** @type {number} */ count) => getUpTo("dupes", {}, count));

/** @param {Asset} copy */
const isSelected = ({ guid }) => guid === route().asset;

/** @type {Record<Duplicate["usage"], string>} */
const USAGES = { used: "In use", maybe: "May be in use", unused: "Unused", unknown: "" };

/** @param {Duplicate} copy */
const copyLink = (copy) =>
  assetLink(copy, [USAGES[copy.usage], copy.users > 0 && counted(copy.users, "user")].filter(Boolean).join(" · "));

/** @param {Duplicate[]} group */
function copiesOf(group) {
  const copies = group.toSorted((a, b) => byName(a.path, b.path));
  const [{ size, hash }] = copies;
  const shown = copies.findIndex(isSelected) < COPIES_SHOWN ? COPIES_SHOWN : copies.length;
  return h(
    "section",
    { class: "copies" },
    h(
      "header",
      {},
      h("b", {}, `${bytes(size * (copies.length - 1))} wasted`),
      h("span", { class: "muted" }, `${number(copies.length)} copies of ${bytes(size)}`),
    ),
    ...growing(`copies ${hash}`, copies, shown, copyLink),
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
  const list = h("div", { class: "growing-list" });
  const show = (changed = true) => region.ask(null, changed);
  let least = GROUPS_SHOWN;
  let revision = "";

  const region = loader(list, async (_, signal, isNew) => {
    const count = isNew && route().asset ? Infinity : shownOf("dupes", least);
    const { items, total } = await groupsAt(count, revision);
    signal.throwIfAborted();
    if (isNew) least = Math.max(items.findIndex((group) => group.some(isSelected)) + 1, GROUPS_SHOWN);
    const groups = items.slice(0, shownOf("dupes", least));
    redraw(list, [groups, total], () => [
      ...groups.map(copiesOf),
      total === 0 && empty("check", "No duplicates", "No two files have the same content."),
      moreButton("dupes", groups.length, total, show),
    ]);
    if (isNew) list.querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
  });

  return {
    element: h("div", { class: "view" }, toolbar, region.element),
    update(project, changed) {
      revision = project.revision;
      return show(changed);
    },
  };
}
