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
 */
export function loader(content, load) {
  const notice = h("div", { class: "cover" }, waiting("Loading…"));
  let running = new AbortController();
  let [asked, answered] = ["", ""];

  /** @param {Q} question @param {boolean} changed */
  async function ask(question, changed) {
    const key = JSON.stringify(question);
    if (key === asked && !changed) return;
    asked = key;
    running.abort();
    const { signal } = (running = new AbortController());
    try {
      await load(question, signal, key !== answered);
      signal.throwIfAborted();
      answered = key;
      fill(notice);
    } catch (error) {
      if (signal.aborted) return;
      fill(
        notice,
        failure(error, () => ask(question, true)),
      );
    }
    content.inert = notice.hasChildNodes();
  }

  return { element: h("div", { class: "region" }, content, notice), ask };
}
