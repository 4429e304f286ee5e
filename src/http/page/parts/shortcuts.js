/** @file The keys that work everywhere, and the dialog that lists all keys and the search syntax. */

import { h } from "../lib/dom.js";
import { go } from "../lib/route.js";
import { deselect } from "../lib/selection.js";
import { VIEWS } from "../views/index.js";
import { iconButton } from "./controls.js";
import { toggleTheme } from "./theme.js";

const KEYS = [
  ["/", "Search"],
  [`1 – ${VIEWS.length}`, "Switch view"],
  ["← ↑ ↓ → Home End", "Move in the tree and the grid; pan the graph"],
  ["Enter", "Open the selection in the graph"],
  ["+ − F", "Zoom and fit the graph"],
  ["Shift, Ctrl", "With a click: select several"],
  ["Ctrl A", "Select the whole list"],
  ["F2 M R Del", "Rename, move, replace, delete"],
  ["L", "Add a label"],
  ["T", "Light or dark"],
  ["Esc", "Close the inspector"],
];

const SYNTAX = [
  ["sword -old", "Words in a path or label"],
  ['"hero sword" OR axe', "Phrases and alternatives"],
  ["type:texture ext:png", "Type and extension"],
  ["label:hero in:Assets/Env", "Label and folder"],
  ["uses:Assets/wood.png", "What depends on an asset"],
  ["is:failed is:unused", "Import status; what nothing needs"],
  ["size>1mb width>=2048", "Size and properties"],
];

/** @param {string} title @param {"kbd" | "code"} tag @param {string[][]} rows */
function table(title, tag, rows) {
  const pairs = rows.flatMap(([term, meaning]) => [h("dt", {}, h(tag, {}, term)), h("dd", {}, meaning)]);
  return h("section", {}, h("h3", {}, title), h("dl", {}, ...pairs));
}

export function showShortcuts() {
  const dialog = h("dialog", {
    class: "help",
    closedby: "any",
    "aria-label": "Keys and search syntax",
  });
  dialog.onclose = () => dialog.remove();
  dialog.append(
    table("Keys", "kbd", KEYS),
    table("Search", "code", SYNTAX),
    iconButton("close", "Close", () => dialog.close()),
  );
  document.body.append(dialog);
  dialog.showModal();
}

/** @type {Record<string, (() => void) | undefined>} */
const ACTIONS = {
  "/": () => document.getElementById("search")?.focus(),
  l: () => document.getElementById("new-label")?.focus(),
  t: toggleTheme,
  "?": showShortcuts,
  F2: () => document.getElementById("rename")?.click(),
  m: () => document.getElementById("move")?.click(),
  r: () => document.getElementById("replace")?.click(),
  Delete: () => document.getElementById("delete")?.click(),
  Escape: deselect,
  ...Object.fromEntries(VIEWS.map((view, at) => [at + 1, () => go({ view: view.name })])),
};

/** @param {KeyboardEvent} event @param {Part} view Its keys work wherever the focus is, but for the arrows. */
export function pressShortcut(event, view) {
  const target = event.target instanceof Element ? event.target : document.body;
  const field = target.closest("input, select, textarea, dialog");
  if (field instanceof HTMLInputElement && event.key === "Escape" && !field.value) field.blur();
  if (field || document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const scrollsInspector = key.startsWith("Arrow") && target.closest(".inspector");
  const action = ACTIONS[key] ?? (scrollsInspector ? undefined : view.keys?.[key]);
  if (!action) return;
  event.preventDefault();
  action();
}
