/** @file Numbers, times and paths as people read them. */

const UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];
const NAMES = new Intl.Collator("en", { numeric: true });
const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** @param {number} value */
export const number = (value) => NUMBERS.format(value);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Several assets of a type: `textures`, but `audio files`. @param {string} type */
export const plural = (type) => (["audio", "data", "other"].includes(type) ? `${type} files` : `${type}s`);

/** As the command line writes it. @param {number} size */
export function bytes(size) {
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), UNITS.length - 1);
  const scaled = size / 1024 ** power;
  return `${scaled.toFixed(power > 0 ? 1 : 0)} ${UNITS[power]}`;
}

/** @param {number} seconds Since 1970. */
export const moment = (seconds) =>
  new Date(seconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} path */
export const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {string} path */
export const folderOf = (path) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));

/** @param {string} path */
export const extension = (path) => /\.([^./]+)$/.exec(path)?.[1].toLowerCase() ?? "";

/** `a/b` gives `a` and `a/b`. @param {string} path */
export const lineage = (path) => (path ? path.split("/").map((_, at, names) => names.slice(0, at + 1).join("/")) : []);

/** `up-to-date` gives `Up to date`. @param {string} name */
export const sentence = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll(/[-_]/g, " ");

/** @param {Tally[]} tallies */
export const sum = (tallies) => tallies.reduce((total, { count }) => total + count, 0);

/** How often each name occurs, commonest first. @param {string[]} names @returns {Tally[]} */
export function tally(names) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => ({ name, count })).sort((a, b) => b.count - a.count);
}

/** Puts `frame2` before `frame10`. */
export const byName = NAMES.compare;

/** The shortest end of the folder of `path` that none of `others` shares. @param {string} path @param {string[]} others */
export function distinctFolder(path, others) {
  const names = folderOf(path).split("/");
  for (let start = names.length - 1; start > 0; start -= 1) {
    const end = names.slice(start).join("/");
    if (!others.some((other) => other !== path && `/${folderOf(other)}`.endsWith(`/${end}`))) return end;
  }
  return folderOf(path) || "/";
}

/** A message of the service as a sentence. A path at its start stays as it is. @param {string} message */
export const capitalized = (message) => message.replace(/^[a-z]+,? /, sentence);
