/** @file Grows one side of the dependency graph into a tree of boxes, folding what is too many to read. */

import { sum } from "../lib/format.js";
import { neighborsOf } from "../lib/questions.js";

export const NODE = { width: 208, height: 46 };
const GAP = { x: 62, y: 9 };
/** More neighbours than this are folded by type: beside the focus, and further out. */
const FOLD_ABOVE = { near: 14, far: 5 };
/** The rows that the types beside the focus share, when they are folded. */
const FOLDED_ROWS = 10;
const UNFOLD_STEP = 12;
/** Further levels open by themselves only while the side stays within this many rows for each level of depth. */
const ROWS_PER_LEVEL = 7;
const MISSING_SHOWN = 4;
/** The type of the fold that stands for references which lead nowhere. */
export const MISSING = "missing";

/** How many more a fold shows when clicked: more each time, so that any crowd is a few clicks away. @param {Fold} fold */
export const unfoldStep = ({ shown, hidden }) => Math.min(Math.max(shown, UNFOLD_STEP), hidden);

/** @typedef {{ type: string, hidden: number, shown: number }} Fold */

/**
 * @typedef {object} Branch
 * @property {string} id The GUIDs on the way from the focus, since one asset may show in several places.
 * @property {Branch[]} children
 * @property {Neighbor} [asset]
 * @property {Fold} [fold]
 * @property {Missing} [missing]
 * @property {boolean} [repeated] Whether the asset already shows nearer to the focus.
 */

/**
 * What the user has changed, by branch id: whether a branch is open, and how much of a fold shows.
 *
 * @typedef {{ open: Map<string, boolean>, shown: Map<string, number> }} Choices
 */

/**
 * @param {string} guid
 * @param {string} id
 * @param {"near" | "far"} distance
 * @param {{ direction: Direction, choices: Choices, signal: AbortSignal }} context
 * @returns {Promise<Branch[]>}
 */
async function branchesOf(guid, id, distance, { direction, choices, signal }) {
  /** @param {number} limit @param {string} [type] */
  const neighbors = (limit, type) => neighborsOf(guid, { direction, type }, limit, signal);
  /** @param {Neighbor} asset @returns {Branch} */
  const leaf = (asset) => ({ id: `${id} ${asset.guid}`, asset, children: [] });

  const { types, assets, missing } = await neighbors(FOLD_ABOVE[distance]);
  const share = distance === "near" ? Math.max(Math.floor(FOLDED_ROWS / types.length) - 1, 1) : 0;
  /** @param {Tally} tally @returns {Promise<Branch[]>} */
  async function folded({ name: type, count }) {
    const foldId = `${id} ${type}`;
    // A fold takes a row of its own, so it never stands for just one asset.
    const wanted = count <= share + 1 ? count : (choices.shown.get(foldId) ?? share);
    const shown = wanted > 0 ? (await neighbors(wanted, type)).assets.map(leaf) : [];
    const fold = { type, hidden: count - shown.length, shown: shown.length };
    return fold.hidden > 0 ? [...shown, { id: foldId, fold, children: [] }] : shown;
  }
  const found = sum(types) > assets.length ? (await Promise.all(types.map(folded))).flat() : assets.map(leaf);
  const broken = missing.filter(({ external }) => distance === "near" || !external);
  const foldId = `${id} ${MISSING}`;
  const shown = broken.length <= MISSING_SHOWN + 1 ? broken.length : (choices.shown.get(foldId) ?? MISSING_SHOWN);
  const fold = { type: MISSING, hidden: broken.length - shown, shown };
  return [
    ...found,
    ...broken.slice(0, shown).map((each) => ({ id: `${id} ${each.ref}`, missing: each, children: [] })),
    ...(fold.hidden > 0 ? [{ id: foldId, fold, children: [] }] : []),
  ];
}

/** How many assets a list of branches stands for. @param {Branch[]} branches */
export const census = (branches) =>
  branches.reduce((count, { asset, fold }) => count + (asset ? 1 : fold && fold.type !== MISSING ? fold.hidden : 0), 0);

/**
 * Fetches level by level, so that an asset opens where it is nearest to the focus.
 *
 * @param {Asset} focus
 * @param {number} depth
 * @param {{ direction: Direction, choices: Choices, signal: AbortSignal }} context
 */
export async function grow(focus, depth, context) {
  const roots = await branchesOf(focus.guid, context.direction, "near", context);
  const seen = new Set([focus.guid]);
  let rows = roots.length;
  for (let [level, branches] = [1, roots]; branches.length > 0; level += 1) {
    const opening = branches.map(async (branch) => {
      if (!branch.asset) return;
      const { guid, onward } = branch.asset;
      branch.repeated = seen.has(guid);
      seen.add(guid);
      const added = Math.max(Math.min(onward, FOLD_ABOVE.far) - 1, 0);
      const byItself = level < depth && !branch.repeated && (added === 0 || rows + added <= depth * ROWS_PER_LEVEL);
      if (byItself) rows += added;
      if (onward > 0 && (context.choices.open.get(branch.id) ?? byItself)) {
        branch.children = await branchesOf(guid, branch.id, "far", context);
      }
    });
    await Promise.all(opening);
    branches = branches.flatMap((branch) => branch.children);
  }
  return roots;
}

/**
 * Gives each branch the centre of its box, and of its parent's. The focus is at the origin.
 *
 * @param {Branch[]} roots
 * @param {1 | -1} side
 */
export function arrange(roots, side) {
  /** @param {Branch[]} branches @returns {number} */
  const rowsOf = (branches) => branches.reduce((rows, { children }) => rows + Math.max(rowsOf(children), 1), 0);
  /**
   * @param {Branch[]} branches
   * @param {{ x: number, y: number }} parent
   * @returns {{ branch: Branch, x: number, y: number, parent: { x: number, y: number } }[]}
   */
  function around(branches, parent) {
    const pitch = NODE.height + GAP.y;
    let top = parent.y - (rowsOf(branches) * pitch) / 2;
    return branches.flatMap((branch) => {
      const height = rowsOf([branch]) * pitch;
      const centre = { x: parent.x + side * (NODE.width + GAP.x), y: top + height / 2 };
      top += height;
      return [{ branch, ...centre, parent }, ...around(branch.children, centre)];
    });
  }
  return around(roots, { x: 0, y: 0 });
}
