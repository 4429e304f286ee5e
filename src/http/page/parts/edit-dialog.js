/** @file The dialog of an edit: it shows a dry run of what is filled in, and does only what it has shown. */

import { ApiError, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { capitalized, counted, number, sentence } from "../lib/format.js";
import { problemCard } from "./controls.js";
import { growing } from "./growing-list.js";
import { messageOf, prose, toast } from "./notices.js";

const TYPING_MS = 200;
const SHOWN = { steps: 50, problems: 10, diff: 400, blockers: 50 };
/** @type {Record<string, string | undefined>} */
const VERBS = { moved: "Move", removed: "Delete", repaired: "Rewrite", written: "Write", copied: "Copy" };

/**
 * @typedef {object} Edit
 * @property {string} title
 * @property {string} verb What the button says.
 * @property {"mv" | "rm" | "replace"} route
 * @property {Node[]} fields
 * @property {() => object | string} request The body to send, or what the user must do first.
 * @property {string} force The words for going ahead after a refusal.
 * @property {(edited: Edited) => void} [done]
 */

/** @param {Edited["steps"][number]} step */
function stepLine({ kind, path, detail }) {
  const text = kind === "moved" ? `${detail} → ${path}` : path;
  return h("li", {}, h("span", { class: `badge ${kind}` }, VERBS[kind] ?? kind), h("span", {}, text));
}

/** @param {Blocker} blocker */
function blockerLine({ kind, file, line }) {
  const badge = h("span", { class: "badge error" }, kind === "in-use" ? "User" : sentence(kind));
  return h("li", {}, badge, h("span", {}, line ? `${file}:${line}` : file));
}

/** A message names only the first few. @param {Blocker[]} blockers */
const blockerList = (blockers) =>
  h(
    "details",
    {},
    h("summary", { class: "more" }, `List all ${number(blockers.length)}`),
    h("ul", {}, ...growing("edit blockers", blockers, SHOWN.blockers, blockerLine)),
  );

/** What a person agrees to. The import status of the assets is no part of it. @param {Edited} edited */
const outcomeOf = ({ steps, problems, diff }) => JSON.stringify([steps, problems, diff]);

/** @param {string} line */
function diffLine(line) {
  const kind = /^(--- |\+\+\+ |@@|diff )/.test(line) ? "place" : { "+": "added", "-": "removed" }[line[0]];
  return h("span", { class: kind }, line);
}

/** @param {Edited} edited */
function outline({ steps, problems, diff }) {
  const lines = diff ? diff.trimEnd().split("\n") : [];
  return [
    h("h3", {}, steps.length > 0 ? counted(steps.length, "change") : "Nothing would change"),
    ...growing("edit problems", problems, SHOWN.problems, (problem) =>
      problemCard(problem, h("b", {}, problem.line ? `${problem.path}:${problem.line}` : problem.path)),
    ),
    h("ul", {}, ...growing("edit steps", steps, SHOWN.steps, stepLine)),
    lines.length > 0 && h("pre", { class: "diff", tabindex: 0 }, ...growing("edit diff", lines, SHOWN.diff, diffLine)),
  ];
}

/** @param {string} tone @param {string} text */
const remark = (tone, text) => h("p", { class: tone }, ...prose(text));

/** @param {Edit} edit */
export function showEdit(edit) {
  const force = h("input", { type: "checkbox" });
  const forceRow = h("label", { class: "force", hidden: true }, force, edit.force);
  const preview = h("div", { class: "outline", role: "status" });
  const tone = edit.route === "rm" ? "danger" : "primary";
  const confirm = h("button", { class: `button ${tone}`, disabled: true }, edit.verb);
  const dialog = h("dialog", { class: "edit", "aria-label": edit.title });
  const cancel = h("button", { class: "button", type: "button", click: () => dialog.close() }, "Cancel");
  const fields = h("fieldset", {}, ...edit.fields);
  const form = h("form", {}, h("h2", {}, edit.title), fields, preview, h("footer", {}, forceRow, cancel, confirm));
  let running = new AbortController();
  let timer = 0;
  /** The request that is previewed, and its outcome. @type {{ body: object, outcome: string } | undefined} */
  let shown;

  /** @param {object} body @returns {Promise<Edited>} */
  const dryRun = (body) =>
    send(edit.route, { ...body, dry_run: true, ...(edit.route !== "rm" && { diff: true }) }, running.signal);

  /** @param {object} body @param {Edited} edited @param {string} [warning] */
  function present(body, edited, warning) {
    shown = { body, outcome: outcomeOf(edited) };
    fill(preview, warning && remark("refusal", warning), ...outline(edited));
    confirm.disabled = edited.steps.length === 0;
  }

  /** @param {unknown} error */
  function refuse(error) {
    const blockers = error instanceof ApiError ? error.blockers : [];
    const [cause, ...details] = capitalized(messageOf(error)).split("\n");
    const lines = details.map((line) => remark("", line));
    fill(preview, remark("refusal", cause), ...lines, blockers.length > 1 && blockerList(blockers));
    if (blockers.length > 0 && blockers.every(({ kind }) => kind !== "taken")) forceRow.hidden = false;
  }

  async function look() {
    const { signal } = running;
    const request = edit.request();
    if (typeof request === "string") return fill(preview, remark("muted", request));
    const body = { ...request, ...(force.checked && { force: true }) };
    try {
      const edited = await dryRun(body);
      if (!signal.aborted) present(body, edited);
    } catch (error) {
      if (!signal.aborted) refuse(error);
    }
  }

  /** @param {number} delay */
  function lookAgain(delay) {
    running.abort();
    running = new AbortController();
    shown = undefined;
    confirm.disabled = true;
    fill(preview, remark("muted", "Working out what would change…"));
    clearTimeout(timer);
    timer = setTimeout(look, delay);
  }

  /** @param {{ body: object, outcome: string }} agreed */
  async function apply({ body, outcome }) {
    const fresh = await dryRun(body);
    if (outcomeOf(fresh) !== outcome) {
      return present(body, fresh, "The project has changed meanwhile, and nothing was done. This is the new preview.");
    }
    /** @type {Edited} */
    const edited = await send(edit.route, body);
    dialog.close();
    edit.done?.(edited);
    const error = edited.problems.find(({ severity }) => severity === "error");
    if (error) toast("failed", `${error.path}: ${error.message}`);
    else toast("done", `${counted(edited.steps.length, "change")} made.`);
  }

  form.oninput = ({ target }) => {
    // Consent to one refusal is not consent to the next.
    if (target !== force) [force.checked, forceRow.hidden] = [false, true];
    lookAgain(target === force ? 0 : TYPING_MS);
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!shown || confirm.disabled) return;
    confirm.disabled = fields.disabled = force.disabled = true;
    await apply(shown).catch((error) => (dialog.open ? refuse(error) : toast("failed", messageOf(error))));
    fields.disabled = force.disabled = false;
  };
  dialog.onclose = () => {
    clearTimeout(timer);
    running.abort();
    dialog.remove();
  };
  dialog.append(form);
  document.body.append(dialog);
  dialog.showModal();
  lookAgain(0);
}
