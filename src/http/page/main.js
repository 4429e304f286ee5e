/** @file Starts the page, and tells its parts of each navigation and each change to the catalog. */

import { inspector } from "./inspector/index.js";
import { get, hasCode } from "./lib/api.js";
import { fill, h, redraw } from "./lib/dom.js";
import { follow, pause } from "./lib/live.js";
import { adoptToken } from "./lib/token.js";
import { failure, prose } from "./parts/notices.js";
import { pressShortcut } from "./parts/shortcuts.js";
import { sidebar } from "./parts/sidebar.js";
import { signIn } from "./parts/sign-in.js";
import { statusBar } from "./parts/status-bar.js";
import { applyTheme } from "./parts/theme.js";
import { topBar } from "./parts/top-bar.js";
import { currentView } from "./views/index.js";

const MIN_REST_MS = 200;
/** During a long import, the page rests this many times as long as its last update took. */
const REST_FACTOR = 4;

/**
 * Runs `work` at once when called, and once more after a rest if it was called again meanwhile.
 *
 * @param {() => Promise<unknown>} work
 */
function coalesced(work) {
  let [wanted, running] = [false, false];
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      const start = performance.now();
      // The status bar reports a lost connection, and the stream's return brings the next update.
      await work().catch(() => {});
      await pause(Math.max(MIN_REST_MS, (performance.now() - start) * REST_FACTOR));
    }
    running = false;
  };
}

/** @param {Project} project */
function run(project) {
  const [top, side, detail, status] = [topBar(project), sidebar(), inspector(), statusBar()];
  const main = h("main");
  const banner = h("p", { class: "banner", role: "alert" });
  let view = currentView();
  let content = view.create();
  fill(main, content.element);
  fill(
    document.body,
    top.element,
    banner,
    h("div", { class: "workspace" }, side.element, main, detail.element),
    status.element,
  );

  /** @param {boolean} changed */
  function update(changed) {
    const switched = view !== currentView();
    if (switched) {
      view = currentView();
      content = view.create();
      fill(main, content.element);
    }
    document.title = `${view.title} · ${project.name} · assetdb`;
    const fault = project.config_fault;
    redraw(banner, fault, () => (fault ? prose(`${fault}\nWhat shows here is not updated until then.`) : []));
    side.element.hidden = !view.hasSidebar;
    const parts = [top, status, detail, content].map((part) => part.update(project, changed));
    return Promise.all([...parts, view.hasSidebar && side.update(project, changed || switched)]);
  }

  const changed = coalesced(async () => {
    project = await get("project");
    await update(true);
  });

  addEventListener("hashchange", () => void update(false));
  addEventListener("keydown", pressShortcut);
  void update(true);
  void follow(project.seq, {
    changed,
    connection: status.connection,
    progress: status.progress,
    refused: () => fill(document.body, signIn()),
  });
}

applyTheme();
adoptToken();
addEventListener("hashchange", () => adoptToken() && location.reload());
try {
  run(await get("project"));
} catch (error) {
  fill(document.body, hasCode(error, "unauthorized") ? signIn() : failure(error, () => location.reload()));
}
