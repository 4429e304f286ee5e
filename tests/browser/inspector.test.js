/** @file The inspector: settings, labels, variants, previews, and what it says of users. */

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  GAME,
  UNITY,
  addLabel,
  alerts,
  card,
  eventually,
  guid,
  holdBack,
  inspector,
  inspects,
  launch,
  openProject,
  png,
  unityGuid,
  unityMeta,
} from "./support.js";

const browser = await launch();

const STEEL = { hash: "asset=Assets/Hero/steel.png" };
const STEEL_SIDECAR = "Assets/Hero/steel.png.gmeta";
const setting = (page, name) => page.locator(".setting").filter({ has: page.getByText(name, { exact: true }) });
const comesFrom = (page, name, origin) => setting(page, name).getByText(origin, { exact: true }).waitFor();
const tells = (page, text) => inspector(page).getByText(text).first().waitFor();

/** A second of silence, as 16-bit PCM or as IMA ADPCM. */
function wav(encoding) {
  const words = (bytes, ...values) => Buffer.from(new (bytes === 2 ? Uint16Array : Uint32Array)(values).buffer);
  const chunk = (name, ...parts) => Buffer.concat([Buffer.from(name), words(4, Buffer.concat(parts).length), ...parts]);
  const format =
    encoding === "pcm"
      ? [words(2, 1, 1), words(4, 8000, 16000), words(2, 2, 16)]
      : [words(2, 0x11, 1), words(4, 8000, 4055), words(2, 256, 4, 2, 505)];
  return chunk("RIFF", Buffer.from("WAVE"), chunk("fmt ", ...format), chunk("data", Buffer.alloc(16384)));
}

test("a setting shows where it came from, refuses a bad value, and can be taken out again", async (t) => {
  const { page, read } = await openProject(t, browser, GAME, STEEL);
  const field = setting(page, "maxSize").getByRole("spinbutton");
  await comesFrom(page, "maxSize", "default");
  const before = await field.inputValue();

  await field.fill("-3");
  await page.keyboard.press("Tab");
  await alerts(page, "maxSize");
  await eventually(() => field.inputValue(), before);

  await field.fill("8");
  await page.keyboard.press("Tab");
  await comesFrom(page, "maxSize", "sidecar");
  assert.match(read(STEEL_SIDECAR), /maxSize: 8/);

  await page.getByLabel("Take maxSize out").click();
  await comesFrom(page, "maxSize", "default");
  assert.doesNotMatch(read(STEEL_SIDECAR), /maxSize/);
});

test("saves and live updates leave typing alone, and only what is entered is saved", async (t) => {
  const { page, read, save } = await openProject(t, browser, GAME, STEEL);
  await setting(page, "columns").getByRole("spinbutton").fill("4");
  await page.keyboard.press("Tab");
  await comesFrom(page, "columns", "sidecar");
  await page.keyboard.type("4\n");
  await comesFrom(page, "rows", "sidecar");
  assert.match(read(STEEL_SIDECAR), /rows: 4\n/);

  const field = setting(page, "maxSize").getByRole("spinbutton");
  const before = await field.inputValue();
  await field.fill("1");
  save(STEEL_SIDECAR, read(STEEL_SIDECAR).replace("rows: 4", "rows: 2"));
  await eventually(() => setting(page, "rows").getByRole("spinbutton").inputValue(), "2");
  await page.keyboard.type("2");
  assert.equal(await field.inputValue(), "12");
  await page.keyboard.press("Escape");
  assert.equal(await field.inputValue(), before);

  const saves = await holdBack(page, /v1\/edit/);
  await page.getByLabel("Add a label").pressSequentially("one\ntw");
  await saves.asked;
  saves.release();
  await inspector(page).getByRole("link", { name: "one", exact: true }).waitFor();
  await page.keyboard.type("o\nthree\n");
  await eventually(
    () =>
      inspector(page)
        .locator(".labels a")
        .allTextContents()
        .then((all) => all.sort()),
    ["one", "three", "two"],
  );
  assert.doesNotMatch(read(STEEL_SIDECAR), /maxSize/);
});

test("an item of a list keeps its commas", async (t) => {
  const files = {
    "Assets/tint.frag": "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(TINT, 1); }\n",
    "Assets/tint.frag.gmeta": `guid: ${guid(1)}\nsettings:\n  defines: ["TINT=vec3(1, 0, 0)"]\n`,
  };
  const { page } = await openProject(t, browser, files, { hash: "asset=Assets/tint.frag" });
  const items = () => setting(page, "defines").locator(".chip").allTextContents();
  const saved = page.waitForResponse(/v1\/edit/);
  await setting(page, "defines").getByRole("textbox").pressSequentially("AT=vec2(0, 1)\n");
  await saved;
  await page.reload();
  await eventually(items, ["TINT=vec3(1, 0, 0)", "AT=vec2(0, 1)"]);
});

test("a variant has its own settings and import", async (t) => {
  const files = { ...GAME, "Assets.toml": "[variants.mobile.defaults]\nmaxSize = 8\n" };
  const { page, read } = await openProject(t, browser, files, STEEL);
  await page.getByLabel("Variant", { exact: true }).selectOption("mobile");
  await comesFrom(page, "maxSize", "variant mobile defaults");
  await setting(page, "maxSize").getByRole("spinbutton").fill("4");
  await page.keyboard.press("Enter");
  await comesFrom(page, "maxSize", "sidecar variant mobile");
  assert.match(read(STEEL_SIDECAR), /mobile:\s+maxSize: 4/);

  await page.getByRole("button", { name: "Import now" }).click();
  await tells(page, "Up to date");
  await page.getByLabel("Variant", { exact: true }).selectOption("Default");
  await comesFrom(page, "maxSize", "default");
});

test("labels and settings are changed for several assets at once", async (t) => {
  const files = { ...GAME, [STEEL_SIDECAR]: `guid: ${guid(1)}\nlabels: [metal]\nsettings:\n  maxSize: 8\n` };
  const { page, read } = await openProject(t, browser, files);
  await card(page, "steel.png").click();
  await card(page, "rust.png").click({ modifiers: ["ControlOrMeta"] });
  await inspects(page, "2 assets selected");
  await tells(page, "1 of 2");
  const field = setting(page, "maxSize").getByRole("spinbutton");
  assert.equal(await field.getAttribute("placeholder"), "Mixed");

  await page.getByRole("listbox").press("ControlOrMeta+a");
  await inspects(page, "4 assets selected");
  await addLabel(page, "done");
  await field.fill("4");
  await page.keyboard.press("Enter");
  await comesFrom(page, "maxSize", "sidecar");
  assert.match(read("Assets/Old/rust.png.gmeta"), /done[^]*maxSize: 4/);
  assert.match(read(STEEL_SIDECAR), /maxSize: 4/);
  assert.match(read("Assets/level.scene.gmeta"), /done/);

  await card(page, "steel.png").click();
  await card(page, "level.scene").click({ modifiers: ["Shift"] });
  await inspects(page, "3 assets selected");
});

test("importing a broken file again says why it failed", async (t) => {
  const files = { ...GAME, "Assets/cut.png": png(16).subarray(0, 45) };
  const { page } = await openProject(t, browser, files, { hash: "asset=Assets/cut.png" });
  await page.getByRole("button", { name: "Import again" }).click();
  await alerts(page, "cut.png was not imported: the file is cut short");

  await card(page, "steel.png").click();
  await inspects(page, "steel.png");
  await page.getByRole("button", { name: "Import again" }).click();
  await alerts(page, "Imported again.");
});

test("a model's thumbnail follows its material and its texture", async (t) => {
  const files = {
    "Assets/tile.obj": "mtllib tile.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n",
    "Assets/tile.mtl": "newmtl a\nKd 1 1 1\nmap_Kd skin.png\n",
    "Assets/skin.png": png(4, 250),
  };
  const { page, save } = await openProject(t, browser, files, { hash: "asset=Assets/tile.obj" });
  /** Whether the model is bright in red, and in green. */
  const colourOf = (images) =>
    images.map((image) => {
      const canvas = new OffscreenCanvas(32, 32).getContext("2d");
      if (image.complete && image.naturalWidth > 0) canvas.drawImage(image, 0, 0, 32, 32);
      const { data } = canvas.getImageData(0, 0, 32, 32);
      return [0, 1].map((channel) => data.some((value, at) => at % 4 === channel && value > 120));
    });
  const pictures = card(page, "tile.obj").locator("img").or(page.locator(".stage img"));
  const shows = (colour) => eventually(() => pictures.evaluateAll(colourOf), [colour, colour]);
  await shows([true, true]);
  save("Assets/tile.mtl", "newmtl a\nKd 1 0 0\nmap_Kd skin.png\n");
  await shows([true, false]);
  save("Assets/skin.png", png(4, 10));
  await shows([false, false]);
});

test("a model's thumbnail follows its buffer", async (t) => {
  const triangle = (tip) => Buffer.from(Float32Array.of(0, 0, 0, 1, 0, 0, tip, 1, 0).buffer);
  const model = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [0, 0, 0], max: [1, 1, 0] }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri: "sail.bin", byteLength: 36 }],
  };
  const files = { "Assets/sail.gltf": JSON.stringify(model), "Assets/sail.bin": triangle(0) };
  const { page, save } = await openProject(t, browser, files);
  const pixels = () =>
    card(page, "sail.gltf")
      .locator("img")
      .evaluate(async (image) => {
        const canvas = new OffscreenCanvas(16, 16).getContext("2d");
        // The source may be replaced while it is decoded.
        await image.decode().then(
          () => canvas.drawImage(image, 0, 0, 16, 16),
          () => {},
        );
        const { data } = canvas.getImageData(0, 0, 16, 16);
        return data.some(Boolean) ? data.join() : "";
      });
  let before;
  await eventually(async () => (before = await pixels()) !== "", true);
  save("Assets/sail.bin", triangle(1));
  await eventually(async () => ["", before].includes(await pixels()), false);
});

test("audio has a player only if it plays, and a deleted file is named and falls silent", async (t) => {
  const files = { "Assets/hum.wav": wav("pcm"), "Assets/packed.wav": wav("adpcm") };
  const { page, remove } = await openProject(t, browser, files, { hash: "asset=Assets/packed.wav" });
  await page.locator(".stage :is(audio, .silent)").waitFor();
  assert.deepEqual(await page.locator("audio").evaluateAll((all) => all.filter((audio) => !(audio.duration > 0))), []);

  await card(page, "hum.wav").click();
  await inspects(page, "hum.wav");
  const audio = await page.locator("audio").elementHandle();
  await audio.evaluate((element) => Object.assign(element, { loop: true }).play());
  remove("Assets/hum.wav");
  await inspects(page, "hum.wav was deleted");
  assert.ok(await audio.evaluate((element) => element.paused));
});

test("each user has its sites, and an asset with no user says why it is needed", async (t) => {
  const files = {
    ...GAME,
    "Assets/Hero/sword.mat": JSON.stringify({ blade: { albedo: guid(1) }, hilt: guid(1) }, null, 1),
    "Assets/steps.lua": 'play("Assets/Steps/" .. n)\n',
    "Assets/Steps/grass.wav": wav("pcm"),
  };
  const { page } = await openProject(t, browser, files, STEEL);
  await eventually(() => page.locator(".site").allTextContents(), ["3:14blade.albedo", "5:11hilt"]);
  for (const [name, reason] of [
    ["level.scene", "It is a root"],
    ["grass.wav", "It may be needed: named in Assets/steps.lua:1"],
    ["rust.png", "No use was found."],
  ]) {
    await card(page, name).click();
    await tells(page, reason);
  }
});

test("an asset in a Unity folder that is referred to names the folder's user", async (t) => {
  const files = {
    ...UNITY,
    "Assets/Main.unity": `${UNITY["Assets/Main.unity"]}  icons: {fileID: 102900000, guid: ${unityGuid(4)}, type: 3}\n`,
    "Assets/Icons.meta": unityMeta(4, "folderAsset: yes\n"),
    "Assets/Icons/ok.png": png(4),
    "Assets/Icons/ok.png.meta": unityMeta(5),
  };
  const { page } = await openProject(t, browser, files, { hash: "asset=Assets/Icons/ok.png" });
  await tells(page, "It lies in a folder that is used by");
  await inspector(page).getByRole("link", { name: "Assets/Main.unity" }).waitFor();
});
