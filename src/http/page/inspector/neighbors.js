/** @file What an asset uses and is used by, where each user names it, and why it may be needed with no user. */

import { assetUrl, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, fileName, number, sum } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { filter } from "../lib/query.js";
import { unusedAt } from "../lib/questions.js";
import { linkTo } from "../lib/route.js";
import { assetLink } from "../parts/controls.js";
import { growing, moreButton } from "../parts/growing-list.js";
import { prose } from "../parts/notices.js";

const SITES_SHOWN = 3;
const MISSING_SHOWN = 5;

/** @type {Record<string, string | undefined>} */
const ROOTS = {
  unity: "Unity loads it by itself, as it does project settings, `Resources`, Addressables and bundles",
  godot: "Godot loads it by itself, as it does the project's settings",
};

/** @param {Site} site @param {Asset} user */
function siteLine({ file, line, column, context }, user) {
  const position = [line, column].filter(Boolean).join(":");
  const place = [file !== user.path && fileName(file), position].filter(Boolean).join(":");
  return h("p", { class: "site", title: `${file}:${position}` }, h("code", {}, place), h("span", {}, context));
}

/** @param {string} id @param {Neighbor} neighbor */
function entry(id, neighbor) {
  const { guid, edge, line } = neighbor;
  const sites = (neighbor.sites ?? []).filter((site) => site.line || site.file !== neighbor.path);
  const note = edge === "input" ? "input" : line && sites.length === 0 ? `line ${line}` : "";
  const lines = growing(`${id} ${guid}`, sites, SITES_SHOWN, (site) => siteLine(site, neighbor));
  return [assetLink(neighbor, note), sites.length > 0 && h("div", { class: "sites" }, ...lines)];
}

/** @param {Missing} missing */
const brokenLine = ({ ref, was }) =>
  h(
    "p",
    { class: "broken", title: was ? `${ref}, which was ${was}` : ref },
    icon("error"),
    h("span", {}, was ? fileName(was) : ref),
  );

/**
 * @param {string} guid
 * @param {Direction} direction
 * @param {Neighbors} found
 * @param {() => unknown} grown Fetches the list again.
 */
export function neighbors(guid, direction, { types, assets, missing }, grown) {
  const [id, count] = [`${direction} ${guid}`, sum(types)];
  const broken = missing.filter(({ external }) => !external);
  const inPackages = missing.length - broken.length;
  const listAll = linkTo({ view: "", folder: "", q: filter("uses", guid) });
  return [
    h(
      "h3",
      {},
      direction === "deps" ? "Uses" : "Used by",
      h("small", {}, number(count)),
      direction === "users" && count > 1 && h("a", listAll, "List all"),
      count > 0 && h("a", { ...linkTo({ view: "graph" }), class: "to-graph" }, "Show in graph"),
    ),
    ...assets.flatMap((asset) => entry(id, asset)),
    moreButton(id, assets.length, count, grown),
    ...growing(`broken ${id}`, broken, MISSING_SHOWN, brokenLine),
    inPackages > 0 && h("p", { class: "muted" }, `${counted(inPackages, "reference")} into packages that are not here`),
  ];
}

/** Why an asset that nothing names may be needed all the same. @param {Asset} asset @param {Project} project */
export async function whyNeeded({ guid, path, type }, { kind, revision }) {
  if (type === "folder") return { text: "Nothing refers to this folder." };
  /** @type {[Asset[], Unused]} */
  const [users, unused] = await Promise.all([get(assetUrl(guid, "users"), { limit: 8 }), unusedAt(revision)]);
  if (unused.roots.includes(path)) {
    const cause = ROOTS[kind] ? `${ROOTS[kind]}, or \`Assets.toml\` names it` : "`Assets.toml` names it, or it is code";
    return { text: `It is a root: ${cause}.` };
  }
  if (users.length > 0) return { text: "It lies in a folder that is used by:", paths: users.map((user) => user.path) };
  const doubted = unused.probably_unused.find((each) => each.guid === guid);
  const found = doubted ?? unused.set_apart.find((each) => each.guid === guid);
  if (found) {
    const verdict = doubted ? "Probably unused" : "It may be needed";
    return { text: `${verdict}: ${found.detail}.`, paths: found.by ? [found.by] : [] };
  }
  if (unused.in_doubt.includes(path)) return { text: "No use was found, but a file that was not read may use it." };
  if (unused.roots.length === 0) return { text: "Nothing refers to it, and the project names no roots." };
  return { text: unused.unused.some((each) => each.guid === guid) ? "No use was found." : "A root reaches it." };
}

/** @param {{ text: string, paths?: string[] }} reason */
export const reasonLines = ({ text, paths = [] }) => [
  h("p", { class: "reason" }, ...prose(text)),
  ...paths.map((path) => h("p", { class: "reason" }, h("a", linkTo({ asset: path }), path))),
];
