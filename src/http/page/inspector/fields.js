/**
 * @file The control for each kind of setting. One stays on the page while values come and go, and what a person has
 * typed is saved only by Enter or by leaving the field.
 */

import { h } from "../lib/dom.js";
import { iconButton } from "../parts/controls.js";
import { chipEditor } from "./chips.js";

/** @typedef {(value: unknown) => Promise<boolean>} Commit */
/** `undefined` stands for a value that the selected assets do not share. @typedef {{ element: HTMLElement, show(value: unknown): void }} Field */

const MIXED = "Mixed";

/** @param {unknown} value */
export const asText = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** @param {KnownSetting} setting @param {string} id @param {Commit} commit @returns {Field} */
export function field(setting, id, commit) {
  if (setting.kind === "choice") return menu(setting.choices ?? [], id, commit);
  if (setting.kind === "bool") return toggle(id, commit);
  return setting.kind === "list" ? list(setting.name, id, commit) : textBox(setting, id, commit);
}

/** @param {string[]} choices @param {string} id @param {Commit} commit @returns {Field} */
function menu(choices, id, commit) {
  const options = [h("option", { value: "", hidden: true }, MIXED), ...choices.map((each) => h("option", {}, each))];
  const element = h("select", { id }, ...options);
  element.onchange = () => commit(element.value);
  return { element, show: (value) => element.value !== asText(value) && (element.value = asText(value)) };
}

/** @param {string} id @param {Commit} commit @returns {Field} */
function toggle(id, commit) {
  const element = h("input", { id, type: "checkbox", role: "switch" });
  element.onchange = () => commit(element.checked);
  return {
    element,
    show(value) {
      element.checked = value === true;
      element.indeterminate = value === undefined;
    },
  };
}

/** @param {KnownSetting} setting @param {string} id @param {Commit} commit @returns {Field} */
function textBox({ kind, min, max }, id, commit) {
  const range = kind !== "text" && { type: "number", min, max, step: kind === "number" && "any" };
  const element = h("input", { id, autocomplete: "off", ...range });
  let saved = "";
  const isTyped = () => element.classList.contains("typed");
  function submit() {
    if (!isTyped()) return;
    element.classList.remove("typed");
    void commit(element.value);
  }
  element.oninput = () => element.classList.add("typed");
  element.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) submit();
    if (event.key !== "Escape") return;
    event.stopPropagation();
    if (!isTyped()) element.blur();
    element.classList.remove("typed");
    element.value = saved;
  };
  // A field also loses the focus when another window takes it, and when it is covered or taken off the page.
  const wasLeft = () => element.isConnected && document.activeElement !== element && !element.closest("[inert]");
  element.onblur = () => queueMicrotask(() => wasLeft() && submit());
  return {
    element,
    show(value) {
      saved = asText(value);
      element.placeholder = value === undefined ? MIXED : "";
      // Setting even the same text would drop the selection that Tab made.
      if (!isTyped() && element.value !== saved) element.value = saved;
    },
  };
}

/** Items are never joined into one text, since any character may be part of one. @param {string} name @param {string} id @param {Commit} commit @returns {Field} */
function list(name, id, commit) {
  /** @type {unknown[]} */
  let items = [];
  const editor = chipEditor({ id }, (item) => change([...items, item]));

  /** @param {unknown[]} changed */
  function change(changed) {
    show(changed);
    return commit(changed);
  }
  /** @param {unknown} item @param {number} at */
  function chip(item, at) {
    const remove = iconButton("close", `Remove ${asText(item)} from ${name}`, () => change(items.toSpliced(at, 1)));
    return h("span", { class: "chip", title: asText(item) }, h("span", {}, asText(item)), remove);
  }
  /** @param {unknown} value */
  function show(value) {
    items = Array.isArray(value) ? value : [];
    editor.input.placeholder = value === undefined ? "Mixed; replace them all with…" : "Add an item…";
    editor.show(items, () => items.map(chip));
  }
  return { element: editor.element, show };
}
