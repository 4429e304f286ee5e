/** @file The views, in the order of their tabs. */

import { route } from "../lib/route.js";
import { assetsView } from "./assets.js";
import { duplicatesView } from "./duplicates.js";
import { graphView } from "./graph.js";
import { problemsView } from "./problems.js";
import { sizesView } from "./sizes.js";
import { unusedView } from "./unused.js";

/** @type {{ name: string, title: string, icon: string, create: () => Part, hasSidebar?: boolean }[]} */
export const VIEWS = [
  { name: "", title: "Assets", icon: "grid", create: assetsView, hasSidebar: true },
  { name: "graph", title: "Graph", icon: "graph", create: graphView },
  { name: "sizes", title: "Sizes", icon: "sizes", create: sizesView, hasSidebar: true },
  { name: "problems", title: "Problems", icon: "warning", create: problemsView },
  { name: "unused", title: "Unused", icon: "unused", create: unusedView },
  { name: "duplicates", title: "Duplicates", icon: "copy", create: duplicatesView },
];

export const currentView = () => VIEWS.find((view) => view.name === route().view) ?? VIEWS[0];
