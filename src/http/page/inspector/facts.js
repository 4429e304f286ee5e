/** @file The inspector's sections that only report: properties, the last import and sub-assets. */

import { assetUrl, get, request, send } from "../lib/api.js";
import { copyText } from "../lib/clipboard.js";
import { h } from "../lib/dom.js";
import { bytes, fileName, moment, number, sentence } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { iconButton, statusBadge } from "../parts/controls.js";
import { growing } from "../parts/growing-list.js";
import { attempt } from "../parts/notices.js";

const SUB_ASSETS_SHOWN = 40;

/** @param {[string, import("../lib/dom.js").Child][]} rows Those without a value are left out. */
const table = (rows) =>
  h("dl", {}, ...rows.flatMap(([name, value]) => (value ? [h("dt", {}, name), h("dd", {}, value)] : [])));

/** @param {string} name @param {string} text */
function copyable(name, text) {
  const copy = () => attempt(() => copyText(text), `${name} copied.`);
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

/** @param {Info} info @param {string} variant */
async function downloadArtifact({ guid, path }, variant) {
  const response = await request(assetUrl(guid, "artifact"), { variant });
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: `${fileName(path)}.${response.headers.get("X-Payload-Type")}` }).click();
  URL.revokeObjectURL(href);
}

/** Throws the cause if the import fails. @param {Info} info @param {string} variant */
async function importAgain({ guid, path, status }, variant) {
  // Nothing cooks a variant until its artifact is asked for.
  if (variant && status === "new")
    return request(assetUrl(guid, "artifact"), { variant }, { headers: { Range: "bytes=0-0" } });
  /** @type {{ problems: Problem[] }} */
  const { problems } = await send("reimport", { assets: [guid] });
  /** @type {Info} */
  const after = await get(assetUrl(guid, "info"), { variant });
  const own = problems.filter((problem) => problem.path === path);
  const cause = own.find(({ code }) => code === "import-failed") ?? own[0] ?? after.problems[0];
  if (after.status === "up-to-date" && cause?.code !== "import-failed") return;
  throw new Error(`${fileName(path)} was not imported: ${cause?.message ?? `it is still ${after.status}`}`);
}

/** @param {Info} info @param {string} variant @param {() => unknown} imported */
export function lastImport(info, variant, imported) {
  const { status, handler, artifact, import_reason, import_duration_ms, imported_at } = info;
  const cooks = Boolean(artifact) || status !== "up-to-date";
  const [action, done] = status === "new" ? ["Import now", "Imported."] : ["Import again", "Imported again."];
  const reimport = () => attempt(() => importAgain(info, variant), done).then(imported);
  const download = () => attempt(() => downloadArtifact(info, variant));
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
        h("button", { class: "button", id: "reimport", click: reimport }, icon("refresh"), action),
        artifact && h("button", { class: "button", click: download }, icon("download"), "Artifact"),
      ),
  ];
}

/** @param {Info} info */
export function subAssets({ guid: owner, sub_assets: parts }) {
  if (parts.length === 0) return [];
  const rows = growing(`parts ${owner}`, parts, SUB_ASSETS_SHOWN, ({ type, name, guid }) =>
    table([[sentence(type), h("span", { title: guid }, name || "(unnamed)")]]),
  );
  return [h("h3", {}, "Sub-assets", h("small", {}, number(parts.length))), ...rows];
}
