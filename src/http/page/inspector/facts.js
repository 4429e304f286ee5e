/** @file The inspector's sections that only report: properties, neighbours, the last import and sub-assets. */

import { assetUrl, request, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, fileName, moment, number, sentence, sum } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { linkTo } from "../lib/route.js";
import { assetLink, iconButton, statusBadge } from "../parts/controls.js";
import { attempt } from "../parts/notices.js";

const SUB_ASSETS_SHOWN = 40;
const MISSING_SHOWN = 5;

/** @param {[string, import("../lib/dom.js").Child][]} rows Those without a value are left out. */
const table = (rows) =>
  h("dl", {}, ...rows.flatMap(([name, value]) => (value ? [h("dt", {}, name), h("dd", {}, value)] : [])));

/** @param {string} name @param {string} text */
function copyable(name, text) {
  const copy = () => attempt(() => navigator.clipboard.writeText(text), `${name} copied.`);
  return h(
    "span",
    { class: "copyable" },
    h("code", { title: text }, text),
    iconButton("copy", `Copy the ${name}`, copy),
  );
}

/** @param {Info} info @param {{ total: number, exclusive: number }} pulledIn */
export function facts(info, { total, exclusive }) {
  const { width, height, duration, ...others } = info.properties;
  /** @type {[string, string][]} */
  const properties = Object.entries(others).map(([name, value]) => [sentence(name), number(value)]);
  return [
    h("h3", {}, "Properties"),
    table([
      ["Type", sentence(info.type)],
      ["Size", bytes(info.size)],
      ["With all it uses", total > info.size && `${bytes(total)} (${bytes(exclusive)} its own)`],
      ["Dimensions", width !== undefined && `${width} × ${height}`],
      ["Duration", duration !== undefined && `${number(duration)} s`],
      ...properties,
      ["GUID", copyable("GUID", info.guid)],
      ["Hash", copyable("Hash", info.hash)],
    ]),
  ];
}

/** @param {string} title @param {Neighbors} found @param {Partial<Route>} others Where the rest of them show. */
export function neighbors(title, { types, assets, missing }, others) {
  const count = sum(types);
  const broken = missing.filter(({ external }) => !external).slice(0, MISSING_SHOWN);
  /** @param {Neighbor} neighbor */
  const note = ({ edge, line }) => (edge === "input" ? "input" : line ? `line ${line}` : "");
  return [
    h("h3", {}, title, h("small", {}, number(count)), count > 0 && h("a", linkTo({ view: "graph" }), "Show in graph")),
    ...assets.map((asset) => assetLink(asset, note(asset))),
    ...broken.map(({ ref }) => h("p", { class: "broken", title: ref }, icon("error"), h("span", {}, ref))),
    count > assets.length && h("a", { ...linkTo(others), class: "muted" }, `and ${number(count - assets.length)} more`),
  ];
}

/** @param {Info} info */
async function downloadArtifact({ guid, path }) {
  const response = await request(assetUrl(guid, "artifact"));
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: `${fileName(path)}.${response.headers.get("X-Payload-Type")}` }).click();
  URL.revokeObjectURL(href);
}

/** @param {Info} info */
export function lastImport(info) {
  const { status, handler, artifact, import_reason, import_duration_ms, imported_at } = info;
  const cooks = Boolean(artifact) || status !== "up-to-date";
  const reimport = () => attempt(() => send("POST", "reimport", { assets: [info.guid] }), "Imported again.");
  return [
    h("h3", {}, "Import"),
    table([
      ["Status", cooks ? statusBadge(status) : "Served from its source"],
      ["Handler", handler],
      ["Why", import_reason],
      ["When", imported_at !== null && moment(imported_at)],
      ["Took", import_duration_ms !== null && `${number(import_duration_ms)} ms`],
    ]),
    cooks &&
      h(
        "div",
        { class: "actions" },
        h("button", { class: "button", id: "reimport", click: reimport }, icon("refresh"), "Import again"),
        artifact &&
          h(
            "button",
            { class: "button", click: () => attempt(() => downloadArtifact(info)) },
            icon("download"),
            "Artifact",
          ),
      ),
  ];
}

/** @param {Info} info */
export function subAssets({ sub_assets: parts }) {
  if (parts.length === 0) return [];
  return [
    h("h3", {}, "Sub-assets", h("small", {}, number(parts.length))),
    table(
      parts
        .slice(0, SUB_ASSETS_SHOWN)
        .map(({ type, name, guid }) => [sentence(type), h("span", { title: guid }, name || "(unnamed)")]),
    ),
    parts.length > SUB_ASSETS_SHOWN &&
      h("p", { class: "muted" }, `and ${number(parts.length - SUB_ASSETS_SHOWN)} more`),
  ];
}
