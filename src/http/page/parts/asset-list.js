/** @file A grid or table of any number of assets. Only the rows in sight are fetched, and only they have elements. */

import { fill, h, place } from "../lib/dom.js";
import { bytes, extension, fileName, number, sentence } from "../lib/format.js";
import { go, route } from "../lib/route.js";
import { select, selection } from "../lib/selection.js";
import { folderLine, shortened, statusBadge } from "./controls.js";
import { attempt, toast } from "./notices.js";
import { thumbnail } from "./thumbnail.js";

const PAGE = 200;
const CARD = { minWidth: 132, minNarrowWidth: 104, caption: 39 };
const ROW_HEIGHT = 36;
const PADDING = 8;
const SPARE_ROWS = 2;
/** Dragging the scroll bar passes hundreds of pages; only those where it rests are fetched. */
const SETTLE_MS = 50;
/** As many GUIDs as fit into one request. */
const MAX_SELECTED = 20_000;

/**
 * @typedef {object} Source
 * @property {(range: { offset: number, limit: number }, signal?: AbortSignal) => Promise<Page<Listed>>} page
 * @property {(asset: string, signal?: AbortSignal) => Promise<number>} locate An asset's position, or -1.
 */

/** @param {Asset} asset @param {string} name A GUID or a path. */
const isNamed = (asset, name) => asset.guid === name || asset.path === name;

/** For a list that is all at hand. @param {Listed[]} assets @returns {Source} */
export const sourceOfAll = (assets) => ({
  page: async ({ offset, limit }) => ({ items: assets.slice(offset, offset + limit), total: assets.length }),
  locate: async (name) => assets.findIndex((asset) => isNamed(asset, name)),
});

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

/** @param {Listed} asset */
function row(asset) {
  const chips = asset.labels.map((label) => h("span", { class: "chip" }, label));
  return [
    thumbnail(asset),
    h(
      "span",
      { class: "name" },
      h("b", {}, fileName(asset.path)),
      asset.status !== "up-to-date" && statusBadge(asset.status),
      asset.inDoubt && h("span", { class: "badge warning" }, "In doubt"),
      h("span", { class: "tags" }, ...chips),
    ),
    h("span", { class: "muted where", title: asset.detail }, asset.detail ?? folderLine(asset.path)),
    h("span", { class: "muted kind" }, sentence(asset.type)),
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
  select(asset.guid, [asset.guid]);
}

export class AssetList {
  #canvas = h("div", { class: "canvas" });
  element = h(
    "div",
    { class: "asset-list", role: "listbox", tabindex: 0, "aria-label": "Assets", "aria-multiselectable": true },
    this.#canvas,
  );
  total = 0;
  #isGrid = true;
  #source = sourceOfAll([]);
  /** @type {Map<number, Listed[]>} */
  #pages = new Map();
  /** The pages that have been asked for. @type {Map<number, Promise<unknown>>} */
  #fetches = new Map();
  /** @type {Map<number, { key: string, element: HTMLElement }>} */
  #cells = new Map();
  #cursor = -1;
  /** Where a range that Shift selects begins. */
  #anchor = -1;
  /** Whether the next arrow key selects the first asset, whatever is selected. */
  #startsOver = false;
  /** The selection that the list has scrolled to. */
  #followed = "";
  /** The list that is on its way, and whether it arrives. @type {Promise<boolean> | undefined} */
  #arrival;
  /** @type {Promise<unknown>} */
  #lastAction = Promise.resolve();
  #timer = 0;
  /** The layout that was last drawn. */
  #drawn = { columns: 1, height: ROW_HEIGHT, scrollTop: 0, clientHeight: 0 };

  constructor() {
    this.element.addEventListener("scroll", () => this.#draw(), { passive: true });
    this.element.addEventListener("keydown", (event) => this.#press(event));
    // Sent by the search box, to hand the keyboard over.
    this.element.addEventListener("enter", () => {
      this.#startsOver = true;
      this.element.focus();
    });
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /**
   * Shows a list. The old one stays until the new rows have arrived, so nothing flickers.
   *
   * @param {Source} source
   * @param {AbortSignal} signal
   * @param {boolean} isNew Whether to start from the selection or the top, or keep the place.
   */
  load(source, signal, isNew) {
    const loading = this.#replace(source, signal, isNew);
    this.#arrival = loading.then(() => true).catch(() => false);
    return loading;
  }

  /** @param {Source} source @param {AbortSignal} signal @param {boolean} isNew */
  async #replace(source, signal, isNew) {
    const { asset } = route();
    // Someone who is searching wants the best match, wherever the old selection ranks.
    const isSearching = this.#startsOver || document.activeElement?.id === "search";
    const selected = isNew && asset && !isSearching ? await source.locate(asset, signal) : -1;
    const wanted = isNew ? [Math.floor(Math.max(selected, 0) / PAGE)] : this.#pagesInSight();
    const answers = await Promise.all(wanted.map((page) => source.page(rangeOf(page), signal)));
    signal.throwIfAborted();
    this.#source = source;
    this.#pages = new Map(answers.map(({ items }, at) => [wanted[at], items]));
    this.#fetches = new Map();
    this.total = answers[0].total;
    if (isNew) {
      this.element.scrollTop = this.#drawn.scrollTop = 0;
      this.#cursor = this.#anchor = selected;
      this.#followed = asset;
    }
    this.#draw();
    if (selected >= 0) this.#reveal(selected, "middle");
  }

  /** Follows the route's layout and selection. @param {"grid" | "table"} layout */
  show(layout) {
    this.#isGrid = layout === "grid";
    this.#draw();
    if (route().asset !== this.#followed) queueMicrotask(() => this.#inTurn(() => this.#follow()));
  }

  /** Scrolls to a selection that was made elsewhere: by Back, or by a link in the inspector. */
  async #follow() {
    const { asset } = route();
    if (asset === this.#followed) return;
    this.#followed = asset;
    const index = asset ? await this.#source.locate(asset) : -1;
    if (index < 0 || asset !== route().asset) return;
    this.#cursor = this.#anchor = index;
    this.#reveal(index, "middle");
  }

  /** Runs `action` after those before it, on the list that was last asked for. @param {() => unknown} action */
  #inTurn(action) {
    this.#lastAction = this.#lastAction.then(async () => {
      let [awaited, hasArrived] = [/** @type {unknown} */ (undefined), true];
      while (awaited !== this.#arrival) {
        awaited = this.#arrival;
        hasArrived = Boolean(await awaited);
      }
      if (hasArrived) await attempt(async () => action());
    });
  }

  #geometry() {
    const room = Math.max(this.element.clientWidth - 2 * PADDING, 1);
    const minWidth = room < 3 * CARD.minWidth ? CARD.minNarrowWidth : CARD.minWidth;
    const columns = this.#isGrid ? Math.max(Math.floor(room / minWidth), 1) : 1;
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

  /** @param {number} index @returns {Listed | undefined} */
  #at(index) {
    return this.#pages.get(Math.floor(index / PAGE))?.[index % PAGE];
  }

  /** Sizes the canvas. If the rows have changed, as when the inspector opens, the selection or the top row stays put. */
  #reflow() {
    const [old, { columns, height }] = [this.#drawn, this.#geometry()];
    this.#canvas.style.height = `${Math.ceil(this.total / columns) * height + 2 * PADDING}px`;
    const { clientHeight } = this.element;
    if (columns !== old.columns || height !== old.height || clientHeight !== old.clientHeight) {
      /** @param {number} index */
      const offsetOf = (index) => Math.floor(index / old.columns) * old.height - old.scrollTop;
      const isInSight =
        this.#cursor >= 0 && offsetOf(this.#cursor) > -old.height && offsetOf(this.#cursor) < old.clientHeight;
      const anchor = isInSight ? this.#cursor : Math.floor(old.scrollTop / old.height) * old.columns;
      const lowest = Math.max(clientHeight - height - 2 * PADDING, 0);
      this.element.scrollTop = Math.floor(anchor / columns) * height - Math.min(offsetOf(anchor), lowest);
    }
    this.#drawn = { columns, height, clientHeight, scrollTop: this.element.scrollTop };
  }

  #draw() {
    this.#reflow();
    const { columns, width, height, first, end } = this.#geometry();
    for (const [index, { element }] of this.#cells) {
      if (index >= first && index < end) continue;
      element.remove();
      this.#cells.delete(index);
    }
    const [selected, primary] = [selection(), route().asset];
    this.element.removeAttribute("aria-activedescendant");
    for (let index = first; index < end; index += 1) {
      const asset = this.#at(index);
      const [x, y] = [PADDING + (index % columns) * width, PADDING + Math.floor(index / columns) * height];
      const element = place(this.#cell(index, asset), { x, y, width, height });
      const isPrimary = asset !== undefined && isNamed(asset, primary);
      element.ariaSelected = String(isPrimary || selected.has(asset?.guid ?? ""));
      if (!isPrimary) continue;
      this.#cursor = index;
      this.element.setAttribute("aria-activedescendant", element.id);
    }
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => this.#pagesInSight().forEach((page) => void this.#ensure(page).catch(() => {})),
      SETTLE_MS,
    );
  }

  /** @param {number} index @param {Listed | undefined} asset */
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
      element.onclick = (event) => this.#click(event, index, asset);
    }
    fill(element, ...(asset ? (this.#isGrid ? card : row)(asset) : [h("span", { class: "thumbnail" })]));
    old?.element.remove();
    this.#canvas.append(element);
    this.#cells.set(index, { key, element });
    return element;
  }

  /** A page that fails is asked for again by the next scroll or update. @param {number} page */
  async #ensure(page) {
    const [pages, fetches] = [this.#pages, this.#fetches];
    if (pages.has(page) || this.total === 0) return;
    const fetch = async () => {
      pages.set(page, (await this.#source.page(rangeOf(page))).items);
      this.#draw();
    };
    if (!fetches.has(page))
      fetches.set(
        page,
        fetch().finally(() => fetches.delete(page)),
      );
    await fetches.get(page);
  }

  /** @param {number} index @param {"edge" | "middle"} where Where to put it, if it is out of sight. */
  #reveal(index, where) {
    const { columns, height } = this.#geometry();
    const top = Math.floor(index / columns) * height;
    const least = top + height + 2 * PADDING - this.element.clientHeight;
    const nearest = Math.min(Math.max(this.element.scrollTop, least), top);
    const isFar = Math.abs(nearest - this.element.scrollTop) > height;
    this.element.scrollTop = where === "middle" && isFar ? (least + top) / 2 : nearest;
    this.#draw();
  }

  /** @param {MouseEvent} event @param {number} index @param {Asset} asset */
  #click(event, index, asset) {
    this.#startsOver = false;
    if (event.shiftKey && this.#anchor >= 0) return this.#inTurn(() => this.#selectRange(this.#anchor, index, index));
    const current = this.#at(this.#cursor);
    this.#cursor = this.#anchor = index;
    this.#followed = asset.guid;
    if (!event.ctrlKey && !event.metaKey) return pick(asset);
    const guids = new Set([...selection()].map((name) => (current && isNamed(current, name) ? current.guid : name)));
    if (!guids.delete(asset.guid)) guids.add(asset.guid);
    this.#followed = [...guids].at(-1) ?? "";
    select(this.#followed, guids, "replace");
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key, shiftKey } = event;
    const selectsAll = key.toLowerCase() === "a" && (event.ctrlKey || event.metaKey);
    if (event.altKey || !(selectsAll || /^(Arrow|Page|Home|End|Enter)/.test(key))) return;
    event.preventDefault();
    this.#inTurn(async () => {
      const from = this.#startsOver ? -1 : this.#cursor;
      this.#startsOver = false;
      if (this.total === 0) return;
      const current = this.#at(from);
      if (selectsAll) return this.#selectRange(0, this.total - 1, Math.min(Math.max(from, 0), this.total - 1));
      if (key === "Enter" && current) return open(current);
      const index = Math.min(Math.max(this.#destination(key, from), 0), this.total - 1);
      if (!shiftKey || this.#anchor < 0) this.#anchor = index;
      this.#reveal(index, "edge");
      await this.#selectRange(this.#anchor, index, index);
    });
  }

  /** @param {string} key @param {number} from */
  #destination(key, from) {
    if (key === "End") return this.total;
    const { columns, height } = this.#geometry();
    const screen = Math.max(Math.floor(this.element.clientHeight / height), 1) * columns;
    /** @type {Record<string, number | undefined>} */
    const steps = {
      ArrowRight: 1,
      ArrowLeft: -1,
      ArrowDown: columns,
      ArrowUp: -columns,
      PageDown: screen,
      PageUp: -screen,
    };
    return key === "Home" || from < 0 ? 0 : from + (steps[key] ?? 0);
  }

  /** @param {number} one @param {number} other @param {number} primary Lies between the two. */
  async #selectRange(one, other, primary) {
    const [first, last] = [Math.min(one, other), Math.max(one, other)];
    if (last - first >= MAX_SELECTED) {
      return toast("failed", `At most ${number(MAX_SELECTED)} assets can be selected. Narrow the list first.`);
    }
    /** @type {string[]} */
    const guids = [];
    for (let index = first; index <= last; index += 1) {
      // A live update may drop a page between its arrival and its use.
      while (!this.#pages.has(Math.floor(index / PAGE)) && this.total > 0) await this.#ensure(Math.floor(index / PAGE));
      const asset = this.#at(index);
      if (asset) guids.push(asset.guid);
    }
    const guid = guids[primary - first];
    if (!guid) return;
    this.#cursor = primary;
    this.#followed = guid;
    select(guid, guids, "replace");
  }
}
