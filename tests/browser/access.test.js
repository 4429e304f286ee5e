/** @file Tokens, links, and a service that stops and starts. */

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  GAME,
  HOST_NAME,
  addLabel,
  alerts,
  card,
  holdBack,
  inspects,
  launch,
  openProject,
  png,
  says,
} from "./support.js";

const browser = await launch();

test("a shared link carries the view but not the token, and keeps the view however one signs in", async (t) => {
  const { page, service, newTab } = await openProject(t, browser, GAME);
  await page.getByRole("treeitem", { name: "Old" }).click();
  await card(page, "rust.png").click();
  await inspects(page, "rust.png");
  assert.ok(!page.url().includes(service.token));

  const pasteToken = async (colleague) => {
    await colleague.getByLabel("Token").fill("not the token");
    await colleague.keyboard.press("Enter");
    await alerts(colleague, "not this service's");
    await colleague.getByLabel("Token").fill(service.token);
    await colleague.keyboard.press("Enter");
  };
  const openLink = (colleague) => colleague.evaluate((link) => void location.assign(link), service.link);
  for (const signIn of [pasteToken, openLink]) {
    const colleague = await newTab({ alone: true });
    await colleague.goto(page.url());
    await colleague.getByText("This page needs a token").waitFor();
    await signIn(colleague);
    await inspects(colleague, "rust.png");
    await says(colleague, "1 asset");
  }
});

test("an old link breaks no tab, and after a restart the new link brings every tab back", async (t) => {
  const { page, service, newTab, restart } = await openProject(t, browser, GAME);
  await card(page, "rust.png").click();
  await inspects(page, "rust.png");

  await service.stop();
  await alerts(page, "Run assetdb serve again");
  const restarted = await restart();
  await page.getByText("The service has a new token").waitFor();
  await (await newTab()).goto(restarted.link);
  await inspects(page, "rust.png");

  const late = await newTab();
  await late.goto(service.link);
  await says(late, "4 assets");
  await addLabel(page, "still here");
});

test("thumbnails that a stopped service could not give arrive when it is back", async (t) => {
  const { page, service, restart, save } = await openProject(t, browser, GAME);
  await card(page, "rust.png").locator("img").waitFor();
  const thumbnails = await holdBack(page, /thumbnail/);
  save("Assets/new.png", png(8));
  await card(page, "new.png").waitFor();
  await thumbnails.asked;
  await service.stop();
  const failed = page.waitForEvent("requestfailed", (request) => request.url().includes("thumbnail"));
  thumbnails.release();
  await failed;

  await restart(service.token);
  await card(page, "new.png").locator("img").waitFor();
});

test("a link is copied on a host name without TLS", async (t) => {
  const { page, service } = await openProject(t, browser, GAME, { flags: ["--allow-host", HOST_NAME] });
  await says(page, "4 assets");
  await page.goto(`${service.link.replace("127.0.0.1", HOST_NAME)}&folder=Assets`);
  await page.getByLabel("Copy a link").click();
  await alerts(page, "Link copied");
  assert.equal(await page.evaluate(() => navigator.clipboard), undefined);

  const link = page.url();
  await page.getByRole("searchbox").press("ControlOrMeta+v");
  assert.equal(await page.getByRole("searchbox").inputValue(), link);
});
