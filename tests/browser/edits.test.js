/** @file Rename, move, replace and delete: each shows what it would do, and then does just that. */

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  GAME,
  UNITY,
  addLabel,
  card,
  eventually,
  guid,
  inspector,
  inspects,
  launch,
  listed,
  many,
  png,
  openProject,
  says,
} from "./support.js";

const browser = await launch();

const STEEL = { hash: "asset=Assets/Hero/steel.png" };
const dialog = (page) => page.getByRole("dialog");
const previews = (page, text) => dialog(page).getByRole("status").getByText(text).first().waitFor();
const begin = (page, name) => inspector(page).getByRole("button", { name, exact: true }).click();

async function confirm(page, name) {
  await dialog(page).getByRole("button", { name, exact: true }).click();
  await dialog(page).waitFor({ state: "detached" });
}

test("a rename shows the paths that it rewrites, and refuses a name that is taken", async (t) => {
  const files = { ...GAME, "Assets/Hero/skin.json": '{"image": "steel.png"}\n' };
  const { page, read, has } = await openProject(t, browser, files, STEEL);
  await inspects(page, "steel.png");
  await page.keyboard.press("F2");
  await page.keyboard.type("iron");
  await previews(page, "Assets/Hero/steel.png → Assets/Hero/iron.png");
  await previews(page, '+{"image": "iron.png"}');
  assert.ok(has("Assets/Hero/steel.png"));

  await page.getByLabel("New name").fill("sword.mat");
  await previews(page, "exists");
  assert.ok(await dialog(page).getByRole("button", { name: "Rename" }).isDisabled());
  assert.ok(await dialog(page).locator(".force").isHidden());
  await page.getByLabel("New name").fill("iron.png");
  await confirm(page, "Rename");
  await inspects(page, "iron.png");
  assert.match(read("Assets/Hero/skin.json"), /iron.png/);
  assert.ok(read("Assets/Hero/iron.png.gmeta").includes(guid(1)));
});

test("several assets move together, and the view follows a folder that is renamed", async (t) => {
  const { page, has } = await openProject(t, browser, GAME);
  await card(page, "steel.png").click();
  await card(page, "rust.png").click({ modifiers: ["ControlOrMeta"] });
  await inspects(page, "2 assets selected");
  await begin(page, "Move");
  await page.getByLabel("To the folder").fill("Assets/Art");
  await previews(page, "Assets/Old/rust.png → Assets/Art/rust.png");
  await confirm(page, "Move");

  await page.getByRole("treeitem", { name: "Art" }).click();
  await page.getByLabel("Rename this folder").click();
  await page.getByLabel("New name").fill("Images");
  await confirm(page, "Rename");
  await page.getByRole("navigation", { name: "Folder" }).getByText("Images").waitFor();
  await eventually(() => listed(page), ["rust.png", "steel.png"]);
  assert.ok(has("Assets/Images/steel.png.gmeta"));
});

test("a used asset is deleted only when forced, or once it has been replaced", async (t) => {
  const { page, read, has } = await openProject(t, browser, GAME, STEEL);
  await begin(page, "Delete");
  await previews(page, "is used by Assets/Hero/sword.mat");
  assert.ok(await dialog(page).getByRole("button", { name: "Delete" }).isDisabled());
  await page.getByLabel("Delete anyway").check();
  await previews(page, "which is removed");
  await confirm(page, "Cancel");

  await begin(page, "Replace");
  await dialog(page).getByRole("radio", { name: "rust.png" }).check();
  await previews(page, `-{"albedo":"${guid(1)}"}`);
  await confirm(page, "Replace");
  assert.ok(!read("Assets/Hero/sword.mat").includes(guid(1)));

  await begin(page, "Delete");
  await confirm(page, "Delete");
  await says(page, "3 assets");
  await inspector(page).waitFor({ state: "hidden" });
  assert.ok(!has("Assets/Hero/steel.png"));
});

test("a refusal lists every file that is in the way", async (t) => {
  const users = many(60, (n) => [`Assets/Users/m${n}.mat`, JSON.stringify({ n, albedo: guid(1) })]);
  const { page } = await openProject(t, browser, { ...GAME, ...users }, STEEL);
  await begin(page, "Delete");
  await dialog(page).getByText("List all 61").click();
  await dialog(page).getByRole("button", { name: "Show 11 more" }).click();
  await eventually(() => dialog(page).getByRole("listitem").count(), 61);
});

test("a Godot project with --write has its paths rewritten, and is offered no labels", async (t) => {
  const files = {
    "project.godot": "config_version=5\n",
    "main.tscn":
      '[gd_scene format=3]\n\n[ext_resource type="Texture2D" path="res://moss.png" id="1"]\n\n[node name="Rock" type="Sprite2D"]\ntexture = ExtResource("1")\n',
    "moss.png": png(8),
  };
  const { page, read } = await openProject(t, browser, files, { hash: "asset=moss.png", flags: ["--write"] });
  await inspector(page).getByText("Rock.texture").waitFor();
  assert.equal(await page.getByLabel("Add a label").count(), 0);
  await begin(page, "Rename");
  await page.getByLabel("New name").fill("fern.png");
  await previews(page, 'path="res://fern.png"');
  await confirm(page, "Rename");
  await inspects(page, "fern.png");
  assert.match(read("main.tscn"), /fern.png/);
});

test("nothing is deleted that the preview did not show", async (t) => {
  const { page, save, has } = await openProject(t, browser, GAME, { hash: "folder=Assets/Old" });
  await page.getByLabel("Delete this folder").click();
  await previews(page, "Assets/Old/rust.png");
  save("Assets/Old/new.txt", "just saved");
  await dialog(page).getByRole("button", { name: "Delete" }).click();
  await previews(page, "The project has changed meanwhile");
  await previews(page, "Assets/Old/new.txt");
  assert.ok(has("Assets/Old/rust.png"));
});

test("a Unity project offers edits only with --write", async (t) => {
  const hash = "asset=Assets/moss.png";
  const { page: reader } = await openProject(t, browser, UNITY, { hash });
  await inspects(reader, "moss.png");
  assert.equal(await inspector(reader).locator(".edits, input").count(), 0);

  const { page, read } = await openProject(t, browser, UNITY, { hash, flags: ["--write"] });
  await addLabel(page, "green");
  await begin(page, "Rename");
  await page.getByLabel("New name").fill("fern.png");
  await confirm(page, "Rename");
  assert.match(read("Assets/fern.png.meta"), /green/);
});
