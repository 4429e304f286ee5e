/** @file Keeps the access token out of the address bar, so that a copied link never carries it. */

import { accepts, TOKEN_KEY } from "./api.js";
import { href } from "./route.js";

const IN_LINK = /[#?&]token=([^&\s]+)/;

/**
 * Stores a token if the service takes it, and says whether it did. Every tab shares the stored one, so an old link
 * must not replace it.
 *
 * @param {string} text The token, or a whole link that carries it.
 */
export async function offerToken(text) {
  const token = IN_LINK.exec(text)?.[1] ?? text.trim();
  const isGood = await accepts(token);
  if (isGood) localStorage.setItem(TOKEN_KEY, token);
  return isGood;
}

/**
 * Takes a token out of the address, and says whether it was a good one.
 *
 * @param {string} [previous] The address before this one. Its view is kept, unless the link names its own.
 */
export async function adoptToken(previous) {
  const link = location.href;
  if (!IN_LINK.test(link)) return false;
  const view = href({}) === "#" && previous ? new URL(previous).hash : href({});
  history.replaceState(null, "", location.pathname + view);
  return offerToken(link);
}

/** Calls `listener` when another tab signs in. @param {() => void} listener */
export function onTokenStored(listener) {
  addEventListener("storage", ({ key }) => key === TOKEN_KEY && listener());
}
