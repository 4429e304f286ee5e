/** @file The sidebar: the folder tree, and filters that write themselves into the search text. */

import { get } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { number, sentence } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { remembered } from "../lib/pace.js";
import { filter, hasTerm, toggled } from "../lib/query.js";
import { go, route } from "../lib/route.js";
import { folderTree } from "./folder-tree.js";

/** @typedef {{ types: Tally[], labels: Tally[] }} Tallies */

/** @type {(folder: string, revision: string) => Promise<Tallies>} */
const talliesOf = remembered((/** @type {string} */ folder) => get("tallies", { folder }));

/** @param {string} term @param {string} type Gives the colour. @param {...import("../lib/dom.js").Child} content */
function toggle(term, type, ...content) {
  const click = () => go({ view: "", q: toggled(route().q, term) });
  const state = { id: `filter-${term}`, "aria-pressed": String(hasTerm(route().q, term)) };
  return h("button", { class: "chip", "data-type": type, title: term, ...state, click }, ...content);
}

/** @param {string} title @param {Node[]} toggles */
const group = (title, toggles) =>
  toggles.length > 0 ? [h("h3", {}, title), h("div", { class: "chips" }, ...toggles)] : [];

/** @param {Tally} tally @param {string} [name] */
const counter = (tally, name = tally.name) => [h("span", {}, name), h("small", {}, number(tally.count))];

/**
 * The folder's tallies, and an empty one for each filter that is on although the folder has none of it.
 *
 * @param {"type" | "label"} key
 * @param {Tally[]} here
 * @param {Tally[]} everywhere
 */
function withActive(key, here, everywhere) {
  const active = everywhere.filter(({ name }) => hasTerm(route().q, filter(key, name)));
  const absent = active.filter(({ name }) => !here.some((tally) => tally.name.toLowerCase() === name.toLowerCase()));
  return [...here, ...absent.map(({ name }) => ({ name, count: 0 }))];
}

/** @param {Tallies} here @param {Project} project */
function filters(here, { types, labels, kind }) {
  const statuses = kind === "native" ? ["new", "stale", "failed"] : [];
  return [
    ...group(
      "Types",
      withActive("type", here.types, types).map((type) =>
        toggle(filter("type", type.name), type.name, icon(type.name), ...counter(type, sentence(type.name))),
      ),
    ),
    ...group(
      "Labels",
      withActive("label", here.labels, labels).map((label) =>
        toggle(filter("label", label.name), "other", icon("label"), ...counter(label)),
      ),
    ),
    ...group(
      "Import status",
      statuses.map((status) => toggle(filter("is", status), "other", sentence(status))),
    ),
  ];
}

/** In a narrow window it is a drawer, which `toggle` opens and closes. @returns {Part & { toggle(): void }} */
export function sidebar() {
  const tree = folderTree();
  const panel = h("div", { class: "filters" });
  const element = h("aside", { class: "sidebar", "aria-label": "Folders and filters" }, tree.element, panel);
  addEventListener("click", (event) => {
    const isInside = event
      .composedPath()
      .some((node) => node === element || node === document.getElementById("drawer"));
    if (!isInside) element.classList.remove("open");
  });

  /** @param {Project} project */
  async function drawFilters(project) {
    const { folder } = route();
    const here = folder ? await talliesOf(folder, project.revision).catch(() => ({ types: [], labels: [] })) : project;
    if (folder === route().folder) redraw(panel, [here.types, here.labels, route().q], () => filters(here, project));
  }

  return {
    element,
    update: (project, changed) => Promise.all([drawFilters(project), tree.update(project, changed)]),
    toggle() {
      const isShowing = element.classList.contains("open") && !element.hidden;
      if (element.hidden) go({ view: "" });
      element.classList.toggle("open", !isShowing);
    },
  };
}
