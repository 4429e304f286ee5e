/** @file An asset's labels, and the box that adds one. */

import { assetUrl, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { filter } from "../lib/query.js";
import { linkTo } from "../lib/route.js";
import { iconButton } from "../parts/controls.js";
import { attempt } from "../parts/notices.js";

/** @param {Info} info @param {boolean} editable @param {() => unknown} saved */
export function labels(info, editable, saved) {
  /** @param {{ add?: string[], remove?: string[] }} change */
  async function save(change) {
    if (!(await attempt(() => send("POST", assetUrl(info.guid, "labels"), change)))) return;
    input.value = "";
    saved();
  }
  const input = h("input", {
    id: "new-label",
    placeholder: "Add a label…",
    "aria-label": "Add a label",
    autocomplete: "off",
    /** @param {KeyboardEvent} event */
    keydown({ key, isComposing }) {
      if (key === "Enter" && !isComposing && input.value.trim()) void save({ add: [input.value.trim()] });
    },
  });
  const chips = info.labels.map((label) =>
    h(
      "span",
      { class: "chip" },
      h(
        "a",
        { ...linkTo({ view: "", folder: "", q: filter("label", label) }), title: "Find all with this label" },
        label,
      ),
      editable && iconButton("close", `Remove the label ${label}`, () => save({ remove: [label] })),
    ),
  );
  return editable || chips.length > 0 ? [h("div", { class: "chips" }, ...chips, editable && input)] : [];
}
