/** @file The selected assets. The route names one of them; the others last until it names another. */

import { go, route } from "./route.js";

let several = { primary: "", guids: new Set(/** @type {string[]} */ ([])) };

/** GUIDs, or the one GUID or path that the route has. */
export function selection() {
  const { asset } = route();
  if (several.primary !== asset) several = { primary: asset, guids: new Set(asset ? [asset] : []) };
  return several.guids;
}

/**
 * @param {string} primary
 * @param {Iterable<string>} guids All that are selected, `primary` among them.
 * @param {"push" | "replace"} [mode]
 */
export function select(primary, guids, mode) {
  several = { primary, guids: new Set(guids) };
  go({ asset: primary }, mode);
}

/** Closes the inspector. The graph stays on the asset that it shows. */
export const deselect = () => go({ asset: "", centre: route().asset || route().centre });
