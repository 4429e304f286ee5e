/** @file Loads what a region shows: when its question or the catalog changes, and never out of order. */

import { fill, h } from "./dom.js";
import { failure, waiting } from "../parts/notices.js";

/**
 * Wraps `content` in a region that shows a spinner before the first answer, and a failure in its
 * place. `load` is skipped if neither the question nor the catalog changed, and a newer call
 * aborts an older one.
 *
 * @template Q
 * @param {HTMLElement} content
 * @param {(question: Q, signal: AbortSignal, isNew: boolean) => Promise<void>} load
 * @param {(error: unknown) => Node | false | void} [failed] Takes away what the last answer left outside the region.
 *   It may give a notice to show in place of the usual one.
 */
export function loader(content, load, failed) {
  const notice = h("div", { class: "cover" }, waiting("Loading…"));
  let running = new AbortController();
  let [asked, answered] = ["", ""];
  /** @type {Promise<void>} */
  let latest = Promise.resolve();

  /** @param {Q} question @param {string} key @param {AbortSignal} signal @returns {Promise<void>} */
  async function answer(question, key, signal) {
    try {
      await load(question, signal, key !== answered);
      signal.throwIfAborted();
      answered = key;
      fill(notice);
    } catch (error) {
      if (signal.aborted) return latest;
      fill(notice, failed?.(error) || failure(error, () => ask(question, true)));
    }
    content.inert = notice.hasChildNodes();
  }

  /** Ends when the latest question has its answer. @param {Q} question @param {boolean} changed */
  function ask(question, changed) {
    const key = JSON.stringify(question);
    if (key === asked && !changed) return latest;
    // The keys that follow a new question are meant for its answer.
    if (key !== asked) content.inert = false;
    asked = key;
    running.abort();
    running = new AbortController();
    return (latest = answer(question, key, running.signal));
  }

  return { element: h("div", { class: "region" }, content, notice), ask };
}
