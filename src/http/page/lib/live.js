/** @file Follows the event stream, and resumes it from the last sequence number after any break. */

import { hasCode, request } from "./api.js";
import { pause } from "./pace.js";

const RETRY_MS = 1500;

/**
 * @typedef {object} Listener
 * @property {(event?: CatalogEvent) => void} changed The catalog changed, with an event or without.
 * @property {(progress: Progress) => void} progress
 * @property {(connected: boolean) => void} connection
 * @property {() => void} refused The token is no longer good; following has ended.
 */

const visibilityChange = () =>
  new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));

/**
 * `EventSource` cannot send an `Authorization` header, so the stream is read here.
 *
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} body
 * @returns {AsyncGenerator<Record<string, string | undefined>>} The fields of each message.
 */
async function* messages(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) {
      yield Object.fromEntries(block.split("\n").map((line) => /^([^:]*):? ?(.*)$/s.exec(line)?.slice(1) ?? []));
    }
  }
}

/** @param {number} seq The last event that the page already reflects. @param {Listener} listener */
export async function follow(seq, listener) {
  let since = String(seq);
  for (;;) {
    // A browser allows six connections to a host, so a hidden tab gives its own back.
    while (document.hidden) await visibilityChange();
    const hidden = new AbortController();
    void visibilityChange().then(() => hidden.abort());
    try {
      const { body } = await request("events", { since, progress: "true" }, { signal: hidden.signal });
      listener.connection(true);
      for await (const { event, id, data } of body ? messages(body) : []) {
        if (event === "progress" && data) listener.progress(JSON.parse(data));
        if (event === "problems") listener.changed();
        if (id !== undefined && data) listener.changed(JSON.parse(data));
        since = id ?? since;
      }
    } catch (error) {
      if (hasCode(error, "unauthorized")) return listener.refused();
    }
    if (hidden.signal.aborted) continue;
    listener.connection(false);
    await pause(RETRY_MS);
  }
}
