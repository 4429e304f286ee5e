/** @file Numbers, times and paths as people read them. */

const UNITS = ["B", "KB", "MB", "GB", "TB"];
const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** @param {number} value */
export const number = (value) => NUMBERS.format(value);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Several assets of a type: `textures`, but `audio files`. @param {string} type */
export const plural = (type) => (["audio", "data", "other"].includes(type) ? `${type} files` : `${type}s`);

/** @param {number} size */
export function bytes(size) {
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), UNITS.length - 1);
  const scaled = size / 1024 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 100 ? 1 : 0)} ${UNITS[power]}`;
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
