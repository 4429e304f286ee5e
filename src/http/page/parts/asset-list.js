/** @file A grid or table of any number of assets. Only the rows in sight are fetched, and only they have elements. */

import { fill, h, place } from "../lib/dom.js";
import { bytes, extension, fileName, folderOf, sentence } from "../lib/format.js";
import { go, route } from "../lib/route.js";
import { shortened, statusBadge } from "./controls.js";
import { attempt } from "./notices.js";
import { thumbnail } from "./thumbnail.js";

const PAGE = 200;
const CARD = { minWidth: 132, caption: 39 };
const ROW_HEIGHT = 36;
const PADDING = 8;
const SPARE_ROWS = 2;
/** Dragging the scroll bar passes hundreds of pages; only those where it rests are fetched. */
const SETTLE_MS = 50;

/** @typedef {(range: { offset: number, limit: number }, signal?: AbortSignal) => Promise<Page<Asset>>} Source */

/** @param {number} page */
const rangeOf = (page) => ({ offset: page * PAGE, limit: PAGE });

/** @param {Asset} asset */
function card(asset) {
  const kind = extension(asset.path).toUpperCase() || sentence(asset.type);
  const caption = h(
    "span",
    { class: "titled" },
    shortened(fileName(asset.path)),
    h("small", {}, asset.type === "folder" ? "Folder" : `${kind} · ${bytes(asset.size)}`),
  );
  return [thumbnail(asset), caption, asset.status !== "up-to-date" && statusBadge(asset.status)];
}

/** @param {Asset} asset */
function row(asset) {
  const chips = asset.labels.map((label) => h("span", { class: "chip" }, label));
  return [
    thumbnail(asset),
    h(
      "span",
      {},
      h("b", {}, fileName(asset.path)),
      asset.status !== "up-to-date" && statusBadge(asset.status),
      ...chips,
    ),
    h("span", { class: "muted" }, folderOf(asset.path)),
    h("span", { class: "muted" }, sentence(asset.type)),
    h("span", { class: "muted figure" }, bytes(asset.size)),
  ];
}

/** Unity's folders are assets too. @param {Asset} asset */
const open = ({ type, path, guid }) =>
  go(type === "folder" ? { view: "", folder: path, q: "", asset: "" } : { view: "graph", asset: guid });

/**
 * Selects an asset, and opens it if the next click makes a double click. That click may land anywhere, since the
 * inspector has meanwhile pushed the cards about.
 *
 * @param {Asset} asset
 */
function pick(asset) {
  /** @param {MouseEvent} next */
  const second = (next) => {
    if (next.detail !== 2) return;
    next.preventDefault();
    next.stopPropagation();
    open(asset);
  };
  addEventListener("click", second, { capture: true, once: true });
  go({ asset: asset.guid });
}

export class AssetList {
  #canvas = h("div", { class: "canvas" });
  element = h("div", { class: "asset-list", role: "listbox", tabindex: 0, "aria-label": "Assets" }, this.#canvas);
  total = 0;
  #isGrid = true;
  /** @type {Source} */
  #source = () => Promise.resolve({ items: [], total: 0 });
  /** An empty page has been asked for. @type {Map<number, Asset[]>} */
  #pages = new Map();
  /** @type {Map<number, { key: string, element: HTMLElement }>} */
  #cells = new Map();
  #cursor = -1;
  #timer = 0;
  /** The layout that was last drawn. */
  #drawn = { columns: 1, height: ROW_HEIGHT, scrollTop: 0 };

  constructor() {
    this.element.addEventListener("scroll", () => this.#draw(), { passive: true });
    this.element.addEventListener("keydown", (event) => this.#press(event));
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /**
   * Shows a list. The old one stays until the new rows have arrived, so nothing flickers.
   *
   * @param {Source} source
   * @param {AbortSignal} signal
   * @param {boolean} isNew Whether to start from the top, or keep the place.
   */
  async load(source, signal, isNew) {
    const wanted = isNew ? [0] : this.#pagesInSight();
    const answers = await Promise.all(wanted.map((page) => source(rangeOf(page), signal)));
    signal.throwIfAborted();
    this.#source = source;
    this.#pages = new Map(answers.map(({ items }, at) => [wanted[at], items]));
    this.total = answers[0].total;
    if (isNew) [this.element.scrollTop, this.#drawn.scrollTop, this.#cursor] = [0, 0, -1];
    this.#draw();
  }

  /** Follows the route's layout and selection. @param {"grid" | "table"} layout */
  show(layout) {
    this.#isGrid = layout === "grid";
    this.#draw();
  }

  #geometry() {
    const room = Math.max(this.element.clientWidth - 2 * PADDING, 1);
    const columns = this.#isGrid ? Math.max(Math.floor(room / CARD.minWidth), 1) : 1;
    const width = room / columns;
    const height = this.#isGrid ? Math.round(width) + CARD.caption : ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(Math.floor(scrollTop / height) - SPARE_ROWS, 0) * columns;
    const end = Math.min((Math.ceil((scrollTop + clientHeight) / height) + SPARE_ROWS) * columns, this.total);
    return { columns, width, height, first, end };
  }

  #pagesInSight() {
    const { first, end } = this.#geometry();
    const [from, to] = [first, Math.max(end - 1, first)].map((index) => Math.floor(index / PAGE));
    return Array.from({ length: to - from + 1 }, (_, at) => from + at);
  }

  /** @param {number} index @returns {Asset | undefined} */
  #at(index) {
    return this.#pages.get(Math.floor(index / PAGE))?.[index % PAGE];
  }

  /** Sizes the canvas. If the rows have changed, as when the inspector opens, the selection or the top row stays put. */
  #reflow() {
    const [old, { columns, height }] = [this.#drawn, this.#geometry()];
    this.#canvas.style.height = `${Math.ceil(this.total / columns) * height + 2 * PADDING}px`;
    if (columns !== old.columns || height !== old.height) {
      const topRow = Math.floor(old.scrollTop / old.height);
      const anchor = this.#cells.has(this.#cursor) ? this.#cursor : topRow * old.columns;
      const below = Math.floor(anchor / old.columns) * old.height - old.scrollTop;
      this.element.scrollTop = Math.floor(anchor / columns) * height - below;
    }
    this.#drawn = { columns, height, scrollTop: this.element.scrollTop };
  }

  #draw() {
    this.#reflow();
    const { columns, width, height, first, end } = this.#geometry();
    for (const [index, { element }] of this.#cells) {
      if (index >= first && index < end) continue;
      element.remove();
      this.#cells.delete(index);
    }
    const selected = route().asset;
    this.element.removeAttribute("aria-activedescendant");
    for (let index = first; index < end; index += 1) {
      const asset = this.#at(index);
      const [x, y] = [PADDING + (index % columns) * width, PADDING + Math.floor(index / columns) * height];
      const element = place(this.#cell(index, asset), { x, y, width, height });
      const isSelected = asset?.guid === selected || asset?.path === selected;
      element.ariaSelected = String(isSelected);
      if (!isSelected) continue;
      this.#cursor = index;
      this.element.setAttribute("aria-activedescendant", element.id);
    }
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#pagesInSight().forEach((page) => void this.#ensure(page)), SETTLE_MS);
  }

  /** @param {number} index @param {Asset | undefined} asset */
  #cell(index, asset) {
    const key = JSON.stringify([asset, this.#isGrid]);
    const old = this.#cells.get(index);
    if (old?.key === key) return old.element;
    const element = h("div", {
      class: this.#isGrid ? "card" : "row",
      role: "option",
      id: `asset-${index}`,
      title: asset?.path,
    });
    if (asset) {
      element.dataset.type = asset.type;
      element.onclick = () => {
        this.#cursor = index;
        pick(asset);
      };
    }
    fill(element, ...(asset ? (this.#isGrid ? card : row)(asset) : [h("span", { class: "thumbnail" })]));
    old?.element.remove();
    this.#canvas.append(element);
    this.#cells.set(index, { key, element });
    return element;
  }

  /** @param {number} page */
  async #ensure(page) {
    const pages = this.#pages;
    if (pages.has(page) || this.total === 0) return;
    pages.set(page, []);
    if (await attempt(async () => pages.set(page, (await this.#source(rangeOf(page))).items))) this.#draw();
    else pages.delete(page);
  }

  /** @param {number} index */
  #reveal(index) {
    const { columns, height } = this.#geometry();
    const top = Math.floor(index / columns) * height;
    const least = top + height + 2 * PADDING - this.element.clientHeight;
    this.element.scrollTop = Math.min(Math.max(this.element.scrollTop, least), top);
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const current = this.#at(this.#cursor);
    if (event.key === "Enter" && current) open(current);
    const { columns, height } = this.#geometry();
    const screen = Math.floor(this.element.clientHeight / height) * columns;
    /** @type {Record<string, number | undefined>} */
    const steps = {
      ArrowRight: 1,
      ArrowLeft: -1,
      ArrowDown: columns,
      ArrowUp: -columns,
      PageDown: screen,
      PageUp: -screen,
    };
    const step = steps[event.key];
    const target = { Home: 0, End: this.total }[event.key] ?? (step && (this.#cursor < 0 ? 0 : this.#cursor + step));
    if (target === undefined || event.altKey || this.total === 0) return;
    event.preventDefault();
    void this.#select(Math.min(Math.max(target, 0), this.total - 1));
  }

  /** @param {number} index */
  async #select(index) {
    this.#reveal(index);
    await this.#ensure(Math.floor(index / PAGE));
    const asset = this.#at(index);
    this.#cursor = index;
    if (asset) go({ asset: asset.guid }, "replace");
  }
}
