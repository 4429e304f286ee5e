/** @file The effective settings of assets that have one handler: a control for each, and where its value came from. */

import { h } from "../lib/dom.js";
import { iconButton } from "../parts/controls.js";
import { asText, field } from "./fields.js";

/**
 * @param {KnownSetting} setting
 * @param {string} id
 * @param {string} own The origin of a value that can be taken out here.
 * @param {(value: unknown) => Promise<boolean>} save `null` takes the setting out of the sidecar.
 */
function row(setting, id, own, save) {
  let saving = 0;
  /** @type {unknown} */
  let latest;
  /** @param {unknown} value */
  async function commit(value) {
    saving += 1;
    const isSaved = await save(value);
    saving -= 1;
    if (saving === 0) control.show(latest);
    return isSaved;
  }
  const control = field(setting, id, commit);
  const origin = h("small");
  const label = h("label", { for: id, title: setting.help }, h("span", {}, setting.name), origin);
  const reset = iconButton("undo", `Take ${setting.name} out of the sidecar`, () => commit(null));
  return {
    name: setting.name,
    element: h("div", { class: `setting ${setting.kind}` }, label, control.element),
    reset,
    /** @param {unknown} value @param {string | undefined} from Neither is given where the assets differ. */
    show(value, from) {
      latest = value;
      // An answer from before a save must not bring the old value back.
      if (saving === 0) control.show(value);
      origin.textContent = origin.title = from ?? "from several places";
      origin.className = from?.split(" ")[0] ?? "";
      reset.hidden = from !== undefined && from !== own;
    },
  };
}

/**
 * @param {string} title
 * @param {SettingsGroup} group
 * @param {string} variant
 * @param {import("./index.js").Save} save
 */
export function settingsEditor(title, { handler, assets, known_settings }, variant, save) {
  const own = variant ? `sidecar variant ${variant}` : "sidecar";
  const rows = known_settings.map((setting) =>
    row(setting, `setting-${handler}-${setting.name}`, own, (value) =>
      save({ assets, variant: variant || undefined, settings: { [setting.name]: value } }),
    ),
  );
  for (const [at, { element, reset }] of rows.entries()) element.style.gridRow = reset.style.gridRow = String(at + 1);
  // The buttons come last, so that Tab goes from one field to the next.
  const grid = h(
    "div",
    { class: "settings" },
    ...rows.map(({ element }) => element),
    ...rows.map(({ reset }) => reset),
  );
  const unknown = h("dl");

  return {
    element: h("div", {}, h("h3", {}, title), grid, unknown),
    /** @param {SettingsGroup} group */
    show({ settings, settings_from }) {
      for (const { name, show } of rows) show(settings[name], settings_from[name]);
      const others = Object.entries(settings).filter(([name]) => !rows.some((each) => each.name === name));
      unknown.replaceChildren(
        ...others.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, h("code", {}, asText(value)))]),
      );
    },
  };
}
