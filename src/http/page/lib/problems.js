/** @file The project's problems, for every part that shows any. `check` reads every file, so it runs in the background. */

import { get, getUpTo } from "./api.js";
import { combined } from "./findings.js";
import { coalesced } from "./pace.js";

const REST = { factor: 10, least: 200, most: Infinity };

/** @type {{ revision: string, standing: AssetProblem[] }} */
let catalog = { revision: "", standing: [] };
/** @type {typeof catalog & { found: AssetProblem[], error?: unknown }} */
let checked = { ...catalog, found: [] };
/** @type {AssetProblem[]} */
let all = [];
let listener = () => {};

const check = coalesced(async () => {
  const before = catalog;
  if (before.revision === checked.revision) return;
  try {
    checked = { ...before, found: await get("findings") };
  } catch (error) {
    checked = { revision: before.revision, standing: [], found: [], error };
  }
  listener();
}, REST);

/** Calls `heard` after each check. @param {() => void} heard */
export const onChecked = (heard) => (listener = heard);

/** Brings the list up to date with the catalog, and sees to a check if the files have changed. @param {Project} project */
export async function readProblems({ indexed, revision, problems: tallies }) {
  if (!indexed) return;
  /** @type {AssetProblem[]} */
  const standing = tallies.length > 0 ? (await getUpTo("problems", {}, Infinity)).items : [];
  catalog = { revision, standing };
  all = combined(standing, checked);
  if (checkState().isPending) check();
}

export const problems = () => all;

export const checkState = () => ({ isPending: catalog.revision !== checked.revision, error: checked.error });

/** Runs a check that is due without the usual rest. @param {boolean} [again] Whether to, even if none is due. */
export function hurryCheck(again) {
  if (again) checked = { ...checked, revision: "", error: undefined };
  if (checkState().isPending) check(true);
}

/**
 * Only `check` asks git, so only it knows that what seems to be in a package was deleted.
 *
 * @param {string} guid The asset that has these references.
 * @param {Missing[]} missing
 */
export function judged(guid, missing) {
  if (!missing.some(({ external }) => external)) return missing;
  const broken = all.filter((problem) => problem.guid === guid && problem.code !== "external-reference");
  return missing
    .map((each) => ({ ...each, external: each.external && !broken.some(({ target }) => target === each.ref) }))
    .sort((a, b) => Number(Boolean(a.external)) - Number(Boolean(b.external)));
}
