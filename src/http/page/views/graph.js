/** @file The Graph view: one asset in the middle, its users to the left, and what it uses to the right. */

import { assetUrl, get, hasCode } from "../lib/api.js";
import { fill, h, place, redraw, svg } from "../lib/dom.js";
import { bytes, distinctFolder, fileName, number, plural, sentence } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { loader } from "../lib/loader.js";
import { lastPaths } from "../lib/questions.js";
import { linkTo, route } from "../lib/route.js";
import { ZOOM_STEP, viewport } from "../lib/viewport.js";
import { assetLink, iconButton, segments, shortened } from "../parts/controls.js";
import { deleted, empty } from "../parts/notices.js";
import { thumbnail } from "../parts/thumbnail.js";
import { MISSING, NODE, arrange, census, grow, unfoldStep } from "./graph-tree.js";

/** @typedef {import("./graph-tree.js").Branch} Branch */
/** @typedef {ReturnType<typeof arrange>[number]} Placed */

const DEFAULT_DEPTH = 2;

/** @param {{ x: number, y: number }} middle @returns {Box} */
const boxAt = ({ x, y }) => ({ x: x - NODE.width / 2, y: y - NODE.height / 2, ...NODE });

/** The asset in the middle: the selection, or what was selected when the inspector closed. */
const centre = () => route().asset || route().centre;

/** @param {{ x: number, y: number }[]} placed @returns {Box} */
function boundsOf(placed) {
  const [xs, ys] = [placed.map(({ x }) => x), placed.map(({ y }) => y)];
  const { x, y } = boxAt({ x: Math.min(...xs), y: Math.min(...ys) });
  return { x, y, width: Math.max(...xs) + NODE.width / 2 - x, height: Math.max(...ys) + NODE.height / 2 - y };
}

/** @param {string} title @param {string} detail */
const caption = (title, detail) => h("span", { class: "titled" }, shortened(title), h("small", {}, detail));

/** The paths of `assets`, by file name. @param {Asset[]} assets */
function namesakesAmong(assets) {
  /** @type {Map<string, string[]>} */
  const paths = new Map();
  for (const path of new Set(assets.map((asset) => asset.path))) {
    paths.set(fileName(path), [...(paths.get(fileName(path)) ?? []), path]);
  }
  return paths;
}

/** @param {Asset} asset @param {Map<string, string[]>} namesakes */
function assetBody(asset, namesakes, isRepeated = false) {
  const others = namesakes.get(fileName(asset.path)) ?? [];
  const kind = others.length > 1 ? `${distinctFolder(asset.path, others)}/` : sentence(asset.type);
  const detail = `${kind} · ${isRepeated ? "shown already" : bytes(asset.size)}`;
  const link = { ...linkTo({ asset: asset.guid }), title: asset.path };
  return h("a", link, thumbnail(asset), caption(fileName(asset.path), detail));
}

/** A curve that runs from the user on the left to what it uses on the right. @param {Placed} placed */
function wire({ branch, x, y, parent }) {
  const [from, to] = x < parent.x ? [{ x, y }, parent] : [parent, { x, y }];
  const [start, end] = [from.x + NODE.width / 2, to.x - NODE.width / 2];
  const middle = (start + end) / 2;
  return svg("path", {
    d: `M${start} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${end - 8} ${to.y}h7m-5 -4l5 4l-5 4`,
    class: branch.missing ? "missing" : (branch.asset?.edge ?? "fold"),
    "data-type": branch.asset?.type ?? branch.fold?.type ?? "other",
  });
}

/**
 * @param {Placed} placed
 * @param {Map<string, string[]>} namesakes
 * @param {import("./graph-tree.js").Choices} choices
 * @param {(id: string) => unknown} regrow Is told which branch was clicked.
 */
function node({ branch, x, y }, namesakes, choices, regrow) {
  const { id, asset, fold, missing, children } = branch;
  const type = asset?.type ?? fold?.type;
  const element = place(h("div", { class: `node ${x < 0 ? "left" : "right"}`, "data-type": type }), boxAt({ x, y }));
  /** @param {() => unknown} choose @param {Record<string, string>} attributes @param {...(Node | string)} content */
  function button(choose, attributes, ...content) {
    const click = (/** @type {Event} */ event) => {
      if (event.defaultPrevented) return;
      choose();
      regrow(id);
    };
    return h("button", { ...attributes, id: `branch ${id}`, click }, ...content);
  }

  if (asset) {
    const isOpen = children.length > 0;
    const label = isOpen ? "Hide the next level" : `Show ${number(asset.onward)} more beyond ${fileName(asset.path)}`;
    const port = { class: "port", title: label, "aria-label": label, "aria-expanded": String(isOpen) };
    element.classList.toggle("repeated", branch.repeated === true);
    fill(
      element,
      assetBody(asset, namesakes, branch.repeated),
      asset.onward > 0 &&
        button(() => choices.open.set(id, !isOpen), port, isOpen ? icon("minus") : number(asset.onward)),
    );
  } else if (fold) {
    const [symbol, nouns] = fold.type === MISSING ? ["link", "not found"] : [fold.type, plural(fold.type)];
    const title = `${number(fold.hidden)}${fold.shown > 0 ? " more" : ""} ${nouns}`;
    const content = [
      h("span", { class: "thumbnail" }, icon(symbol)),
      caption(title, `Show ${number(unfoldStep(fold))}`),
    ];
    element.classList.add("fold");
    fill(
      element,
      button(() => choices.shown.set(id, fold.shown + unfoldStep(fold)), {}, ...content),
    );
  } else if (missing) {
    const text = caption(
      fileName(missing.was ?? missing.ref),
      missing.external ? "In a package that is not here" : "Missing",
    );
    element.classList.add(missing.external ? "external" : "missing");
    fill(
      element,
      h(
        "div",
        { title: missing.ref },
        h("span", { class: "thumbnail" }, icon(missing.external ? "link" : "error")),
        text,
      ),
    );
  }
  return element;
}

/** The heading over the first column of one side. @param {string} title @param {Branch[]} roots @param {Placed[]} side */
function columnHeading(title, roots, side) {
  if (side.length === 0) return false;
  const heading = h("h3", { class: "column" }, title, h("small", {}, number(census(roots))));
  return place(heading, boxAt({ x: side[0].x, y: side[0].y - NODE.height }));
}

/** Where to start, for someone who opened the view with nothing selected. @param {Asset[]} hubs */
function startingPoints(hubs) {
  const advice =
    hubs.length > 0 ? "Select any asset, or start from one of the best connected." : "No asset refers to another yet.";
  return empty(
    "graph",
    "See what an asset uses, and what uses it",
    advice,
    h("div", { class: "hubs" }, ...hubs.map((hub) => assetLink(hub))),
  );
}

/** @returns {Part} */
export function graphView() {
  const surface = viewport("Dependency graph");
  const toolbar = h("div", { class: "toolbar" });
  const title = h("h1");
  const notice = h("div", { class: "cover" });
  /** @type {import("./graph-tree.js").Choices} */
  const choices = { open: new Map(), shown: new Map() };
  const region = loader(h("div", { class: "region" }, surface.element, notice), load, (error) => {
    fill(title);
    return hasCode(error, "not-found") && deleted(centre());
  });
  const show = (changed = true) => region.ask([centre(), route().depth], changed);
  /** The ids of the branches that are drawn. */
  let drawn = new Set();
  /** The branch that was clicked, until the view has followed what that changed. */
  let clicked = "";

  /** @param {string} id */
  function regrow(id) {
    clicked = id;
    void show();
  }

  /** @param {string[]} question @param {AbortSignal} signal @param {boolean} isNew */
  async function load([asset, depth], signal, isNew) {
    if (!asset) {
      /** @type {Asset[]} */
      const hubs = await get("hubs", { limit: 8 }, signal);
      return redraw(notice, hubs, () => [startingPoints(hubs)]);
    }
    if (isNew) Object.values(choices).forEach((chosen) => chosen.clear());
    /** @type {Asset} */
    const focus = await get(assetUrl(asset), {}, signal);
    /** @param {Direction} direction */
    const side = (direction) => grow(focus, Number(depth) || DEFAULT_DEPTH, { direction, choices, signal });
    const [users, deps] = await Promise.all([side("users"), side("deps")]);
    const [left, right] = [arrange(users, -1), arrange(deps, 1)];
    const placed = [...left, ...right];
    const namesakes = namesakesAmong([focus, ...placed.flatMap(({ branch }) => branch.asset ?? [])]);
    signal.throwIfAborted();
    lastPaths.set(focus.guid, focus.path);
    title.textContent = fileName(focus.path);
    redraw(notice, null, () => []);
    redraw(surface.world, [focus, users, deps], () => [
      svg("svg", { class: "wires" }, ...placed.map(wire)),
      place(
        h("div", { class: "node focus", "data-type": focus.type }, assetBody(focus, namesakes)),
        boxAt({ x: 0, y: 0 }),
      ),
      placed.length === 0 && h("p", { class: "alone" }, "It uses nothing, and nothing uses it."),
      columnHeading("Used by", users, left),
      columnHeading("Uses", deps, right),
      ...placed.map((each) => node(each, namesakes, choices, regrow)),
    ]);
    surface.cover(boundsOf([{ x: 0, y: 0 }, ...placed]), isNew);
    const changed = placed.filter(({ branch }) => branch.id === clicked || !drawn.has(branch.id));
    if (clicked && !isNew && changed.length > 0) surface.reveal(boundsOf(changed));
    clicked = "";
    drawn = new Set(placed.map(({ branch }) => branch.id));
    if (document.activeElement === document.body) surface.element.focus();
  }

  return {
    element: h("div", { class: "view" }, toolbar, region.element),
    keys: surface.keys,
    update(_, changed) {
      toolbar.hidden = !centre();
      redraw(toolbar, route().depth, () => [
        title,
        h("span", { class: "key reference" }, "Reference"),
        h("span", { class: "key input" }, "Cook input"),
        h("span", { class: "muted depth" }, "Depth"),
        segments(
          "depth",
          [1, 2, 3, 4].map((depth) => [depth === DEFAULT_DEPTH ? "" : String(depth), `Depth ${depth}`, String(depth)]),
        ),
        iconButton("minus", "Zoom out", () => surface.zoomBy(1 / ZOOM_STEP)),
        iconButton("plus", "Zoom in", () => surface.zoomBy(ZOOM_STEP)),
        iconButton("fit", "Fit to the window", () => surface.fit()),
      ]);
      return show(changed);
    },
  };
}
