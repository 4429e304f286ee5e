/** @file Line icons on a 24-unit grid: one for each asset type, then those of the controls. */

import { svg } from "./dom.js";

/** @param {number} x @param {number} y @param {number} r */
const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const FILE = "M6 3h8l5 5v13H6zM14 3v5h5";
const RING = circle(12, 12, 9);

/** @type {Record<string, string>} */
const PATHS = {
  texture: `M4 4h16v16H4zM4 17l5-5 4 4 2-2 5 5${circle(15, 9, 1.4)}`,
  model: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  material: `${RING}M7.5 11a5 5 0 0 1 4-4M6 18.5c6 1 12-4 12.5-12.5`,
  audio: "M4 10v4M8 7v10M12 4v16M16 8v8M20 11v2",
  shader: "M11 4l2 6 6 2-6 2-2 6-2-6-6-2 6-2zM19 3v4M17 5h4",
  font: "M3 19L9 5l6 14M5.5 14h7M21 12v7M21 15.5a2.5 3 0 1 0 0 .1",
  map: "M3 6l6-2 6 2 6-2v14l-6 2-6-2-6 2zM9 4v14M15 6v14",
  scene: "M12 4l9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5L12 21l9-4.5",
  prefab: "M4 13h7v7H4zM13 13h7v7h-7zM8.5 4h7v7h-7z",
  script: "M8 8l-5 4 5 4M16 8l5 4-5 4M13.5 5l-3 14",
  data: `${FILE}M9 13h7M9 17h5`,
  folder: "M3 5h6l2 2.5h10V19H3z",
  other: FILE,

  grid: "M4 4h7v7H4zM13 4h7v7h-7zM4 13h7v7H4zM13 13h7v7h-7z",
  list: "M4 6h1M9 6h11M4 12h1M9 12h11M4 18h1M9 18h11",
  graph: `${circle(5, 12, 2.5)}${circle(19, 6, 2.5)}${circle(19, 18, 2.5)}M7.5 12c5 0 4-6 9-6M7.5 12c5 0 4 6 9 6`,
  sizes: "M4 4h16v16H4zM13 4v16M13 12h7M4 15h9",
  warning: "M12 4l9.5 16h-19zM12 10v4.5M12 17.2v.1",
  error: `${RING}M12 7.5V13M12 16.2v.1`,
  unused: "M3 5h18v4H3zM5 9v11h14V9M10 13h4",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  search: `${circle(10.5, 10.5, 6.5)}M15.5 15.5L21 21`,
  check: `${RING}M8 12.5l3 3 5-6.5`,
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  chevron: "M9.5 6l6 6-6 6",
  theme: `${RING}M12 3v18M12 8h8M12 12h9M12 16h8`,
  keyboard: "M2 6h20v12H2zM6 10h.1M10 10h.1M14 10h.1M18 10h.1M8 14h8",
  link: "M10 14l4-4M11 7l2-2a4.2 4.2 0 0 1 6 6l-2 2M13 17l-2 2a4.2 4.2 0 0 1-6-6l2-2",
  label: "M4 4h8l9 9-8 8-9-9zM8.5 8.5h.1",
  refresh: "M20 12a8 8 0 1 1-2.6-5.9L20 8.5M20 4v4.5h-4.5",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  rename: "M4 20l1-4.5L16 4.5 19.5 8l-11 11zM13.5 7l3.5 3.5",
  move: "M3 5h6l2 2.5h10V19H3zM8.5 13.5h7M13 11l2.5 2.5L13 16",
  replace: "M4 8h15M15.5 4.5L19 8l-3.5 3.5M20 16H5M8.5 12.5L5 16l3.5 3.5",
  delete: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  sidebar: "M3 5h18v14H3zM9 5v14",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
};

/** @param {string} name An icon, or an asset type; a type that is new to the page gets a blank file. */
export function icon(name) {
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] ?? FILE }),
  );
}
