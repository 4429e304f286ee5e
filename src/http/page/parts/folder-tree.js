/** @file The folder tree. A folder's children are fetched when it is opened. */

import { getUpTo } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { bytes, counted, fileName, folderOf, lineage, number } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { loader } from "../lib/loader.js";
import { go, route } from "../lib/route.js";

/** @param {string} folder @param {AbortSignal} signal @returns {Promise<Folder[]>} */
const foldersIn = async (folder, signal) => (await getUpTo("folders", { folder }, Infinity, signal)).items;

/** @returns {Part} */
export function folderTree() {
  const tree = h("div", { class: "tree", role: "tree", "aria-label": "Folders", keydown: press });
  const open = new Set(["", "Assets"]);
  /** @type {Map<string, Folder[]>} */
  const children = new Map();
  /** @type {Folder[]} */
  let rows = [];
  /** @type {Project} */
  let project;
  let revealed = "";
  let isInSight = true;

  /** @param {Folder} folder @param {AbortSignal} signal @returns {Promise<Folder[]>} It, and all that shows below it. */
  async function unfold(folder, signal) {
    if (!folder.has_folders || !open.has(folder.path)) return [folder];
    const inside = children.get(folder.path) ?? (await foldersIn(folder.path, signal));
    children.set(folder.path, inside);
    return [folder, ...(await Promise.all(inside.map((child) => unfold(child, signal)))).flat()];
  }

  const region = loader(tree, async (/** @type {string[]} */ question, signal) => {
    rows = await unfold(
      { path: "", assets: project.assets, size: project.size, has_folders: project.assets > 0 },
      signal,
    );
    signal.throwIfAborted();
    redraw(tree, [rows, question], () => rows.map(item));
    const selected = document.getElementById(`folder-${route().folder}`);
    if (tree.contains(document.activeElement)) selected?.focus({ preventScroll: true });
    if (!isInSight) selected?.scrollIntoView({ block: "nearest" });
    isInSight = true;
  });
  const show = (changed = false) => region.ask([route().folder, ...open], changed);

  /** @param {string} path */
  function toggle(path) {
    if (!open.delete(path)) open.add(path);
    void show();
  }

  /** @param {Folder} folder */
  function item({ path, assets, size, has_folders }) {
    const selected = path === route().folder;
    const depth = lineage(path).length;
    /** @param {Event} event */
    const twist = (event) => {
      event.stopPropagation();
      toggle(path);
    };
    const element = h(
      "div",
      {
        class: "side-item",
        role: "treeitem",
        id: `folder-${path}`,
        title: `${path || project.name}\n${counted(assets, "asset")}, ${bytes(size)}`,
        tabindex: selected || depth === 0 ? 0 : -1,
        "aria-level": depth + 1,
        "aria-selected": selected,
        "aria-expanded": has_folders && String(open.has(path)),
        click: () => go({ folder: path }),
        dblclick: () => toggle(path),
      },
      h("span", { class: "twisty", click: twist }, has_folders && icon("chevron")),
      icon("folder"),
      h("span", { class: "name" }, fileName(path) || project.name),
      h("small", {}, number(assets)),
    );
    element.style.setProperty("--depth", String(depth));
    return element;
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const { folder } = route();
    const at = rows.findIndex(({ path }) => path === folder);
    const isOpen = open.has(folder) && rows[at]?.has_folders;
    /** @param {string | undefined} path */
    const select = (path) => path !== undefined && go({ folder: path }, "replace");
    const action = {
      ArrowDown: () => select(rows[at + 1]?.path),
      ArrowUp: () => select(rows[at - 1]?.path),
      Home: () => select(rows[0]?.path),
      End: () => select(rows.at(-1)?.path),
      ArrowRight: () => (isOpen ? select(rows[at + 1]?.path) : toggle(folder)),
      ArrowLeft: () => (isOpen ? toggle(folder) : select(folderOf(folder))),
    }[event.key];
    if (!action || event.altKey) return;
    event.preventDefault();
    action();
  }

  return {
    element: region.element,
    update(latest, changed) {
      project = latest;
      if (changed) children.clear();
      const { folder } = route();
      if (folder !== revealed) for (const path of lineage(folderOf(folder))) open.add(path);
      isInSight &&= folder === revealed;
      revealed = folder;
      return show(changed);
    },
  };
}
