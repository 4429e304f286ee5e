/** @file The inspector: all that is known of the selected asset, in sections that redraw on their own. */

import { assetUrl, get } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { fileName, folderOf } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { loader } from "../lib/loader.js";
import { filter } from "../lib/query.js";
import { go, linkTo, route } from "../lib/route.js";
import { iconButton, problemCard } from "../parts/controls.js";
import { facts, lastImport, neighbors, subAssets } from "./facts.js";
import { labels } from "./labels.js";
import { preview } from "./preview.js";
import { settings } from "./settings.js";

const NEIGHBORS_SHOWN = 8;

/** @param {Info} info */
function heading({ path, type }) {
  const folder = folderOf(path);
  return [
    h("h2", { "data-type": type }, icon(type), h("span", {}, fileName(path))),
    h("a", { ...linkTo({ view: "", folder, q: "" }), class: "muted", title: "Show this folder" }, folder),
  ];
}

/** @returns {Part} */
export function inspector() {
  const body = h("div", { class: "details" });
  let editable = false;
  const region = loader(body, load);
  const show = (changed = true) => region.ask(route().asset, changed);
  /** @type {Map<string, HTMLElement>} */
  const sections = new Map();

  /** @param {string} name @param {unknown} data @param {() => import("../lib/dom.js").Child[]} draw */
  function section(name, data, draw) {
    const element = sections.get(name) ?? body.appendChild(h("section", { class: name }));
    sections.set(name, element);
    redraw(element, data, draw);
  }

  /** @param {string} asset @param {AbortSignal} signal @param {boolean} isNew */
  async function load(asset, signal, isNew) {
    // Dropping the preview stops a sound that is playing.
    if (!asset) return section("preview", null, () => []);
    /** @param {Direction} direction @returns {Promise<Neighbors>} */
    const around = (direction) => get(assetUrl(asset, "neighbors"), { direction, limit: NEIGHBORS_SHOWN }, signal);
    /** @type {[Info, { total: number, exclusive: number }, Neighbors, Neighbors]} */
    const [info, size, deps, users] = await Promise.all([
      get(assetUrl(asset, "info"), {}, signal),
      get(assetUrl(asset, "size"), { limit: "0" }, signal),
      around("deps"),
      around("users"),
    ]);
    const { guid, problems } = info;
    section("preview", [guid, info.hash, info.type === "model" && info.status], () => preview(info));
    section("heading", info.path, () => heading(info));
    section("labels", [guid, info.labels], () => labels(info, editable, show));
    section("problems", problems, () => problems.map((problem) => problemCard(problem, h("b", {}, problem.code))));
    section("facts", [info, size], () => facts(info, size));
    section("uses", [guid, deps], () => neighbors("Uses", deps, { view: "graph" }));
    const allUsers = { view: "", folder: "", q: filter("uses", guid) };
    section("used-by", [guid, users], () => neighbors("Used by", users, allUsers));
    section("import", info, () => (editable ? lastImport(info) : []));
    section("settings", [guid, info.settings, info.settings_from], () => (editable ? settings(info, show) : []));
    section("sub-assets", info.sub_assets, () => subAssets(info));
    if (isNew) body.scrollTop = 0;
  }

  const close = iconButton("close", "Close the inspector", () => go({ asset: "" }));
  const element = h("aside", { class: "inspector", "aria-label": "Inspector" }, region.element, close);
  return {
    element,
    update(project, changed) {
      editable = project.kind === "native";
      element.hidden = !route().asset;
      return show(changed);
    },
  };
}
