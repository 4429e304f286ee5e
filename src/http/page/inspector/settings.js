/** @file An asset's effective settings: a control for each, and where its value came from. */

import { assetUrl, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { iconButton } from "../parts/controls.js";
import { attempt } from "../parts/notices.js";

/** @param {unknown} value */
const asText = (value) =>
  Array.isArray(value) ? value.join(", ") : typeof value === "string" ? value : JSON.stringify(value);

/**
 * The control for a setting, which shows `value` again when its form is reset, and how to read it.
 *
 * @param {KnownSetting} setting
 * @param {unknown} value
 * @returns {[HTMLInputElement | HTMLSelectElement, () => unknown]}
 */
function control({ kind, choices = [], min, max }, value) {
  if (kind === "choice") {
    const menu = h("select", {}, ...choices.map((choice) => h("option", { selected: choice === value }, choice)));
    return [menu, () => menu.value];
  }
  if (kind === "bool") {
    const box = h("input", { type: "checkbox", role: "switch", checked: value === true });
    return [box, () => box.checked];
  }
  const range = (kind === "integer" || kind === "number") && {
    type: "number",
    min,
    max,
    step: kind === "number" && "any",
  };
  const input = h("input", { value: asText(value), ...range });
  const list = () =>
    input.value
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean);
  return [input, kind === "list" ? list : () => input.value];
}

/** @param {Info} info @param {() => unknown} saved */
export function settings(info, saved) {
  const known = new Map(info.known_settings.map((setting) => [setting.name, setting]));
  const names = new Set([...known.keys(), ...Object.keys(info.settings)]);

  /** @param {string} name */
  function row(name) {
    const [setting, value, from] = [known.get(name), info.settings[name], info.settings_from[name] ?? "default"];
    const id = `setting-${name}`;
    const form = h("form", { class: "setting", submit: (/** @type {Event} */ event) => event.preventDefault() });
    /** @param {unknown} chosen `null` takes the setting out of the sidecar. */
    async function save(chosen) {
      if (await attempt(() => send("PATCH", assetUrl(info.guid, "settings"), { [name]: chosen }))) saved();
      else form.reset();
    }
    const origin = h("small", { class: from.split(" ")[0], title: `From: ${from}` }, from);
    form.append(h("label", { for: id, title: setting?.help }, h("span", {}, name), origin));
    if (!setting) {
      form.append(h("code", {}, asText(value)));
      return form;
    }
    const [field, read] = control(setting, value);
    Object.assign(field, { id, onchange: () => save(read()) });
    if (from === "sidecar") form.append(iconButton("undo", `Take ${name} out of the sidecar`, () => save(null)));
    form.append(field);
    return form;
  }

  const shown = [...names].filter((name) => name in info.settings);
  return shown.length > 0 ? [h("h3", {}, "Settings"), ...shown.map(row)] : [];
}
