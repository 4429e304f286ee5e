/** @file Edits the filters in a search text. The text is their only state, so people learn the syntax by clicking. */

/** @param {string} text */
const terms = (text) => /** @type {string[]} */ (text.match(/(?:[^\s"]|"[^"]*"?)+/g) ?? []);

/** @param {string} key @param {string} value */
export const filter = (key, value) => `${key}:${/\s/.test(value) ? `"${value}"` : value}`;

/** @param {string} text @param {string} term */
export const hasTerm = (text, term) => terms(text).includes(term);

/**
 * Takes `term` out, or puts it in. An asset has one type and one status, so those replace their like.
 *
 * @param {string} text
 * @param {string} term
 */
export function toggled(text, term) {
  const rival = /^(type|is):/.exec(term)?.[0];
  const others = terms(text).filter((other) => other !== term && !(rival && other.startsWith(rival)));
  return [...others, ...(hasTerm(text, term) ? [] : [term])].join(" ");
}
