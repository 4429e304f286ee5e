/** @file Builds elements. Strings only ever become text nodes, so no name or label can become markup. */

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Makes an element. In `attributes`, a function is a listener for the event of that name, and
 * `false` or `undefined` leaves the attribute out.
 *
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: never) => unknown)>} [attributes]
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, /** @type {EventListener} */ (value));
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {...Node} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * Replaces what `host` holds. If the focus was on an element with an id, its successor takes it.
 *
 * @param {Element} host
 * @param {...Child} children
 */
export function fill(host, ...children) {
  const focused = host.contains(document.activeElement) && document.activeElement?.id;
  host.replaceChildren(...children.flatMap((child) => child || []));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Like {@link fill}, but only if `data` differs from last time, so that a live update leaves
 * half-typed text, a selection and a playing sound alone.
 *
 * @param {Element} host
 * @param {unknown} data
 * @param {() => Child[]} draw
 */
export function redraw(host, data, draw) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(host) === key) return;
  drawnFrom.set(host, key);
  fill(host, ...draw());
}

/**
 * Puts an absolutely positioned element in a box.
 *
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Box} box
 */
export function place(element, { x, y, width, height }) {
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  return element;
}
