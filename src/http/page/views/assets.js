/** @file The Assets view: all that lies below a folder, or what a search finds there. */

import { assetUrl, get, getPage, request } from "../lib/api.js";
import { fill, h, redraw } from "../lib/dom.js";
import { capitalized, counted, fileName } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { loader } from "../lib/loader.js";
import { linkTo, route } from "../lib/route.js";
import { AssetList } from "../parts/asset-list.js";
import { breadcrumbs, segments, sortMenu } from "../parts/controls.js";
import { folderButtons } from "../parts/edits.js";
import { empty, prose } from "../parts/notices.js";

/** @param {string} q @param {string} folder @param {string} order @returns {import("../parts/asset-list.js").Source} */
function sourceOf(q, folder, order) {
  const sort = order === "path" || (!order && !q) ? "natural" : order;
  return {
    page: (range, signal) => getPage("assets", { q, folder, sort, ...range }, signal),
    async locate(asset, signal) {
      // Whatever is wrong with the query, the page reports; and the inspector, what is wrong with the asset.
      /** @type {{ position: number | null }} */
      const found = await get(assetUrl(asset, "position"), { q, folder, sort }, signal).catch(() => ({}));
      return found.position ?? -1;
    },
  };
}

/** What the service says of filters that name nothing, or whose answer is incomplete. @param {string} q @param {AbortSignal} signal */
async function warningsAbout(q, signal) {
  const { headers } = await request("search", { q, limit: 1 }, { signal });
  const warnings = headers.get("X-Search-Warning")?.split(",") ?? [];
  return warnings.map((warning) => capitalized(decodeURIComponent(warning.trim()))).join("\n");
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
  const warning = h("p", { class: "banner warning", role: "status" });

  const region = loader(
    h("div", { class: "region" }, warning, h("div", { class: "region" }, list.element, notice)),
    async (/** @type {string[]} */ [q, folder, sort], signal, isNew) => {
      await list.load(sourceOf(q, folder, sort), signal, isNew);
      count.textContent = counted(list.total, q ? "result" : "asset");
      fill(notice, list.total === 0 && nothingFound(q, folder));
      const text = q && (await warningsAbout(q, signal));
      redraw(warning, text, () => (text ? prose(text) : []));
    },
    () => fill(count),
  );

  return {
    element: h("div", { class: "view" }, toolbar, region.element),
    update(project, changed) {
      const { q, folder, sort, layout } = route();
      redraw(toolbar, [folder, sort, layout, !q.trim(), project.editable], () => [
        breadcrumbs(project),
        ...(folder && project.editable ? folderButtons(folder) : []),
        count,
        sortMenu(Boolean(q.trim())),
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
