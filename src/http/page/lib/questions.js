/** @file Questions that several parts ask, or that cost too much to ask again until the files change. */

import { assetUrl, get, getPages } from "./api.js";
import { remembered } from "./pace.js";
import { judged } from "./problems.js";

/** The last path seen for each asset that was inspected, to name it once it is gone. @type {Map<string, string>} */
export const lastPaths = new Map();

/** @type {(revision: string) => Promise<string[]>} */
export const variantsAt = remembered(() => get("variants"));

/** @type {(revision: string) => Promise<Unused>} */
export const unusedAt = remembered(async () => {
  /** @type {{ pages: Unused[] }} */
  const { pages } = await getPages("unused", {}, Infinity);
  return { ...pages[0], unused: pages.flatMap((page) => page.unused) };
});

/**
 * The first `count` assets one step from another.
 *
 * @param {string} asset
 * @param {{ direction: Direction, type?: string, where?: "true" }} query
 * @param {number} count
 * @param {AbortSignal} [signal]
 * @returns {Promise<Neighbors>}
 */
export async function neighborsOf(asset, query, count, signal) {
  /** @type {{ pages: Neighbors[] }} */
  const { pages } = await getPages(assetUrl(asset, "neighbors"), query, count, signal);
  const [{ types, missing }] = pages;
  return { types, assets: pages.flatMap((page) => page.assets), missing: judged(asset, missing) };
}
