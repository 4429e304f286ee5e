/** @file The Unused view: what no root reaches. People delete from this list, so its caveats come first. */

import { fill, h, redraw } from "../lib/dom.js";
import { byName, bytes, capitalized, counted, fileName, number, sentence, tally } from "../lib/format.js";
import { loader } from "../lib/loader.js";
import { unusedAt } from "../lib/questions.js";
import { route } from "../lib/route.js";
import { AssetList, sourceOfAll } from "../parts/asset-list.js";
import { choiceChip, selecting, sortMenu } from "../parts/controls.js";
import { growing } from "../parts/growing-list.js";
import { empty, prose } from "../parts/notices.js";

const SHOWN = 100;
const PROBABLY = "probably";
const LIMIT = "An asset that is loaded by a name from a server or a compiled library would still be listed.";

/** @type {Record<string, ((a: Asset, b: Asset) => number) | undefined>} */
const ORDERS = {
  name: (a, b) => byName(fileName(a.path), fileName(b.path)),
  type: (a, b) => byName(a.type, b.type),
  size: (a, b) => b.size - a.size,
};

/** @param {string} id @param {string} tone @param {string} summary @param {Node[]} rows */
function caveat(id, tone, summary, rows) {
  const wasOpen = document.getElementById(id)?.hasAttribute("open") ?? false;
  return h("details", { id, class: tone, open: wasOpen }, h("summary", {}, summary), h("div", {}, ...rows));
}

/** How far the list can be trusted, and where the search began. @param {Unused} answer */
function caveats({ roots, incomplete, in_doubt }) {
  const touched = in_doubt.length > 0 ? `, which put ${counted(in_doubt.length, "asset")} in doubt` : "";
  const warning = `This list may hold assets that are in use: ${counted(incomplete.length, "reason")}${touched}`;
  const reasons = growing("incomplete", incomplete, SHOWN, ({ path, message }) =>
    h("p", {}, h("b", {}, path), " ", ...prose(message)),
  );
  const links = growing("roots", roots.toSorted(byName), SHOWN, (path) => h("p", {}, h("a", selecting(path), path)));
  return [
    incomplete.length > 0
      ? caveat("incomplete", "warning", warning, [...reasons, h("p", { class: "muted" }, LIMIT)])
      : h("p", { class: "muted" }, `Every file that can hold a reference was read. ${LIMIT}`),
    caveat("roots", "plain", `${counted(roots.length, "root")}, from which none of these can be reached`, links),
  ];
}

/** @param {Unused} answer */
function chips({ unused, probably_unused, set_apart }) {
  const reasons = tally(set_apart.map(({ reason }) => reason));
  return [
    choiceChip("list", "", "Unused", unused.length),
    probably_unused.length > 0 && choiceChip("list", PROBABLY, "Probably unused", probably_unused.length),
    reasons.length > 0 && h("small", {}, `${number(set_apart.length)} set apart, as they may be needed:`),
    ...reasons.map(({ name, count }) => choiceChip("list", name, sentence(name), count)),
  ];
}

/** @param {Unused} answer @param {string} list @returns {Listed[]} */
function listed(answer, list) {
  if (list === PROBABLY) return answer.probably_unused;
  if (list) return answer.set_apart.filter(({ reason }) => reason === list);
  const inDoubt = new Set(answer.in_doubt);
  return answer.unused.map((asset) => ({ ...asset, inDoubt: inDoubt.has(asset.path) }));
}

/** @param {Unused} answer @param {string} list */
function nothingListed({ roots, incomplete, set_apart, probably_unused }, list) {
  if (roots.length === 0) {
    const example = 'For example: `roots = ["Assets/Levels/**"]`.';
    const cause = capitalized(incomplete[0]?.message ?? "");
    return empty(
      "unused",
      "This project names no roots",
      `An asset is unused when no root reaches it.\n${cause}\n${example}`,
    );
  }
  if (list) return empty("check", "None of these are left", "Choose another list above.");
  const unreached = set_apart.length + probably_unused.length;
  if (unreached === 0) return empty("check", "Everything is in use", "The roots reach every asset.");
  const advice = `No root reaches ${counted(unreached, "asset")}, but each may be needed. The lists above say why.`;
  return empty("unused", "Nothing is plainly unused", advice);
}

/** @returns {Part} */
export function unusedView() {
  const list = new AssetList();
  const toolbar = h("div", { class: "toolbar" });
  const summary = h("span", { class: "muted", role: "status" });
  const lists = h("div", { class: "chips lists" });
  const notes = h("div", { class: "caveats" });
  const notice = h("div", { class: "cover" });
  const content = h("div", { class: "region" }, lists, notes, h("div", { class: "region" }, list.element, notice));
  let revision = "";

  /** @param {string[]} question @param {AbortSignal} signal @param {boolean} isNew */
  async function load([chosen, sort], signal, isNew) {
    const answer = await unusedAt(revision);
    signal.throwIfAborted();
    const hasRoots = answer.roots.length > 0;
    // The answer is kept while imports go on, so it cannot tell their status.
    const assets = listed(answer, chosen).map((asset) => ({ ...asset, status: "up-to-date" }));
    assets.sort((a, b) => ORDERS[sort]?.(a, b) || byName(a.path, b.path));
    await list.load(sourceOfAll(assets), signal, isNew);
    const size = assets.reduce((total, asset) => total + asset.size, 0);
    summary.textContent = hasRoots ? `${counted(assets.length, "asset")} · ${bytes(size)}` : "";
    fill(lists, ...(hasRoots ? chips(answer) : []));
    redraw(notes, [answer.roots, answer.incomplete, answer.in_doubt], () => (hasRoots ? caveats(answer) : []));
    fill(notice, assets.length === 0 && nothingListed(answer, chosen));
  }
  const region = loader(content, load, () => fill(summary));

  return {
    element: h("div", { class: "view" }, toolbar, region.element),
    update(project, changed) {
      const { list: chosen, sort } = route();
      revision = project.revision;
      redraw(toolbar, sort, () => [h("h1", {}, "Unused assets"), summary, sortMenu(false)]);
      list.show("table");
      return region.ask([chosen, sort], changed);
    },
  };
}
