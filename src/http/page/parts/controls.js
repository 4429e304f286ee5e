/** @file Small pieces that several views share. */

import { h } from "../lib/dom.js";
import { capitalized, fileName, folderOf, lineage, number, sentence } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { go, linkTo, route } from "../lib/route.js";
import { prose } from "./notices.js";
import { thumbnail } from "./thumbnail.js";

const KEPT_LETTERS = 10;

/** @param {string} symbol @param {string} label @param {() => unknown} click */
export function iconButton(symbol, label, click) {
  return h("button", { class: "icon-button", type: "button", title: label, "aria-label": label, click }, icon(symbol));
}

/**
 * A row of links, of which the one that matches the route is marked.
 *
 * @param {keyof Route} key
 * @param {[value: string, label: string, content: Node | string][]} choices
 */
export function segments(key, choices) {
  const links = choices.map(([value, label, content]) => {
    const state = { id: `${key}-${value}`, "aria-current": route()[key] === value };
    return h("a", { ...linkTo({ [key]: value }), ...state, title: label, "aria-label": label }, content);
  });
  return h("div", { class: "segments" }, ...links);
}

/** One of a row of links with counts. @param {keyof Route} key @param {string} value @param {string} title @param {number} count */
export function choiceChip(key, value, title, count) {
  const state = { id: `${key}-${value}`, "aria-current": route()[key] === value };
  return h("a", { ...linkTo({ [key]: value }), class: "chip", ...state }, title, h("small", {}, number(count)));
}

/** @param {boolean} isSearch Whether the list has a best match, which then comes first by default. */
export function sortMenu(isSearch) {
  const orders = isSearch ? ["", "path", "name", "type", "size"] : ["", "name", "type", "size"];
  const options = orders.map((value) =>
    h(
      "option",
      { value, selected: value === route().sort },
      isSearch && !value ? "Best match" : `By ${value || "path"}`,
    ),
  );
  const menu = h("select", { id: "sort", "aria-label": "Order" }, ...options);
  menu.onchange = () => go({ sort: menu.value });
  return menu;
}

/** The way from the project root to the current folder. @param {Project} project */
export function breadcrumbs(project) {
  const steps = lineage(route().folder).flatMap((folder) => [
    icon("chevron"),
    h("a", linkTo({ folder }), fileName(folder)),
  ]);
  return h(
    "nav",
    { class: "breadcrumbs", "aria-label": "Folder" },
    h("a", linkTo({ folder: "" }), project.name),
    ...steps,
  );
}

/**
 * A name that loses its middle when room is short, since the names in one folder tend to differ at the end.
 *
 * @param {string} name
 */
export function shortened(name) {
  const letters = [...name];
  if (letters.length <= 2 * KEPT_LETTERS) return h("b", {}, name);
  const parts = [letters.slice(0, -KEPT_LETTERS), letters.slice(-KEPT_LETTERS)];
  return h("b", { class: "shortened", "aria-label": name }, ...parts.map((part) => h("span", {}, part.join(""))));
}

/** The folder of a file. It loses its start when room is short. @param {string} path */
export const folderLine = (path) => h("span", { class: "folder-line" }, h("bdi", { dir: "ltr" }, folderOf(path)));

/** A file name over its folder. @param {string} path */
export const titled = (path) =>
  h("span", { class: "titled" }, shortened(fileName(path)), h("small", {}, folderLine(path)));

/** Attributes for a link that selects an asset, and is marked while it is selected. @param {string} asset */
export const selecting = (asset) => ({
  ...linkTo({ asset }),
  "data-asset": asset,
  "aria-current": asset === route().asset,
});

/** Brings the marks of such links up to date. @param {HTMLElement} host */
export function markSelection(host) {
  const { asset } = route();
  for (const link of host.querySelectorAll("[data-asset]")) {
    link.ariaCurrent = link.getAttribute("data-asset") === asset ? "true" : null;
  }
}

/** A line that opens an asset in the inspector. @param {Asset} asset @param {string} [note] */
export function assetLink(asset, note) {
  const attributes = { ...selecting(asset.guid), class: "asset-link", title: asset.path };
  return h("a", attributes, thumbnail(asset), titled(asset.path), note && h("small", {}, note));
}

/** @param {string} status */
export const statusBadge = (status) => h("span", { class: `badge ${status}` }, sentence(status));

/** A problem's cause and remedy, under `heading`. @param {Problem} problem @param {...Node} heading */
export function problemCard({ severity, message }, ...heading) {
  const [cause, ...remedy] = capitalized(message).split("\n");
  const lines = [
    h("p", {}, ...prose(cause)),
    remedy.length > 0 && h("p", { class: "muted" }, ...prose(remedy.join("\n"))),
  ];
  return h(
    "div",
    { class: `problem ${severity}` },
    icon(severity),
    h("div", {}, h("header", {}, ...heading), ...lines),
  );
}
