/** @file The inspector: all that is known of the selection, in sections that redraw on their own. */

import { assetUrl, get, hasCode, send } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { bytes, counted, fileName, folderOf, number, plural, sentence } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { loader } from "../lib/loader.js";
import { remembered } from "../lib/pace.js";
import { problems } from "../lib/problems.js";
import { lastPaths, neighborsOf, variantsAt } from "../lib/questions.js";
import { go, linkTo, route } from "../lib/route.js";
import { deselect, selection } from "../lib/selection.js";
import { iconButton, problemCard } from "../parts/controls.js";
import { editButtons } from "../parts/edits.js";
import { growing, shownOf } from "../parts/growing-list.js";
import { attempt, deleted, messageOf } from "../parts/notices.js";
import { facts, lastImport, subAssets } from "./facts.js";
import { labelEditor } from "./labels.js";
import { neighbors, reasonLines, whyNeeded } from "./neighbors.js";
import { preview, stopPreview } from "./preview.js";
import { settingsEditor } from "./settings.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/** Changes sidecars, shows the result, and says whether it succeeded. @typedef {(edit: object) => Promise<boolean>} Save */

const NEIGHBORS_SHOWN = 8;
const PROBLEMS_SHOWN = 3;
const SECTIONS = "preview heading labels problems facts uses used-by reason variant import editors sub-assets";

/** @param {Info} info */
function heading({ path, type }) {
  const folder = folderOf(path);
  return [
    h("h2", { "data-type": type }, icon(type), h("span", {}, fileName(path))),
    h("a", { ...linkTo({ view: "", folder, q: "" }), class: "muted", title: "Show this folder" }, folder),
  ];
}

/** @param {number} count @param {Summary} summary */
function headingOfSeveral(count, { size, types }) {
  const kinds = types.map(({ name, count: each }) => `${number(each)} ${each === 1 ? name : plural(name)}`);
  return [
    h("h2", {}, `${counted(count, "asset")} selected`),
    h("p", { class: "muted" }, [...kinds, bytes(size)].join(" · ")),
  ];
}

/** @param {string[]} variants @param {string} chosen */
function variantMenu(variants, chosen) {
  const options = ["", ...variants].map((value) =>
    h("option", { value, selected: value === chosen }, value || "Default"),
  );
  const menu = h("select", { id: "variant" }, ...options);
  menu.onchange = () => go({ variant: menu.value }, "replace");
  return [h("label", { for: "variant" }, "Variant"), menu];
}

/** Finding the sites reads each user's file. @type {(guid: string, count: number, revision: string) => Promise<Neighbors>} */
const usersWithSites = remembered((/** @type {string} */ guid, /** @type {number} */ count) =>
  neighborsOf(guid, { direction: "users", where: "true" }, count),
);

/** @returns {Part} */
export function inspector() {
  const sections = Object.fromEntries(SECTIONS.split(" ").map((name) => [name, h("section", { class: name })]));
  const body = h("div", { class: "details" }, ...Object.values(sections));
  const region = loader(body, load, failed);
  const show = (changed = true) => region.ask([route().variant, ...selection()], changed);
  /** @type {Project} */
  let project;
  /** The selection that is drawn. */
  let subject = "";
  /** @type {ReturnType<typeof labelEditor>} */
  let labels;
  /** @type {ReturnType<typeof settingsEditor>[]} */
  let editors = [];
  /** Saves go one at a time, in the order in which they were made. @type {Promise<unknown>} */
  let lastSave = Promise.resolve();

  /** @param {string} name @param {unknown} data @param {() => Child[]} draw */
  const section = (name, data, draw) => redraw(sections[name], data, draw);

  /** @type {Save} */
  async function save(edit) {
    async function write() {
      /** @type {Edited} */
      const { problems: refusals } = await send("edit", edit);
      const errors = refusals.filter(({ severity }) => severity === "error");
      const others = errors.length > 1 ? `\n${counted(errors.length - 1, "other")} could not be changed either.` : "";
      if (errors.length > 0) throw new Error(`${errors[0].path}: ${errors[0].message}${others}`);
    }
    const saved = lastSave.then(() => attempt(write));
    lastSave = saved;
    await saved;
    await show();
    return saved;
  }

  /** Empties every section if these are not the assets that are drawn, and says whether it did. @param {string[]} guids */
  function turnTo(guids) {
    if (subject === guids.join()) return false;
    subject = guids.join();
    stopPreview();
    for (const name of Object.keys(sections)) section(name, null, () => []);
    body.scrollTop = 0;
    return true;
  }

  /** @param {unknown} error */
  function failed(error) {
    if (!hasCode(error, "not-found")) return;
    turnTo([]);
    return deleted(route().asset);
  }

  /**
   * Only another selection, handler or variant makes new controls, so that nothing typed is disturbed.
   *
   * @param {string[]} guids
   * @param {Tally[]} tallies Of the labels.
   * @param {SettingsGroup[]} groups
   * @param {string[]} variants
   * @param {string} variant
   */
  function drawEditors(guids, tallies, groups, variants, variant) {
    // Godot has no place to keep a label.
    const takesLabels = project.editable && project.kind !== "godot";
    section("labels", takesLabels, () => [(labels = labelEditor(guids, takesLabels, save)).element]);
    labels.show(tallies);
    const settable = project.editable ? groups.filter((group) => group.known_settings.length > 0) : [];
    const hasVariants = variants.length > 0 && settable.length > 0;
    section("variant", [hasVariants, variants, variant], () => (hasVariants ? variantMenu(variants, variant) : []));
    /** @param {SettingsGroup} group */
    const title = ({ assets, type }) =>
      guids.length === 1
        ? "Settings"
        : `Settings of ${number(assets.length)} ${assets.length === 1 ? type : plural(type)}`;
    section("editors", [variant, settable.map(({ assets, known_settings }) => [assets, known_settings])], () => {
      editors = settable.map((group) => settingsEditor(title(group), group, variant, save));
      return editors.map(({ element }) => element);
    });
    editors.forEach((editor, at) => editor.show(settable[at]));
  }

  /** @param {string[]} question @param {AbortSignal} signal */
  async function load([chosen, ...assets], signal) {
    if (assets.length === 0) return void turnTo([]);
    const variants = project.kind === "native" ? await variantsAt(project.revision) : [];
    const variant = variants.includes(chosen) ? chosen : "";
    await (assets.length === 1 ? loadOne : loadSeveral)(assets, variants, variant, signal);
  }

  /** @param {string[]} assets @param {string[]} variants @param {string} variant @param {AbortSignal} signal */
  async function loadSeveral(assets, variants, variant, signal) {
    /** @type {Summary} */
    const summary = await send("selection", { assets, variant: variant || undefined }, signal);
    signal.throwIfAborted();
    const guids = summary.groups.flatMap((group) => group.assets);
    turnTo(["several", ...guids]);
    section("heading", [summary.size, summary.types, project.editable], () => [
      ...headingOfSeveral(guids.length, summary),
      project.editable && guids.length > 0 && editButtons({ guids }),
    ]);
    drawEditors(guids, summary.labels, summary.groups, variants, variant);
  }

  /** @param {string[]} assets @param {string[]} variants @param {string} variant @param {AbortSignal} signal */
  async function loadOne([asset], variants, variant, signal) {
    /** @type {Info} */
    const info = await get(assetUrl(asset, "info"), { variant }, signal);
    const { guid, path, type } = info;
    /** @param {Direction} direction */
    const shown = (direction) => shownOf(`${direction} ${guid}`, NEIGHBORS_SHOWN);
    /** @type {[{ total: number, exclusive: number }, Neighbors, Neighbors]} */
    const [size, deps, users] = await Promise.all([
      get(assetUrl(guid, "size"), { limit: "0" }, signal),
      neighborsOf(guid, { direction: "deps" }, shown("deps"), signal),
      neighborsOf(guid, { direction: "users" }, shown("users"), signal),
    ]);
    signal.throwIfAborted();
    lastPaths.set(guid, path);
    const isAnother = turnTo([guid]);
    const own = problems().filter(
      (problem) => (problem.guid === guid || problem.path === info.sidecar) && problem.code !== "external-reference",
    );
    const known_settings = info.known_settings.filter(({ name }) => name in info.settings);
    const tallies = info.labels.map((name) => ({ name, count: 1 }));

    section("preview", info.hash, () => preview(info));
    section("heading", [path, project.editable], () => [
      ...heading(info),
      project.editable && editButtons({ guids: [guid], path, type }),
    ]);
    section("problems", own, () =>
      growing(`problems ${guid}`, own, PROBLEMS_SHOWN, (each) => problemCard(each, h("b", {}, sentence(each.code)))),
    );
    section("facts", [info, size], () => facts(info, size));
    section("uses", deps, () => neighbors(guid, "deps", deps, show));
    section("import", [info, variant], () => (project.kind === "native" ? lastImport(info, variant, show) : []));
    drawEditors([guid], tallies, [{ ...info, known_settings, assets: [guid] }], variants, variant);
    section("sub-assets", info.sub_assets, () => subAssets(info));

    /** @param {Neighbors} found */
    const drawUsers = (found) => section("used-by", found, () => neighbors(guid, "users", found, show));
    /** @param {Parameters<typeof reasonLines>[0]} [reason] */
    const drawReason = (reason) => section("reason", reason ?? null, () => (reason ? reasonLines(reason) : []));
    // These two can take seconds, and the rest does not wait for them.
    if (isAnother || users.assets.length === 0) drawUsers(users);
    if (users.assets.length > 0) {
      drawReason();
      const found = usersWithSites(guid, shown("users"), project.revision).catch(() => users);
      void found.then((withSites) => signal.aborted || drawUsers(withSites));
    } else {
      const reason = whyNeeded(info, project).catch((error) => ({ text: messageOf(error) }));
      void reason.then((found) => signal.aborted || drawReason(found));
    }
  }

  const close = iconButton("close", "Close the inspector", deselect);
  const element = h("aside", { class: "inspector", "aria-label": "Inspector", hidden: true }, region.element, close);
  return {
    element,
    update(latest, changed) {
      project = latest;
      element.hidden = !route().asset;
      return show(changed);
    },
  };
}
