/** @file The keys that work everywhere, and the dialog that lists all keys and the search syntax. */

import { h } from "../lib/dom.js";
import { go } from "../lib/route.js";
import { VIEWS } from "../views/index.js";
import { iconButton } from "./controls.js";
import { toggleTheme } from "./theme.js";

const KEYS = [
  ["/", "Search"],
  [`1 – ${VIEWS.length}`, "Switch view"],
  ["← ↑ ↓ →", "Move in the tree and the grid; pan the graph"],
  ["Enter", "Open the selection in the graph"],
  ["+ − F", "Zoom and fit the graph"],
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
  ["is:failed", "Import status"],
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
  Escape: () => go({ asset: "" }),
  ...Object.fromEntries(VIEWS.map((view, at) => [at + 1, () => go({ view: view.name })])),
};

/** @param {KeyboardEvent} event */
export function pressShortcut(event) {
  const field = event.target instanceof HTMLElement && event.target.closest("input, select, dialog");
  if (field instanceof HTMLInputElement && event.key === "Escape" && !field.value) field.blur();
  const action = ACTIONS[event.key];
  if (!action || field || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}
