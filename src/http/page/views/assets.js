/** @file The Assets view: all that lies below a folder, or what a search finds there. */

import { getPage } from "../lib/api.js";
import { fill, h, redraw } from "../lib/dom.js";
import { counted, fileName } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { loader } from "../lib/loader.js";
import { filter } from "../lib/query.js";
import { go, linkTo, route } from "../lib/route.js";
import { AssetList } from "../parts/asset-list.js";
import { breadcrumbs, segments } from "../parts/controls.js";
import { empty } from "../parts/notices.js";

/** @param {string} q @param {string} folder @param {string} sort @returns {import("../parts/asset-list.js").Source} */
function sourceOf(q, folder, sort) {
  const [path, query] = q
    ? ["search", { q: folder ? `${filter("in", folder)} ${q}` : q, count: "true" }]
    : ["assets", { folder, sort }];
  return (range, signal) => getPage(path, { ...query, ...range }, signal);
}

function sortMenu() {
  const { q, sort } = route();
  if (q.trim()) return h("select", { "aria-label": "Order", disabled: true }, h("option", {}, "Best match"));
  const options = ["", "name", "type", "size"].map((value) =>
    h("option", { value, selected: value === sort }, `By ${value || "path"}`),
  );
  const menu = h("select", { id: "sort", "aria-label": "Order" }, ...options);
  menu.onchange = () => go({ sort: menu.value });
  return menu;
}

/** @param {string} q @param {string} folder */
function nothingFound(q, folder) {
  /** @param {Partial<Route>} changes @param {string} text */
  const action = (changes, text) => h("a", { ...linkTo(changes), class: "button" }, text);
  if (q && folder) {
    return empty(
      "search",
      `Nothing matches in ${fileName(folder)}`,
      "Other folders may have it.",
      action({ folder: "" }, "Search the whole project"),
    );
  }
  if (q)
    return empty(
      "search",
      "Nothing matches",
      "Every word must be in a path or a label. Press `?` for the syntax.",
      action({ q: "" }, "Clear the search"),
    );
  if (folder)
    return empty(
      "folder",
      "This folder has no assets",
      "It may have been moved or emptied.",
      action({ folder: "" }, "Show all assets"),
    );
  return empty("folder", "No assets yet", "Save a file under `Assets/`, and it appears here at once.");
}

/** @returns {Part} */
export function assetsView() {
  const list = new AssetList();
  const toolbar = h("div", { class: "toolbar" });
  const count = h("span", { class: "muted count", role: "status" });
  const notice = h("div", { class: "cover" });

  const region = loader(
    h("div", { class: "region" }, list.element, notice),
    async (/** @type {string[]} */ [q, folder, sort], signal, isNew) => {
      await list.load(sourceOf(q, folder, sort), signal, isNew);
      count.textContent = counted(list.total, q ? "result" : "asset");
      fill(notice, list.total === 0 && nothingFound(q, folder));
    },
  );

  return {
    element: h("div", { class: "view" }, toolbar, region.element),
    update(project, changed) {
      const { q, folder, sort, layout } = route();
      redraw(toolbar, [folder, sort, layout, !q.trim()], () => [
        breadcrumbs(project),
        count,
        sortMenu(),
        segments("layout", [
          ["", "Grid", icon("grid")],
          ["table", "List", icon("list")],
        ]),
      ]);
      list.show(layout === "table" ? "table" : "grid");
      return region.ask([q.trim(), folder, sort], changed);
    },
  };
}
