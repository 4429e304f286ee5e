/** @file Edits the filters in a search text. The text is their only state, so people learn the syntax by clicking. */

/** As the service reads it: a quote opens a phrase only at the start of a word or a value, and `""` is a quote. */
const TERM = /(-?(?:(?:label|l|type|t|ext|in|uses|variantof|is):|[a-z][\w./-]*=)?)"((?:[^"]|"")*)"?|\S+/gi;
/** @type {Record<string, string | undefined>} */
const ALIASES = { l: "label", t: "type" };

/** An asset has one type and one status. */
const EXCLUSIVE = [/^type:/, /^is:(new|stale|up-to-date|failed)$/];

/** The terms, grouped by `OR`. An open quote is closed. @param {string} text */
function clauses(text) {
  const terms = [...text.matchAll(TERM)].map(([term, start, phrase]) =>
    phrase === undefined ? term : `${start}"${phrase}"`,
  );
  /** @type {string[][]} */
  const found = [];
  for (let at = 0; at < terms.length; at += 1) {
    if (terms[at] === "OR" && at > 0 && at + 1 < terms.length) found[found.length - 1].push(terms[(at += 1)]);
    else found.push([terms[at]]);
  }
  return found;
}

/** One spelling for all that mean the same: `T:"Model"` gives `type:model`. @param {string} term */
function meaning(term) {
  const [, key, value] = /^(\w+):(.*)$/s.exec(term.toLowerCase()) ?? [];
  if (!key) return term;
  return `${ALIASES[key] ?? key}:${value.startsWith('"') ? value.slice(1, -1).replaceAll('""', '"') : value}`;
}

/** @param {string} key @param {string} value */
export const filter = (key, value) => `${key}:${/[\s"]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value}`;

/** @param {string} text @param {string} term */
export const hasTerm = (text, term) => clauses(text).flat().map(meaning).includes(meaning(term));

/**
 * Takes `term` out, or puts it in. A type or a status replaces its like, unless the text ends in `OR`.
 *
 * @param {string} text
 * @param {string} term
 */
export function toggled(text, term) {
  let all = clauses(text);
  const endsInOr = all.length > 1 && String(all.at(-1)) === "OR";
  if (endsInOr) all.pop();
  if (hasTerm(text, term)) {
    all = all.map((clause) => clause.filter((other) => meaning(other) !== meaning(term)));
  } else if (endsInOr) {
    all[all.length - 1].push(term);
  } else {
    const kind = EXCLUSIVE.find((pattern) => pattern.test(term));
    all = [...all.filter((clause) => !(kind && clause.every((other) => kind.test(meaning(other))))), [term]];
  }
  return all.flatMap((clause) => clause.join(" OR ") || []).join(" ");
}
