/** @file Users' stories, in headless Chromium against the real binary. Each step waits for what it expects to see. */

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { guid, launch, openProject, png, serve } from "./support.js";

const browser = await launch();
after(() => browser.close());

/** A level uses a material, which uses a texture; one more texture is used by nothing. */
const GAME = {
  "Assets.toml": 'roots = ["Assets/level.scene"]\n',
  "Assets/level.scene": JSON.stringify({ material: guid(2) }),
  "Assets/Hero/sword.mat": JSON.stringify({ albedo: guid(1) }),
  "Assets/Hero/sword.mat.gmeta": `guid: ${guid(2)}\n`,
  "Assets/Hero/steel.png": png(16),
  "Assets/Hero/steel.png.gmeta": `guid: ${guid(1)}\n`,
  "Assets/Old/rust.png": png(32),
};

const card = (page, name) => page.getByRole("option").filter({ hasText: name });
const inspector = (page) => page.getByRole("complementary", { name: "Inspector" });
const inspects = (page, name) => inspector(page).getByRole("heading", { name, exact: true }).waitFor();
const says = (page, text) => page.getByRole("main").getByText(text).first().waitFor();
const openTab = (page, name) => page.getByRole("navigation", { name: "Views" }).getByTitle(name).click();

async function addLabel(page, label) {
  await page.getByLabel("Add a label").fill(label);
  await page.keyboard.press("Enter");
  await inspector(page).getByRole("link", { name: label, exact: true }).waitFor();
}

test("search, open an asset, follow an edge, add a label, and see a saved file appear", async (t) => {
  const { page, save, read } = await openProject(t, browser, GAME);
  await says(page, "4 assets");

  await page.getByRole("searchbox").pressSequentially("sword");
  await says(page, "1 result");
  await card(page, "sword.mat").click();
  await inspects(page, "sword.mat");

  await inspector(page).getByRole("link", { name: "steel.png" }).click();
  await inspects(page, "steel.png");
  await addLabel(page, "metal");
  assert.match(read("Assets/Hero/steel.png.gmeta"), /metal/);

  save("Assets/Hero/sword_glow.png", png(8));
  await card(page, "sword_glow.png").locator("img").waitFor();
});

test("markup in a file name, a folder name or a label shows as text in every view", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const { page } = await openProject(t, browser, {
    ...GAME,
    [`Assets/${markup}/${markup}.mat`]: JSON.stringify({ albedo: guid(1), lost: { guid: guid(9) } }),
    [`Assets/${markup}/copy.mat`]: JSON.stringify({ albedo: guid(1), lost: { guid: guid(9) } }),
  });
  page.on("dialog", () => assert.fail("a script ran"));

  await card(page, `${markup}.mat`).click();
  await inspects(page, `${markup}.mat`);
  await addLabel(page, markup);
  await page.getByRole("treeitem", { name: markup }).waitFor();
  for (const tab of ["Graph", "Sizes", "Problems", "Unused", "Duplicates"]) {
    await openTab(page, tab);
    await page.getByRole("main").getByText(markup).or(page.getByRole("main").getByTitle(markup)).first().waitFor();
    assert.equal(await page.locator("img[onerror]").count(), 0);
  }
});

test("a setting shows where it came from, refuses a bad value, and can be taken out again", async (t) => {
  const { page, read } = await openProject(t, browser, GAME);
  await card(page, "steel.png").click();
  const setting = page.locator(".setting", { hasText: "maxSize" });
  await setting.getByText("default").waitFor();

  await setting.getByRole("spinbutton").fill("-3");
  await page.keyboard.press("Tab");
  await page.getByRole("alert").getByText("maxSize").waitFor();

  await setting.getByRole("spinbutton").fill("8");
  await page.keyboard.press("Tab");
  await setting.getByText("sidecar").waitFor();
  assert.match(read("Assets/Hero/steel.png.gmeta"), /maxSize: 8/);

  await setting.getByRole("button").click();
  await setting.getByText("default").waitFor();
  assert.doesNotMatch(read("Assets/Hero/steel.png.gmeta"), /maxSize/);
});

test("a crowd of users is folded in the graph, and only a screenful of the grid has elements", async (t) => {
  const crowd = Array.from({ length: 1500 }, (_, n) => [
    `Assets/Crowd/m${1000 + n}.mat`,
    JSON.stringify({ n, albedo: guid(1) }),
  ]);
  const { page } = await openProject(t, browser, { ...GAME, ...Object.fromEntries(crowd) });
  await says(page, "1,504 assets");
  await page.getByRole("listbox").press("End");
  await inspects(page, "level.scene");
  assert.ok((await page.getByRole("listbox").getByRole("option").count()) < 100);

  await card(page, "steel.png").dblclick();
  await page.getByRole("button", { name: "1,492 more materials" }).click();
  await page.getByRole("button", { name: "1,480 more materials" }).waitFor();
  await page.getByRole("main").getByRole("link", { name: "m1012.mat" }).click();
  await inspects(page, "m1012.mat");
  await page.goBack();
  await inspects(page, "steel.png");
});

test("a double click opens the card that it began on, although the inspector moves the cards", async (t) => {
  const files = Array.from({ length: 30 }, (_, n) => [`Assets/f${10 + n}.txt`, String(n)]);
  const { page } = await openProject(t, browser, Object.fromEntries(files));
  await card(page, "f25.txt").dblclick();
  await page.getByRole("group", { name: "Dependency graph" }).getByText("f25.txt").waitFor();
});

test("the keyboard alone finds an asset and opens its graph", async (t) => {
  const { page } = await openProject(t, browser, GAME);
  await says(page, "4 assets");
  await page.keyboard.type("/type:material");
  await says(page, "1 result");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await inspects(page, "sword.mat");
  await page.keyboard.press("Enter");
  await page.getByRole("group", { name: "Dependency graph" }).getByText("level.scene").waitFor();
  await page.keyboard.press("Escape");
  await inspector(page).waitFor({ state: "hidden" });
});

test("a shared link carries the view but not the token", async (t) => {
  const { page, service } = await openProject(t, browser, GAME);
  await page.getByRole("treeitem", { name: "Old" }).click();
  await card(page, "rust.png").click();
  await inspects(page, "rust.png");
  assert.ok(!page.url().includes(service.token));

  const colleague = await browser.newPage();
  t.after(() => colleague.close());
  await colleague.goto(page.url());
  await colleague.getByLabel("Token").fill(service.token);
  await colleague.keyboard.press("Enter");
  await inspects(colleague, "rust.png");
  await says(colleague, "1 asset");
});

test("a damaged sidecar and a broken Assets.toml show at once, though no asset changed", async (t) => {
  const { page, save } = await openProject(t, browser, GAME);
  await openTab(page, "Problems");
  await says(page, "No problems");

  save("Assets/Hero/sword.mat.gmeta", "<<<<<<< HEAD\n");
  await says(page, "merge conflict");
  save("Assets.toml", "roots =\n");
  const banner = page.getByRole("alert").filter({ hasText: "Assets.toml: line 1" });
  await banner.waitFor();
  save("Assets.toml", GAME["Assets.toml"]);
  await banner.waitFor({ state: "hidden" });
});

test("empty lists, a bad query and a stopped service each say what is the matter", async (t) => {
  const { page, service, root, save } = await openProject(t, browser, {});
  await says(page, "No assets yet");
  await page.getByRole("searchbox").fill("type:nonsense");
  await says(page, "is not a type");
  await openTab(page, "Problems");
  await says(page, "No problems");
  await openTab(page, "Unused");
  await says(page, "names no roots");
  await openTab(page, "Duplicates");
  await says(page, "No duplicates");

  await service.stop();
  await page.getByText("Disconnected").waitFor();
  save("Assets/a.txt", "twin");
  save("Assets/b.txt", "twin");
  const again = await serve(root, { port: new URL(service.url).port, token: service.token });
  await says(page, "2 copies").finally(again.stop);
});
