/** @file Keeps the access token out of the address bar, so that a copied link never carries it. */

import { href } from "./route.js";

const KEY = "assetdb.token";

export const token = () => localStorage.getItem(KEY) ?? "";

/** @param {string} text The token, or a whole link that carries it. */
export function storeToken(text) {
  localStorage.setItem(KEY, /[#?&]token=([^&\s]+)/.exec(text)?.[1] ?? text.trim());
}

/** Moves a token from the address into storage, and says whether there was one. */
export function adoptToken() {
  if (!/[#?&]token=[^&]/.test(location.href)) return false;
  storeToken(location.href);
  history.replaceState(null, "", location.pathname + href({}));
  return true;
}
