/** @file Rename, move, replace and delete: their buttons, and what each asks for. */

import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, fileName, folderOf } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { filter } from "../lib/query.js";
import { go, route } from "../lib/route.js";
import { iconButton, titled } from "./controls.js";
import { showEdit } from "./edit-dialog.js";
import { messageOf, prose } from "./notices.js";
import { thumbnail } from "./thumbnail.js";

const CANDIDATES = 6;
const FORCED_MOVE = "Go on, even if references break";

/** What is edited. One asset has a path and a type; a folder has a path and no GUID. @typedef {{ guids: string[], path?: string, type?: string }} Subject */

/** @param {Subject} subject */
const nameOf = ({ guids, path }) => (path ? fileName(path) : counted(guids.length, "asset"));

/** A folder goes by its path, which stands for all that it holds. @param {Subject} subject */
const assetsOf = ({ guids, path, type }) => (path && type === "folder" ? [path] : guids);

/** @param {string} label @param {HTMLElement} input */
const labelled = (label, input) => h("label", { class: "field" }, h("span", {}, label), input);

/** Keeps the address on a folder or a selection that it names by path. @param {Edited} edited */
function followMoves({ steps }) {
  for (const { kind, path, detail: from } of steps) {
    if (kind !== "moved" || !from) continue;
    for (const key of /** @type {const} */ (["folder", "asset"])) {
      const old = route()[key];
      if (old === from || old.startsWith(`${from}/`)) go({ [key]: path + old.slice(from.length) }, "replace");
    }
  }
}

/** @param {Subject} subject */
function rename(subject) {
  const [old, folder] = [nameOf(subject), folderOf(subject.path ?? "")];
  const input = h("input", { value: old, autocomplete: "off", spellcheck: "false" });
  function request() {
    const name = input.value.trim();
    if (!name || name === old) return "Type the new name.";
    if (/[/\\]/.test(name)) return "A name has no slash. To change the folder, use Move.";
    return { assets: assetsOf(subject), to: folder ? `${folder}/${name}` : name };
  }
  const fields = [labelled("New name", input)];
  showEdit({
    title: `Rename ${old}`,
    verb: "Rename",
    route: "mv",
    fields,
    request,
    force: FORCED_MOVE,
    done: followMoves,
  });
  input.setSelectionRange(0, old.lastIndexOf(".") > 0 ? old.lastIndexOf(".") : old.length);
}

/** @param {Subject} subject */
function move(subject) {
  const start = subject.path ? folderOf(subject.path) : route().folder;
  const input = h("input", { value: start && `${start}/`, list: "folders", autocomplete: "off", spellcheck: "false" });
  const suggestions = h("datalist", { id: "folders" });
  async function suggest() {
    const folder = folderOf(input.value);
    /** @type {Folder[]} */
    const folders = await get("folders", { folder }).catch(() => []);
    if (folder === folderOf(input.value)) fill(suggestions, ...folders.map(({ path }) => h("option", {}, `${path}/`)));
  }
  function request() {
    const folder = input.value.trim().replace(/[/\\]+$/, "");
    if (!input.value.trim() || (subject.path && folder === start)) return "Type a folder. A new one is made.";
    return { assets: assetsOf(subject), to: `${folder || "."}/` };
  }
  input.oninput = suggest;
  const fields = [labelled("To the folder", input), suggestions];
  showEdit({
    title: `Move ${nameOf(subject)}`,
    verb: "Move",
    route: "mv",
    fields,
    request,
    force: FORCED_MOVE,
    done: followMoves,
  });
  input.setSelectionRange(input.value.length, input.value.length);
  void suggest();
}

/** @param {Subject} subject */
function replace(subject) {
  const [from] = subject.guids;
  const input = h("input", { type: "search", placeholder: "Search", autocomplete: "off", spellcheck: "false" });
  const candidates = h("div", { class: "candidates", role: "radiogroup", "aria-label": "Replacement" });
  let to = "";
  /** @param {Asset} asset */
  function candidate(asset) {
    const radio = h("input", { type: "radio", name: "replacement", input: () => (to = asset.guid) });
    return h("label", { class: "asset-link", title: asset.path }, radio, thumbnail(asset), titled(asset.path));
  }
  async function search() {
    const typed = input.value;
    to = "";
    fill(candidates);
    /** @type {Node[]} */
    let rows;
    try {
      /** @type {Asset[]} */
      const found = await get("search", { q: typed || filter("type", subject.type ?? "other"), limit: CANDIDATES + 1 });
      rows = found
        .filter(({ guid }) => guid !== from)
        .slice(0, CANDIDATES)
        .map(candidate);
    } catch (error) {
      rows = [h("p", { class: "muted" }, ...prose(messageOf(error)))];
    }
    if (typed === input.value)
      fill(candidates, ...rows, rows.length === 0 && h("p", { class: "muted" }, "Nothing matches."));
  }
  input.oninput = search;
  showEdit({
    title: `Replace ${nameOf(subject)}`,
    verb: "Replace",
    route: "replace",
    fields: [labelled("Point every reference to it at", input), candidates],
    request: () => (to ? { from, to } : "Choose the asset to use in its place. This one is not deleted."),
    force: "Replace anyway",
  });
  void search();
}

/** @param {Subject} subject */
function remove(subject) {
  const isShownFolder = subject.path === route().folder;
  showEdit({
    title: `Delete ${nameOf(subject)}`,
    verb: "Delete",
    route: "rm",
    fields: [h("p", { class: "muted" }, "Files are deleted with their sidecars, and do not go to the trash.")],
    request: () => ({ assets: assetsOf(subject) }),
    force: "Delete anyway",
    done: () => go({ asset: "", centre: "", ...(isShownFolder && { folder: folderOf(route().folder) }) }, "replace"),
  });
}

/** For the selection. The shortcuts press these by id. @param {Subject} subject */
export function editButtons(subject) {
  /** @param {string} name @param {(subject: Subject) => void} open */
  function button(name, open) {
    const id = name.toLowerCase();
    return h("button", { class: "button", id, click: () => open(subject) }, icon(id), name);
  }
  return h(
    "div",
    { class: "actions edits" },
    subject.path && button("Rename", rename),
    button("Move", move),
    subject.path && subject.type !== "folder" && button("Replace", replace),
    button("Delete", remove),
  );
}

/** @param {string} path */
export function folderButtons(path) {
  const subject = { guids: [], path, type: "folder" };
  return [
    iconButton("rename", "Rename this folder", () => rename(subject)),
    iconButton("move", "Move this folder", () => move(subject)),
    iconButton("delete", "Delete this folder", () => remove(subject)),
  ];
}
