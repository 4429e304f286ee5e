/** @file The page's state, kept in the URL's fragment so that every view is a link that can be shared. */

/** @type {Route} */
const DEFAULTS = {
  view: "",
  folder: "",
  q: "",
  asset: "",
  centre: "",
  variant: "",
  layout: "",
  sort: "",
  depth: "",
  code: "",
  list: "",
};

/** @returns {Route} */
export function route() {
  const given = new URLSearchParams(location.hash.slice(1));
  return /** @type {Route} */ (Object.fromEntries(Object.keys(DEFAULTS).map((key) => [key, given.get(key) ?? ""])));
}

/** @param {Partial<Route>} changes */
export function href(changes) {
  const next = { ...route(), ...changes };
  // The graph centres on the selection, and needs a centre of its own only without one.
  if (next.asset || next.view !== "graph") next.centre = "";
  return `#${new URLSearchParams(Object.entries(next).filter(([, value]) => value))}`;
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
