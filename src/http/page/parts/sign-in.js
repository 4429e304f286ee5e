/** @file What shows in place of the browser while the token is missing or out of date. */

import { h } from "../lib/dom.js";
import { storeToken, token } from "../lib/token.js";
import { empty } from "./notices.js";

export function signIn() {
  const input = h("input", {
    type: "password",
    placeholder: "Token or link",
    "aria-label": "Token",
    required: true,
    autofocus: true,
  });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    storeToken(input.value);
    location.reload();
  };
  return empty(
    "lock",
    token() ? "That token is not this service's" : "This page needs a token",
    "Open the link that `assetdb serve` printed, or paste its token here. Each start makes a new one.",
    h("form", { submit }, input, h("button", { class: "button primary" }, "Open")),
  );
}
