/** @file A throwaway project, `assetdb serve` on it, and a Chromium page that fails the test on any script error. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { crc32, deflateSync } from "node:zlib";

import { chromium } from "playwright-core";

const TARGET = process.env.CARGO_TARGET_DIR ?? resolve(import.meta.dirname, "../../target");
const BINARY = process.env.ASSETDB_BIN ?? join(TARGET, "debug/assetdb");

/** Starts `$CHROMIUM`, or the `chromium` on the PATH. */
export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "install Chromium, or name it in $CHROMIUM");
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath, args });
}

/** The GUID that a test gives its `n`th asset. */
export const guid = (n) => `00000000-0000-4000-8000-${String(n).padStart(12, "0")}`;

/** A grey square. */
export function png(side) {
  const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (name, data) => {
    const body = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  const row = Buffer.concat([Buffer.of(0), Buffer.alloc(side, 128)]);
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([word(side), word(side), Buffer.of(8, 0, 0, 0, 0)])),
    chunk("IDAT", deflateSync(Buffer.concat(Array(side).fill(row)))),
    chunk("IEND", Buffer.of()),
  ]);
}

/** Starts the service on loopback, by default on a free port. */
export async function serve(root, { port = "0", token } = {}) {
  const options = { env: { ...process.env, ASSETDB_TOKEN: token }, stdio: ["ignore", "pipe", "ignore"] };
  const child = spawn(BINARY, ["-C", root, "--json", "serve", "--port", port], options);
  const exited = once(child, "exit");
  const started = once(createInterface(child.stdout), "line").then(([line]) => JSON.parse(line));
  const access = await Promise.race([started, exited]);
  assert.ok(access.link, "the service ended before it printed its address");
  return { ...access, stop: () => (child.kill(), exited) };
}

/** Serves a project of `files`, by path from its root, and opens it. All is undone when the test ends. */
export async function openProject(test, browser, files) {
  const root = mkdtempSync(join(tmpdir(), "assetdb-"));
  const save = (path, content) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  };
  mkdirSync(join(root, "Assets"));
  for (const [path, content] of Object.entries(files)) save(path, content);

  const service = await serve(root);
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/i.test(message.text()) && errors.push(message.text()));
  page.on("request", (request) => request.url().includes(service.url) || errors.push(`left: ${request.url()}`));
  test.after(async () => {
    await context.close();
    await service.stop();
    rmSync(root, { recursive: true });
    assert.deepEqual(errors, []);
  });
  await page.goto(service.link);
  return { page, service, root, save, read: (path) => readFileSync(join(root, path), "utf8") };
}
