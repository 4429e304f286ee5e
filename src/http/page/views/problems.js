/** @file The Problems view: all that stands wrong, errors first, with a filter by code. */

import { h, redraw } from "../lib/dom.js";
import { number, sentence, sum } from "../lib/format.js";
import { linkTo, route } from "../lib/route.js";
import { problemCard } from "../parts/controls.js";
import { growingList } from "../parts/growing-list.js";
import { empty } from "../parts/notices.js";

/** @param {Problem & { guid: string | null }} problem */
function entry(problem) {
  const where = problem.line ? `${problem.path}:${problem.line}` : problem.path;
  const file = problem.guid ? h("a", linkTo({ asset: problem.guid }), where) : h("b", {}, where);
  return problemCard(problem, file, h("span", { class: "badge" }, problem.code));
}

/** @param {string} code @param {string} title @param {number} count */
function codeFilter(code, title, count) {
  const attributes = { ...linkTo({ code }), class: "chip", id: `code-${code}`, "aria-current": route().code === code };
  return h("a", attributes, title, h("small", {}, number(count)));
}

/** @returns {Part} */
export function problemsView() {
  const toolbar = h("div", { class: "toolbar" });
  const region = growingList("problems", entry, () =>
    route().code
      ? empty("check", "None of these are left", "Choose All to see the others.")
      : empty("check", "No problems", "Every sidecar is readable, every reference resolves, and no import has failed."),
  );
  return {
    element: h("div", { class: "view" }, toolbar, region.element),
    update({ problems }, changed) {
      const { code } = route();
      redraw(toolbar, [problems, code], () => [
        h("h1", {}, "Problems"),
        h(
          "div",
          { class: "chips" },
          codeFilter("", "All", sum(problems)),
          ...problems.map(({ name, count }) => codeFilter(name, sentence(name), count)),
        ),
      ]);
      return region.ask({ code }, changed);
    },
  };
}
