/** @file A surface to pan and zoom, by pointer, wheel or keyboard. It knows nothing of what is drawn on it. */

import { h } from "./dom.js";

const [MIN_ZOOM, MAX_ZOOM] = [0.15, 2];
/** Fitting stops short of making text unreadable, and centres on the origin instead. */
const MIN_FIT_ZOOM = 0.55;
const MARGIN = 36;
const KEY_STEP = 80;
export const ZOOM_STEP = 1.25;

/** @param {string} label */
export function viewport(label) {
  const world = h("div", { class: "world" });
  const element = h("div", { class: "viewport", tabindex: 0, role: "group", "aria-label": label }, world);
  let [x, y, zoom] = [0, 0, 1];
  /** @type {Box} */
  let bounds = { x: 0, y: 0, width: 1, height: 1 };
  let size = { width: 0, height: 0 };
  let dragged = false;

  /** @param {number} dx @param {number} dy */
  function pan(dx, dy) {
    [x, y] = [x + dx, y + dy];
    world.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
    element.style.backgroundPosition = `${x}px ${y}px`;
  }

  /** Keeps the point (`atX`, `atY`) still. @param {number} factor */
  function zoomBy(factor, atX = element.clientWidth / 2, atY = element.clientHeight / 2) {
    const ratio = Math.min(Math.max(zoom * factor, MIN_ZOOM), MAX_ZOOM) / zoom;
    zoom *= ratio;
    pan((x - atX) * (ratio - 1), (y - atY) * (ratio - 1));
  }

  function fit(least = MIN_ZOOM) {
    followSize();
    const { width, height } = size;
    zoom = Math.max(least, Math.min(1, (width - 2 * MARGIN) / bounds.width, (height - 2 * MARGIN) / bounds.height));
    /** @param {number} room @param {number} start @param {number} length */
    function offset(room, start, length) {
      if (length * zoom <= room) return room / 2 - (start + length / 2) * zoom;
      // The origin leaves the middle only as far as it takes to waste no room on one side.
      return Math.max(Math.min(room / 2, MARGIN - start * zoom), room - MARGIN - (start + length) * zoom);
    }
    [x, y] = [offset(width, bounds.x, bounds.width), offset(height, bounds.y, bounds.height)];
    pan(0, 0);
  }

  /** Moves no more than it takes to show `box`, or its start if it is too large. @param {Box} box */
  function reveal(box) {
    const { clientWidth: width, clientHeight: height } = element;
    const fitting = Math.min((width - 2 * MARGIN) / box.width, (height - 2 * MARGIN) / box.height);
    if (fitting < zoom) zoomBy(Math.min(Math.max(fitting, MIN_FIT_ZOOM) / zoom, 1));
    /** @param {number} room @param {number} start @param {number} length */
    const shift = (room, start, length) => Math.max(Math.min(room - MARGIN - start - length, 0), MARGIN - start);
    pan(shift(width, x + box.x * zoom, box.width * zoom), shift(height, y + box.y * zoom, box.height * zoom));
  }

  // What was in the middle stays there when the inspector comes or goes.
  function followSize() {
    const { clientWidth: width, clientHeight: height } = element;
    pan((width - size.width) / 2, (height - size.height) / 2);
    size = { width, height };
  }
  new ResizeObserver(followSize).observe(element);

  element.addEventListener("pointerdown", (down) => {
    if (down.button > 1) return;
    const released = new AbortController();
    let last = down;
    dragged = false;
    /** @param {PointerEvent} move */
    const drag = (move) => {
      dragged ||= Math.hypot(move.x - down.x, move.y - down.y) > 4;
      pan(move.x - last.x, move.y - last.y);
      last = move;
    };
    addEventListener("pointermove", drag, released);
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => released.abort(), released);
  });
  // A drag that ends on a link is not a click on it.
  element.addEventListener("click", (event) => dragged && event.detail > 0 && event.preventDefault(), true);
  element.addEventListener("dragstart", (event) => event.preventDefault());
  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { left, top } = element.getBoundingClientRect();
    zoomBy(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 600)), event.x - left, event.y - top);
  });
  element.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof Element) || target === element || !target.matches(":focus-visible")) return;
    const [inner, outer] = [target.getBoundingClientRect(), element.getBoundingClientRect()];
    /** @param {number} before @param {number} after */
    const nudge = (before, after) => Math.max(before + MARGIN, 0) + Math.min(after - MARGIN, 0);
    pan(
      nudge(outer.left - inner.left, outer.right - inner.right),
      nudge(outer.top - inner.top, outer.bottom - inner.bottom),
    );
  });

  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    ArrowLeft: () => pan(KEY_STEP, 0),
    ArrowRight: () => pan(-KEY_STEP, 0),
    ArrowUp: () => pan(0, KEY_STEP),
    ArrowDown: () => pan(0, -KEY_STEP),
    "+": () => zoomBy(ZOOM_STEP),
    "=": () => zoomBy(ZOOM_STEP),
    "-": () => zoomBy(1 / ZOOM_STEP),
    f: () => fit(),
  };

  return {
    element,
    world,
    zoomBy,
    fit,
    reveal,
    keys,
    /** Says what the world now covers. @param {Box} box @param {boolean} refit */
    cover(box, refit) {
      bounds = box;
      if (refit) fit(MIN_FIT_ZOOM);
    },
  };
}
