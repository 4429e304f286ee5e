/** @file The Sizes view: a treemap of source bytes, coloured by type. */

import { get } from "../lib/api.js";
import { h, place, redraw } from "../lib/dom.js";
import { bytes, counted, fileName, sentence } from "../lib/format.js";
import { loader } from "../lib/loader.js";
import { linkTo, route } from "../lib/route.js";
import { squarify } from "../lib/squarify.js";
import { breadcrumbs } from "../parts/controls.js";
import { empty } from "../parts/notices.js";
import { hasPicture, thumbnail } from "../parts/thumbnail.js";

const HEADER = 20;
const INSET = 3;
/** A folder smaller than this is drawn as one tile. */
const NESTED = { width: 64, height: 52 };
const CAPTIONED = { width: 44, height: 20 };
const PICTURED = { width: 84, height: 96 };
/** A frame narrower than this has no room for its size. */
const SIZED_FRAME_WIDTH = 130;

/**
 * A folder that holds next to nothing but one folder shares its frame.
 *
 * @param {SizeNode} node
 * @returns {SizeNode}
 */
function skipChain(node) {
  const [largest] = node.children;
  return largest?.kind === "folder" && largest.size > node.size * 0.998 ? skipChain(largest) : node;
}

/** @param {SizeNode} node @returns {Partial<Route>} */
function destination({ kind, guid, path }) {
  if (guid) return { asset: guid };
  return kind === "rest" ? { folder: path, view: "", q: "", sort: "size" } : { folder: path };
}

/** @param {SizeNode} node */
function picture({ guid, path, type, size }) {
  const asset = { guid: guid ?? "", path, type, size };
  return hasPicture(asset) && thumbnail(asset);
}

/** @param {SizeNode} parent @param {Box} box @returns {HTMLElement[]} */
function tiles(parent, box) {
  /** @type {SizeNode[]} */
  const listed = parent.children.length > 0 ? parent.children : [{ ...parent, kind: "rest" }];
  const nodes = listed.filter(({ size }) => size > 0).map(skipChain);
  const boxes = squarify(
    nodes.map(({ size }) => size),
    box,
  );
  return nodes.flatMap((node, at) => {
    const { x, y, width, height } = boxes[at];
    const isNested = node.children.length > 0 && width >= NESTED.width && height >= NESTED.height;
    const name =
      node.kind === "rest"
        ? counted(node.assets, "smaller file")
        : node.path.slice(parent.path ? parent.path.length + 1 : 0);
    const attributes = {
      ...linkTo(destination(node)),
      class: isNested ? "frame" : `tile ${node.kind}`,
      title: `${node.kind === "rest" ? name : node.path}\n${bytes(node.size)}${node.kind === "folder" ? ` in ${counted(node.assets, "asset")}` : ""}`,
      "data-type": node.type,
      "aria-current": node.guid === route().asset,
    };
    const hasRoom = width >= CAPTIONED.width && height >= CAPTIONED.height;
    const showsSize = isNested ? width >= SIZED_FRAME_WIDTH : height > 2 * CAPTIONED.height;
    const caption = hasRoom ? [h("b", {}, name), showsSize && h("small", {}, bytes(node.size))] : [];
    if (node.guid && width >= PICTURED.width && height >= PICTURED.height) caption.push(picture(node));
    const tile = place(h("a", { ...attributes, tabindex: !hasRoom && -1 }, ...caption), boxes[at]);
    const inside = { x: x + INSET, y: y + HEADER, width: width - 2 * INSET, height: height - HEADER - INSET };
    return isNested ? [tile, ...tiles(node, inside)] : [tile];
  });
}

/** @param {SizeNode} node @returns {SizeNode[]} */
const leavesOf = (node) => (node.children.length > 0 ? node.children.flatMap(leavesOf) : [node]);

/** The types that colour at least a hundredth of the map, most first. @param {SizeNode} tree */
function mainTypes(tree) {
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const { type, size } of leavesOf(tree)) totals.set(type, (totals.get(type) ?? 0) + size);
  return [...totals]
    .filter(([, size]) => size > tree.size / 100)
    .sort((a, b) => b[1] - a[1])
    .map(([type]) => type);
}

/** @returns {Part} */
export function sizesView() {
  const toolbar = h("div", { class: "toolbar" });
  const summary = h("span", { class: "summary" });
  const map = h("div", { class: "treemap" });
  /** @type {SizeNode | undefined} */
  let root;

  function draw() {
    const [tree, box] = [root, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight }];
    if (!tree || box.width === 0) return;
    const nothing = () =>
      empty("sizes", "Nothing to measure", `There are no bytes in ${fileName(tree.path) || "this project"} yet.`);
    redraw(map, [tree, box, route().asset], () => (tree.size > 0 ? tiles(skipChain(tree), box) : [nothing()]));
    redraw(summary, tree, () => [
      ...mainTypes(tree).map((type) => h("span", { class: "key", "data-type": type }, sentence(type))),
      h("span", { class: "muted" }, `${bytes(tree.size)} in ${counted(tree.assets, "asset")}`),
    ]);
  }
  new ResizeObserver(draw).observe(map);

  const region = loader(
    map,
    async (/** @type {string} */ folder, signal) => {
      root = await get("sizes", { folder }, signal);
    },
    () => {
      root = undefined;
      redraw(summary, null, () => []);
    },
  );

  return {
    element: h("div", { class: "view" }, toolbar, region.element),
    async update(project, changed) {
      redraw(toolbar, route().folder, () => [breadcrumbs(project), summary]);
      await region.ask(route().folder, changed);
      draw();
    },
  };
}
