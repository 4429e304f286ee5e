/** @file The Unused view: what no root reaches. People delete from this list, so its caveats come first. */

import { getPage } from "../lib/api.js";
import { fill, h, redraw } from "../lib/dom.js";
import { bytes, counted, number } from "../lib/format.js";
import { loader } from "../lib/loader.js";
import { linkTo } from "../lib/route.js";
import { AssetList } from "../parts/asset-list.js";
import { assetLink } from "../parts/controls.js";
import { empty } from "../parts/notices.js";

const SHOWN = 200;

/**
 * @template Item
 * @param {string} tone
 * @param {string} summary
 * @param {Item[]} items
 * @param {(item: Item) => Node} draw
 */
function caveat(tone, summary, items, draw) {
  const rest = items.length > SHOWN && h("p", {}, `and ${number(items.length - SHOWN)} more`);
  return (
    items.length > 0 &&
    h("details", { class: tone }, h("summary", {}, summary), h("div", {}, ...items.slice(0, SHOWN).map(draw), rest))
  );
}

/** @param {Unused} answer */
function caveats({ roots, incomplete, set_apart }) {
  return [
    caveat(
      "warning",
      `This list may hold assets that are in use: ${counted(incomplete.length, "reason")}`,
      incomplete,
      ({ path, message }) => h("p", {}, h("b", {}, path), ` ${message}`),
    ),
    caveat("plain", `${counted(roots.length, "root")}, from which none of these can be reached`, roots, (path) =>
      h("p", {}, h("a", linkTo({ asset: path }), path)),
    ),
    caveat("plain", `${counted(set_apart.length, "asset")} set apart, as code may load them`, set_apart, (asset) =>
      assetLink(asset, asset.detail),
    ),
  ];
}

const noRoots = () =>
  empty(
    "unused",
    "This project names no roots",
    'An asset is unused when no root reaches it. Name the scenes that the game starts from in `Assets.toml`, for example `roots = ["Assets/Levels/**"]`.',
  );

/** @returns {Part} */
export function unusedView() {
  const list = new AssetList();
  const summary = h("span", { class: "muted", role: "status" });
  const notes = h("div", { class: "caveats" });
  const notice = h("div", { class: "cover" });

  /** @type {import("../parts/asset-list.js").Source} */
  async function source(range, signal) {
    /** @type {{ items: Unused, total: number }} */
    const { items: answer, total } = await getPage("unused", range, signal);
    const hasRoots = answer.roots.length > 0;
    summary.textContent = hasRoots ? `${counted(total, "asset")} · ${bytes(answer.bytes)}` : "";
    redraw(notes, [answer.roots, answer.incomplete, answer.set_apart], () => (hasRoots ? caveats(answer) : []));
    fill(
      notice,
      hasRoots ? total === 0 && empty("check", "Everything is in use", "The roots reach every asset.") : noRoots(),
    );
    return { items: answer.unused, total: hasRoots ? total : 0 };
  }
  const region = loader(h("div", { class: "region" }, list.element, notice), (_, signal, isNew) =>
    list.load(source, signal, isNew),
  );

  return {
    element: h(
      "div",
      { class: "view" },
      h("div", { class: "toolbar" }, h("h1", {}, "Unused assets"), summary),
      notes,
      region.element,
    ),
    update(_, changed) {
      list.show("table");
      return region.ask(null, changed);
    },
  };
}
