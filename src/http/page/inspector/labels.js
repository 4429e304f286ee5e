/** @file The labels of the selection, and the box that adds one. */

import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { filter } from "../lib/query.js";
import { linkTo } from "../lib/route.js";
import { iconButton } from "../parts/controls.js";
import { chipEditor } from "./chips.js";

/** @param {string[]} guids @param {boolean} editable @param {import("./index.js").Save} save */
export function labelEditor(guids, editable, save) {
  /** @param {{ add?: string[], remove?: string[] }} labels */
  const change = (labels) => save({ assets: guids, labels });
  const box = { id: "new-label", placeholder: "Add a label…", "aria-label": "Add a label" };
  const editor = chipEditor(box, (label) => change({ add: [label] }));
  if (!editable) editor.input.remove();

  /** @param {Tally} label */
  function chip({ name, count }) {
    const search = { ...linkTo({ view: "", folder: "", q: filter("label", name) }), title: "Find all with this label" };
    const isPartial = count < guids.length;
    return h(
      "span",
      { class: "chip" },
      h("a", search, name),
      isPartial && h("small", {}, `${number(count)} of ${number(guids.length)}`),
      editable && isPartial && iconButton("plus", `Give all the label ${name}`, () => change({ add: [name] })),
      editable && iconButton("close", `Remove the label ${name}`, () => change({ remove: [name] })),
    );
  }

  return {
    element: editor.element,
    /** @param {Tally[]} labels */
    show(labels) {
      editor.element.hidden = !editable && labels.length === 0;
      editor.show(labels, () => labels.map(chip));
    },
  };
}
