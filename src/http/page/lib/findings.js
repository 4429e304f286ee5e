/** @file Makes one list of the catalog's problems, which are current, and those of `check`, which has the last word. */

import { byName } from "./format.js";

/**
 * `check` cooks nothing and lacks the catalog's history, so it cannot rule these out. Only that history tells that a
 * bare GUID or path in a document was an asset's.
 */
const UNSEEN_BY_CHECK = ["import-failed", "unsupported", "uncertain-identity", "missing-reference"];

/** The two may give one broken reference different codes. @param {Problem} problem */
const keyOf = ({ path, target, code }) => JSON.stringify([path, target ?? code]);

/** @param {Problem[]} problems */
const keysOf = (problems) => new Set(problems.map(keyOf));

/** Hundreds of references into absent packages are usual, and must not bury the few real breaks. @param {Problem} problem */
const rank = ({ severity, code }) => (severity === "error" ? 0 : code === "external-reference" ? 2 : 1);

/**
 * What `check` found, less what has been fixed since, plus what has come since. Errors first, then by path.
 *
 * @param {AssetProblem[]} standing What the catalog says now.
 * @param {{ found: AssetProblem[], standing: AssetProblem[] }} checked The last check, and what the catalog said then.
 */
export function combined(standing, checked) {
  const [now, then, found] = [standing, checked.standing, checked.found].map(keysOf);
  const unfixed = checked.found.filter((problem) => now.has(keyOf(problem)) || !then.has(keyOf(problem)));
  const unchecked = standing.filter(
    (problem) => !found.has(keyOf(problem)) && (!then.has(keyOf(problem)) || UNSEEN_BY_CHECK.includes(problem.code)),
  );
  return [...unfixed, ...unchecked].sort((a, b) => rank(a) - rank(b) || byName(a.path, b.path));
}
