/** @file The Problems view: what `check` reports and what failed to import, errors first, with a filter by code. */

import { h, redraw } from "../lib/dom.js";
import { sentence, tally } from "../lib/format.js";
import { checkState, hurryCheck, problems } from "../lib/problems.js";
import { route } from "../lib/route.js";
import { choiceChip, iconButton, problemCard, selecting } from "../parts/controls.js";
import { growing } from "../parts/growing-list.js";
import { empty, messageOf, prose, waiting } from "../parts/notices.js";

const SHOWN = 100;

/** @param {AssetProblem} problem */
function entry(problem) {
  const where = problem.line ? `${problem.path}:${problem.line}` : problem.path;
  const file = problem.guid ? h("a", selecting(problem.guid), where) : h("b", {}, where);
  return problemCard(problem, file, h("span", { class: `badge ${problem.severity}` }, problem.code));
}

/** @param {string} code @param {boolean} isUnchecked */
function nothingListed(code, isUnchecked) {
  if (isUnchecked) return waiting("Checking every file…");
  if (code) return empty("check", "None of these are left", "Choose All to see the others.");
  return empty("check", "No problems", "`assetdb check` finds nothing, and no import has failed.");
}

/** @returns {Part} */
export function problemsView() {
  const chips = h("div", { class: "chips" });
  const state = h("span", { class: "muted", role: "status" });
  const fault = h("p", { class: "banner" });
  const list = h("div", { class: "growing-list" });
  const again = iconButton("refresh", "Check again", () => {
    hurryCheck(true);
    draw();
  });

  function draw() {
    const [all, { code }, { isPending, error }] = [problems(), route(), checkState()];
    const listed = all.filter((problem) => !code || problem.code === code);
    const tallies = tally(all.map((problem) => problem.code));
    const text = error ? `The check failed, so only what the catalog knows is listed.\n${messageOf(error)}` : "";
    state.textContent = isPending ? "Checking…" : "";
    redraw(fault, text, () => (text ? prose(text) : []));
    redraw(chips, [tallies, code], () => [
      choiceChip("code", "", "All", all.length),
      ...tallies.map(({ name, count }) => choiceChip("code", name, sentence(name), count)),
    ]);
    redraw(list, listed.length > 0 ? listed : [code, isPending, text], () =>
      listed.length > 0 ? growing(`problems ${code}`, listed, SHOWN, entry) : [!text && nothingListed(code, isPending)],
    );
  }

  const toolbar = h("div", { class: "toolbar" }, h("h1", {}, "Problems"), chips, state, again);
  return {
    element: h("div", { class: "view" }, toolbar, fault, list),
    update() {
      hurryCheck();
      draw();
    },
  };
}
