/** @file Long lists that show their start, and more each time that they are asked. */

import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";

const LEAST_STEP = 100;

/** How long the user has made each list, so that a live update does not shorten it. @type {Map<string, number>} */
const lengths = new Map();

/** @param {string} id Names a list. @param {number} first */
export const shownOf = (id, first) => Math.max(lengths.get(id) ?? 0, first);

/**
 * The button that makes a list longer; nothing if all of it shows.
 *
 * @param {string} id
 * @param {number} shown
 * @param {number} total
 * @param {() => unknown} grown Draws the list again.
 * @returns {HTMLElement | false}
 */
export function moreButton(id, shown, total, grown) {
  if (shown >= total) return false;
  const step = Math.max(shown, LEAST_STEP);
  const click = () => {
    lengths.set(id, shown + step);
    grown();
  };
  const left = number(total - shown);
  const text = total - shown > step ? `Show more (${left} left)` : `Show ${left} more`;
  return h("button", { class: "more", type: "button", id: `more ${id}`, click }, text);
}

/**
 * The rows of a list whose items are all at hand.
 *
 * @template Item
 * @param {string} id
 * @param {Item[]} items
 * @param {number} first How many show at first.
 * @param {(item: Item) => Node} draw
 * @returns {Node[]}
 */
export function growing(id, items, first, draw) {
  /** @param {number} from @returns {Node[]} */
  function rows(from) {
    const shown = shownOf(id, first);
    const button = moreButton(id, shown, items.length, () => {
      if (button) button.replaceWith(...rows(shown));
      document.getElementById(`more ${id}`)?.focus({ preventScroll: true });
    });
    return [...items.slice(from, shown).map((item) => draw(item)), ...(button ? [button] : [])];
  }
  return rows(0);
}
