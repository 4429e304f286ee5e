/** @file What shows in place of the browser while the token is missing or out of date. */

import { storedToken } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { offerToken } from "../lib/token.js";
import { attempt, empty } from "./notices.js";

export function signIn() {
  const input = h("input", {
    type: "password",
    placeholder: "Token or link",
    "aria-label": "Token",
    required: true,
    autofocus: true,
  });
  async function open() {
    if (!(await offerToken(input.value))) throw new Error("That token is not this service's.");
    location.reload();
  }
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    void attempt(open);
  };
  return empty(
    "lock",
    storedToken() ? "The service has a new token" : "This page needs a token",
    "Open the link that `assetdb serve` last printed, or paste its token here, and this view returns. " +
      "Each start makes a new token, unless `ASSETDB_TOKEN` is set.",
    h("form", { submit }, input, h("button", { class: "button primary" }, "Open")),
  );
}
