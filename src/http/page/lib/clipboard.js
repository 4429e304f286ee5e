/** @file Copies text, also on a plain-HTTP host name, where a browser withholds `navigator.clipboard`. */

import { h } from "./dom.js";

/** @param {string} text */
export async function copyText(text) {
  if (window.isSecureContext) return navigator.clipboard.writeText(text);
  const focused = document.activeElement;
  const field = h("textarea", { class: "offstage", readonly: true }, text);
  document.body.append(field);
  field.select();
  const isCopied = document.execCommand("copy");
  field.remove();
  if (focused instanceof HTMLElement) focused.focus();
  if (!isCopied) throw new Error(`The browser does not allow copying here. Copy it by hand:\n${text}`);
}
