/** @file The page's state, kept in the URL's fragment so that every view is a link that can be shared. */

/** @type {Route} */
const DEFAULTS = { view: "", folder: "", q: "", asset: "", layout: "", sort: "", depth: "", code: "" };

/** @returns {Route} */
export function route() {
  const given = new URLSearchParams(location.hash.slice(1));
  return /** @type {Route} */ (Object.fromEntries(Object.keys(DEFAULTS).map((key) => [key, given.get(key) ?? ""])));
}

/** @param {Partial<Route>} changes */
export function href(changes) {
  return `#${new URLSearchParams(Object.entries({ ...route(), ...changes }).filter(([, value]) => value))}`;
}

/**
 * @param {Partial<Route>} changes
 * @param {"push" | "replace"} [mode] Typing and arrow keys replace, so that Back skips them.
 */
export function go(changes, mode = "push") {
  history[mode === "push" ? "pushState" : "replaceState"](null, "", href(changes));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/**
 * Attributes for a link that makes `changes` to the route as it is when the link is used, which
 * may be long after it was drawn.
 *
 * @param {Partial<Route>} changes
 */
export function linkTo(changes) {
  /** @param {Event & { currentTarget: HTMLAnchorElement }} event */
  const renew = (event) => (event.currentTarget.href = href(changes));
  return { href: href(changes), pointerdown: renew, click: renew };
}
