/** @file The status bar: the connection, the project's totals, and import progress. */

import { h } from "../lib/dom.js";
import { bytes, counted, number } from "../lib/format.js";

export function statusBar() {
  const connection = h("span", { class: "connection", role: "status" }, "Connecting…");
  const totals = h("span");
  const current = h("span", { class: "current" });
  const count = h("span");
  const bar = h("progress", { "aria-label": "Import progress" });
  const importing = h("span", { class: "importing", hidden: true }, current, count, bar);

  return {
    element: h("footer", { class: "status-bar" }, connection, totals, importing),
    /** @param {Project} project */
    update({ indexed, assets, size, editable }) {
      const facts = [counted(assets, "asset"), bytes(size), ...(editable ? [] : ["read-only"])];
      totals.textContent = indexed ? facts.join(" · ") : "Indexing…";
    },
    /** @param {boolean} connected */
    connection(connected) {
      connection.dataset.connected = String(connected);
      connection.textContent = connected ? "Live" : "Disconnected; trying again…";
      importing.hidden ||= !connected;
    },
    /** @param {Progress} progress */
    progress(progress) {
      importing.hidden = progress.done >= progress.total;
      current.textContent = progress.current;
      count.textContent = `Importing ${number(progress.done)} of ${number(progress.total)}`;
      bar.value = progress.fraction;
    },
  };
}
