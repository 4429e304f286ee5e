/** @file Starts the page, and tells its parts of each navigation and each change to the catalog. */

import { inspector } from "./inspector/index.js";
import { get, hasCode } from "./lib/api.js";
import { fill, h, redraw } from "./lib/dom.js";
import { follow } from "./lib/live.js";
import { coalesced } from "./lib/pace.js";
import { onChecked, readProblems } from "./lib/problems.js";
import { adoptToken, onTokenStored } from "./lib/token.js";
import { markSelection } from "./parts/controls.js";
import { failure, indexing, prose } from "./parts/notices.js";
import { pressShortcut } from "./parts/shortcuts.js";
import { sidebar } from "./parts/sidebar.js";
import { signIn } from "./parts/sign-in.js";
import { statusBar } from "./parts/status-bar.js";
import { applyTheme } from "./parts/theme.js";
import { outdateThumbnails, refreshThumbnails } from "./parts/thumbnail.js";
import { topBar } from "./parts/top-bar.js";
import { currentView } from "./views/index.js";

/** During a long import, the page rests four times as long as its last update took, within these bounds. */
const REST = { factor: 4, least: 200, most: 2000 };
const DISCONNECTED =
  "The service does not answer, so what shows here may be out of date. Run `assetdb serve` again if it has stopped.";

async function readProject() {
  /** @type {Project} */
  const project = await get("project");
  await readProblems(project);
  return project;
}

/** @param {Project} project */
function run(project) {
  const [side, detail, status] = [sidebar(), inspector(), statusBar()];
  const top = topBar(project, side.toggle);
  const main = h("main");
  const banner = h("p", { class: "banner", role: "alert" });
  const cover = h("div", { class: "cover" });
  const signedIn = new AbortController();
  let isConnected = true;
  let view = currentView();
  let content = view.create();
  fill(main, content.element);
  fill(
    document.body,
    top.element,
    banner,
    h("div", { class: "workspace" }, side.element, main, detail.element, cover),
    status.element,
  );

  function drawBanner() {
    const fault = project.config_fault && `${project.config_fault}\nWhat shows here is not updated until then.`;
    const text = isConnected ? fault : DISCONNECTED;
    redraw(banner, text, () => (text ? prose(text) : []));
  }

  /** @param {boolean} changed */
  async function update(changed) {
    const switched = view !== currentView();
    if (switched) {
      view = currentView();
      content = view.create();
      fill(main, content.element);
    }
    document.title = `${view.title} · ${project.name} · assetdb`;
    drawBanner();
    redraw(cover, project.indexed, () => [!project.indexed && indexing()]);
    side.element.hidden = !view.hasSidebar;
    top.update(project, changed);
    status.update(project);
    // Every other question would only wait for the first pass.
    if (!project.indexed) return;
    markSelection(main);
    refreshThumbnails(project.revision);
    const parts = [detail, content].map((part) => part.update(project, changed));
    await Promise.all([...parts, view.hasSidebar && side.update(project, changed || switched)]);
  }

  // The banner reports a lost connection, and the stream's return brings the next update.
  const changed = coalesced(async () => {
    project = await readProject();
    await update(true);
  }, REST);

  addEventListener("hashchange", () => void update(false), signedIn);
  addEventListener("keydown", (event) => pressShortcut(event, content), signedIn);
  onChecked(changed);
  void update(true);
  void follow(project.seq, {
    changed(event) {
      if (event) outdateThumbnails(event.guid ? [event.guid, ...event.dependents] : []);
      if (event?.kind === "reset") outdateThumbnails();
      changed();
    },
    connection(connected) {
      if (connected && !isConnected) outdateThumbnails();
      isConnected = connected;
      status.connection(connected);
      drawBanner();
    },
    progress: status.progress,
    refused() {
      signedIn.abort();
      showSignIn();
    },
  });
}

function showSignIn() {
  fill(document.body, signIn());
  onTokenStored(() => location.reload());
}

applyTheme();
addEventListener("hashchange", async ({ oldURL }) => (await adoptToken(oldURL)) && location.reload());
try {
  await adoptToken();
  run(await readProject());
} catch (error) {
  if (hasCode(error, "unauthorized")) showSignIn();
  else
    fill(
      document.body,
      failure(error, () => location.reload()),
    );
}
