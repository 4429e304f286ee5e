/** @file A throwaway project, `assetdb serve` on it, and a Chromium page that fails the test on any script error. */

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { crc32, deflateSync } from "node:zlib";

import { chromium } from "playwright-core";

const TARGET = process.env.CARGO_TARGET_DIR ?? resolve(import.meta.dirname, "../../target");
const BINARY = process.env.ASSETDB_BIN ?? join(TARGET, "debug/assetdb");

const PAGE = resolve(import.meta.dirname, "../../src/http/page");

/** A name for loopback that is not `localhost`, and so is no secure context. */
export const HOST_NAME = "assets.test";
/** How long a condition may take. Only a failing test waits for it. */
const PATIENCE_MS = 60_000;

/** Starts `$CHROMIUM`, or the `chromium` on the PATH, until the file's tests have ended. */
export async function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "install Chromium, or name it in $CHROMIUM");
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  args.push("--no-proxy-server", `--host-resolver-rules=MAP ${HOST_NAME} 127.0.0.1`);
  const browser = await chromium.launch({ executablePath, args });
  after(() => browser.close());
  return browser;
}

/** The GUID that a test gives its `n`th asset. */
export const guid = (n) => `00000000-0000-4000-8000-${String(n).padStart(12, "0")}`;

/** A grey square. */
export function png(side, grey = 128) {
  const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (name, data) => {
    const body = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  const row = Buffer.concat([Buffer.of(0), Buffer.alloc(side, grey)]);
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([word(side), word(side), Buffer.of(8, 0, 0, 0, 0)])),
    chunk("IDAT", deflateSync(Buffer.concat(Array(side).fill(row)))),
    chunk("IEND", Buffer.of()),
  ]);
}

/** `count` files, from a function that gives the path and the content of each. */
export const many = (count, file) => Object.fromEntries(Array.from({ length: count }, (_, n) => file(n)));

/** A level uses a material, which uses a texture; one more texture is used by nothing. */
export const GAME = {
  "Assets.toml": 'roots = ["Assets/level.scene"]\n',
  "Assets/level.scene": JSON.stringify({ material: guid(2) }),
  "Assets/Hero/sword.mat": JSON.stringify({ albedo: guid(1) }),
  "Assets/Hero/sword.mat.gmeta": `guid: ${guid(2)}\n`,
  "Assets/Hero/steel.png": png(16),
  "Assets/Hero/steel.png.gmeta": `guid: ${guid(1)}\n`,
  "Assets/Old/rust.png": png(32),
};

export const unityGuid = (n) => `a${String(n).padStart(31, "0")}`;
export const unityMeta = (n, rest = "") => `fileFormatVersion: 2\nguid: ${unityGuid(n)}\n${rest}`;

/** A Unity project with an absent package. Its one scene has a script. */
export const UNITY = {
  "ProjectSettings/ProjectVersion.txt": "m_EditorVersion: 2022.3.10f1\n",
  "ProjectSettings/EditorBuildSettings.asset": `%YAML 1.1
--- !u!1045 &1
EditorBuildSettings:
  m_Scenes:
  - enabled: 1
    path: Assets/Main.unity
    guid: ${unityGuid(1)}
`,
  "Packages/manifest.json": JSON.stringify({ dependencies: { "com.unity.cinemachine": "2.9.7" } }),
  "Assets/Main.unity": `%YAML 1.1
--- !u!114 &1
MonoBehaviour:
  m_Script: {fileID: 11500000, guid: ${unityGuid(2)}, type: 3}
`,
  "Assets/Main.unity.meta": unityMeta(1),
  "Assets/Door.cs": "class Door {}\n",
  "Assets/Door.cs.meta": unityMeta(2),
  "Assets/moss.png": png(8),
  "Assets/moss.png.meta": unityMeta(3),
};

const fromDisk = (route) => route.fulfill({ path: join(PAGE, new URL(route.request().url()).pathname) });

/** Starts the service on loopback, by default on a free port. */
async function serve(root, { port = "0", token, flags = [] }) {
  const options = { env: { ...process.env, ASSETDB_TOKEN: token }, stdio: ["ignore", "pipe", "ignore"] };
  const child = spawn(BINARY, ["-C", root, "--json", "serve", "--port", port, ...flags], options);
  const exited = once(child, "exit");
  const started = once(createInterface(child.stdout), "line").then(([line]) => JSON.parse(line));
  const access = await Promise.race([started, exited]);
  assert.ok(access.link, "the service ended before it printed its address");
  return { ...access, stop: () => (child.kill(), exited) };
}

/**
 * Serves a project of `files`, by path from its root, and opens it. All is undone when the test ends.
 * `prepare` runs before the service starts, and `hash` is the view to open.
 */
export async function openProject(test, browser, files, { flags, prepare, hash = "", viewport } = {}) {
  const root = mkdtempSync(join(tmpdir(), "assetdb-"));
  const project = {
    root,
    save(path, content) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    },
    remove: (path) => rmSync(join(root, path)),
    read: (path) => readFileSync(join(root, path), "utf8"),
    has: (path) => existsSync(join(root, path)),
    git(...args) {
      const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
      execFileSync("git", [...identity, ...args], { cwd: root, stdio: "ignore" });
    },
    /** Starts the service again where it was, with a new token unless one is given. */
    restart: async (token) => (service = await serve(root, { port: new URL(service.url).port, token, flags })),
    /** Another tab of the same browser, or with `alone` that of a colleague. */
    async newTab({ alone } = {}) {
      if (alone || contexts.length === 0) {
        contexts.push(await browser.newContext({ viewport: viewport ?? { width: 1400, height: 900 } }));
        if (process.env.ASSETDB_PAGE_FROM_DISK) await contexts.at(-1).route(/^[^?]*\.(js|css)$/, fromDisk);
      }
      const page = await (alone ? contexts.at(-1) : contexts[0]).newPage();
      page.setDefaultTimeout(PATIENCE_MS);
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => /Content Security|Trusted/i.test(message.text()) && errors.push(message.text()));
      const isOurs = (url) => url.replace(HOST_NAME, "127.0.0.1").includes(service.url);
      page.on("request", (request) => isOurs(request.url()) || errors.push(`left: ${request.url()}`));
      return page;
    },
  };
  const [contexts, errors] = [[], []];
  mkdirSync(join(root, "Assets"));
  for (const [path, content] of Object.entries(files)) project.save(path, content);
  await prepare?.(project);

  let service = await serve(root, { flags });
  test.after(async () => {
    for (const context of contexts) await context.close();
    await service.stop();
    rmSync(root, { recursive: true });
    assert.deepEqual(errors, []);
  });
  const page = await project.newTab();
  await page.goto(hash ? `${service.link}&${hash}` : service.link);
  return { ...project, page, service };
}

/** Keeps back the requests whose address matches. `asked` says that one is waiting, and `release` lets all go. */
export async function holdBack(page, pattern) {
  let [release, heard] = [];
  const released = new Promise((done) => (release = done));
  const asked = new Promise((done) => (heard = done));
  await page.route(pattern, async (route) => {
    heard();
    await released;
    await route.fallback();
  });
  return { asked, release };
}

/** Waits until `read` gives what is expected. */
export async function eventually(read, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!isDeepStrictEqual(await read(), expected) && Date.now() < deadline) await setTimeout(25);
  if (Date.now() >= deadline) assert.deepEqual(await read(), expected);
}

export const main = (page) => page.getByRole("main");
export const cards = (page) => page.getByRole("listbox").getByRole("option");
export const card = (page, name) => cards(page).filter({ hasText: name });
export const inspector = (page) => page.getByRole("complementary", { name: "Inspector" });
export const inspects = (page, name) => inspector(page).getByRole("heading", { name, exact: true }).waitFor();
export const says = (page, text) => main(page).getByText(text).first().waitFor();
/** A toast counts even if it has faded before a slow machine looks. */
export const alerts = (page, text) => page.locator("[role=alert]", { hasText: text }).waitFor({ state: "attached" });
export const tab = (page, name) => page.getByRole("navigation", { name: "Views" }).getByTitle(name);
export async function openTab(page, name) {
  await tab(page, name).click();
  await tab(page, name).and(page.locator("[aria-current]")).waitFor();
}
export const graph = (page) => page.getByRole("group", { name: "Dependency graph" });

/** The file names in the list, in the order in which they are laid out. */
export const listed = (page) =>
  cards(page).evaluateAll((all) =>
    all
      .sort((a, b) => a.offsetTop - b.offsetTop || a.offsetLeft - b.offsetLeft)
      .map((one) => one.title.split("/").pop()),
  );

/** Waits until the middle of an element is on the screen, with nothing over it. It scrolls nothing. */
export function inSight(locator) {
  const isOnTop = (elements) =>
    elements.map((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    });
  return eventually(async () => [String(locator), await locator.evaluateAll(isOnTop)], [String(locator), [true]]);
}

export async function addLabel(page, label) {
  await page.getByLabel("Add a label").fill(label);
  await page.keyboard.press("Enter");
  await inspector(page).getByRole("link", { name: label, exact: true }).waitFor();
}
