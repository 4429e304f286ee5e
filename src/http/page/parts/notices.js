/** @file What the page says when it has nothing else to show: empty, waiting and failed states, and toasts. */

import { hasCode } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { fileName } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { lastPaths } from "../lib/questions.js";
import { linkTo } from "../lib/route.js";

const TOAST_MS = 2500;

/** Text in which `backticks` mark code, as the service's messages do. @param {string} text */
export const prose = (text) => text.split(/`([^`]*)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {string} symbol
 * @param {string} title
 * @param {string} advice
 * @param {...import("../lib/dom.js").Child} actions
 */
export function empty(symbol, title, advice, ...actions) {
  return h(
    "div",
    { class: `notice ${symbol}` },
    icon(symbol),
    h("h2", {}, title),
    h("p", {}, ...prose(advice)),
    ...actions,
  );
}

/** @param {string} text */
export const waiting = (text) =>
  h("div", { class: "notice waiting" }, h("div", { class: "spinner" }), h("p", {}, text));

export const indexing = () => waiting("Reading the project for the first time…");

/** In place of an asset that is not found; nothing if the page never knew it. @param {string} guid */
export function deleted(guid) {
  const path = lastPaths.get(guid);
  if (!path) return false;
  const advice = `${path} is no longer in the project. Restore the file, and it returns here.`;
  const problems = h("a", { ...linkTo({ view: "problems", code: "" }), class: "button" }, "See what that broke");
  return empty("delete", `${fileName(path)} was deleted`, advice, problems);
}

/** @param {unknown} error @param {() => unknown} retry */
export function failure(error, retry) {
  if (hasCode(error, "not-indexed")) return indexing();
  if (hasCode(error, "not-found")) return empty("search", "No such asset", messageOf(error));
  if (hasCode(error, "invalid")) return empty("search", "That cannot be answered", messageOf(error));
  return empty(
    "error",
    "Something went wrong",
    messageOf(error),
    h("button", { class: "button", click: retry }, "Try again"),
  );
}

/**
 * Awaits something that the user asked for, and says how it went.
 *
 * @param {() => Promise<unknown>} action
 * @param {string} [done] Left out where the result speaks for itself.
 * @returns {Promise<boolean>} Whether it succeeded.
 */
export async function attempt(action, done) {
  try {
    await action();
    if (done) toast("done", done);
    return true;
  } catch (error) {
    toast("failed", messageOf(error));
    return false;
  }
}

/** A failure stays until it is dismissed or the next toast comes. @param {"done" | "failed"} outcome @param {string} text */
export function toast(outcome, text) {
  const symbol = icon(outcome === "done" ? "check" : "error");
  const element = h("div", { class: `toast ${outcome}`, role: "alert" }, symbol, h("p", {}, ...prose(text)));
  document.querySelector(".toast")?.remove();
  document.body.append(element);
  const hide = () => (element.hidden = true);
  if (outcome === "done") setTimeout(hide, TOAST_MS);
  else element.append(h("button", { class: "icon-button", "aria-label": "Dismiss", click: hide }, icon("close")));
}
