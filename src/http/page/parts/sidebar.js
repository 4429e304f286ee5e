/** @file The sidebar: the folder tree, and filters that write themselves into the search text. */

import { h, redraw } from "../lib/dom.js";
import { number, sentence } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { filter, hasTerm, toggled } from "../lib/query.js";
import { go, route } from "../lib/route.js";
import { folderTree } from "./folder-tree.js";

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

/** @param {Project} project */
function filters({ types, labels, kind }) {
  const statuses = kind === "native" ? ["new", "stale", "failed"] : [];
  return [
    ...group(
      "Types",
      types.map((type) =>
        toggle(filter("type", type.name), type.name, icon(type.name), ...counter(type, sentence(type.name))),
      ),
    ),
    ...group(
      "Labels",
      labels.map((label) => toggle(filter("label", label.name), "other", icon("label"), ...counter(label))),
    ),
    ...group(
      "Import status",
      statuses.map((status) => toggle(filter("is", status), "other", sentence(status))),
    ),
  ];
}

/** @returns {Part} */
export function sidebar() {
  const tree = folderTree();
  const panel = h("div", { class: "filters" });
  return {
    element: h("aside", { class: "sidebar" }, tree.element, panel),
    update(project, changed) {
      redraw(panel, [project.types, project.labels, route().q], () => filters(project));
      return tree.update(project, changed);
    },
  };
}
