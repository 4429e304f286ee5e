/** @file A row of words that can each be taken away, and a box that adds one. The box is never drawn again. */

import { h, redraw } from "../lib/dom.js";

/**
 * @param {Record<string, string>} attributes Of the box.
 * @param {(text: string) => Promise<boolean>} add Says whether it succeeded.
 */
export function chipEditor(attributes, add) {
  const chips = h("span", { class: "contents" });
  const input = h("input", { ...attributes, autocomplete: "off", spellcheck: "false" });
  input.addEventListener("keydown", async (event) => {
    const text = input.value.trim();
    if (event.key === "Escape" && input.value) {
      input.value = "";
      event.stopPropagation();
    } else if (event.key === "Enter" && !event.isComposing && text) {
      // Emptied at once, since the next word may be on its way.
      input.value = "";
      if (!(await add(text))) input.value ||= text;
    }
  });
  return {
    element: h("div", { class: "chips" }, chips, input),
    input,
    /** @param {unknown} data @param {() => Node[]} draw */
    show: (data, draw) => redraw(chips, data, draw),
  };
}
