/** @file The top bar: the project, the tabs, the search box, and the page-wide buttons. */

import { copyText } from "../lib/clipboard.js";
import { h, redraw } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { problems } from "../lib/problems.js";
import { go, linkTo, route } from "../lib/route.js";
import { VIEWS, currentView } from "../views/index.js";
import { iconButton } from "./controls.js";
import { attempt } from "./notices.js";
import { showShortcuts } from "./shortcuts.js";
import { toggleTheme } from "./theme.js";

const TYPING_MS = 90;

/** References into absent packages are usual, and count only where the project makes them errors. */
function problemCount() {
  const counted = problems().filter(({ code, severity }) => code !== "external-reference" || severity === "error");
  return { count: counted.length, severity: counted[0]?.severity };
}

/** @param {ReturnType<typeof problemCount>} problems */
function tabs({ count, severity }) {
  const badge = count > 0 && h("span", { class: `badge ${severity}` }, number(count));
  return VIEWS.map((view) => {
    const attributes = {
      ...linkTo({ view: view.name }),
      id: `tab-${view.name}`,
      title: view.title,
      "aria-current": view === currentView(),
    };
    return h(
      "a",
      attributes,
      icon(view.icon),
      h("span", { class: "name" }, view.title),
      view.name === "problems" && badge,
    );
  });
}

function searchBox() {
  let timer = 0;
  const search = () => {
    clearTimeout(timer);
    timer = 0;
    go({ view: "", q: input.value }, route().q && !route().view ? "replace" : "push");
  };
  const input = h("input", {
    id: "search",
    type: "search",
    placeholder: "Search, or try type:texture size>1mb",
    "aria-label": "Search",
    autocomplete: "off",
    spellcheck: "false",
    input() {
      clearTimeout(timer);
      timer = setTimeout(search, TYPING_MS);
    },
    /** @param {KeyboardEvent} event */
    keydown(event) {
      if (event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      search();
      document.querySelector(".asset-list")?.dispatchEvent(new Event("enter"));
    },
  });
  return {
    element: h("label", { class: "search" }, icon("search"), input, h("kbd", {}, "/")),
    followRoute() {
      if (timer === 0 && input.value !== route().q) input.value = route().q;
    },
  };
}

/** @param {Project} project @param {() => void} toggleSidebar @returns {Part} */
export function topBar({ name, kind }, toggleSidebar) {
  const drawer = Object.assign(iconButton("sidebar", "Folders and filters", toggleSidebar), { id: "drawer" });
  const nav = h("nav", { class: "tabs", "aria-label": "Views" });
  const search = searchBox();
  const copyLink = () => attempt(() => copyText(location.href), "Link copied. It does not carry your token.");
  const element = h(
    "header",
    { class: "top-bar" },
    drawer,
    h(
      "a",
      { class: "brand", href: "#" },
      h("img", { src: "icon.svg", alt: "" }),
      h("b", {}, name),
      kind !== "native" && h("span", { class: "badge" }, kind),
    ),
    nav,
    search.element,
    iconButton("link", "Copy a link to this view", copyLink),
    iconButton("theme", "Switch between light and dark", toggleTheme),
    iconButton("keyboard", "Keys and search syntax", showShortcuts),
  );
  return {
    element,
    update() {
      const count = problemCount();
      redraw(nav, [count, route().view], () => tabs(count));
      search.followRoute();
    },
  };
}
