/** @file Users' stories, in headless Chromium against the real binary. Each step waits for what it expects to see. */

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  GAME,
  addLabel,
  alerts,
  card,
  eventually,
  guid,
  holdBack,
  inspector,
  inspects,
  inSight,
  launch,
  listed,
  main,
  many,
  openProject,
  openTab,
  png,
  says,
} from "./support.js";

const browser = await launch();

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
    [`Assets/${markup}/${markup}.mat`]: JSON.stringify({ albedo: guid(1) }),
    [`Assets/${markup}/copy.mat`]: JSON.stringify({ albedo: guid(1) }),
    [`Assets/${markup}/broken.mtl`]: "newmtl a\nmap_Kd gone.png\n",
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

test("a damaged sidecar and a broken Assets.toml show at once, though no asset changed", async (t) => {
  const { page, save } = await openProject(t, browser, GAME);
  await openTab(page, "Problems");
  await says(page, "No problems");

  save("Assets/Hero/sword.mat.gmeta", "<<<<<<< HEAD\n");
  await says(page, "merge conflict");
  save("Assets.toml", "roots =\n");
  await alerts(page, "Assets.toml: line 1");
  save("Assets.toml", GAME["Assets.toml"]);
  await page.getByRole("alert").waitFor({ state: "hidden" });
});

test("empty lists, a bad query and a stopped service each say what is the matter", async (t) => {
  const { page, service, restart, save } = await openProject(t, browser, {});
  await says(page, "No assets yet");
  await page.getByRole("searchbox").fill("type:nonsense");
  await says(page, "is not a type");
  assert.equal(await main(page).locator(".count").textContent(), "");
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
  await restart(service.token);
  await says(page, "2 copies");
});

test("reload, Back and a link all find a selection far down, and the arrows go on from it", async (t) => {
  const files = many(700, (n) => [`Assets/f${n}.txt`, String(n)]);
  const { page } = await openProject(t, browser, files, { hash: "asset=Assets/f610.txt" });
  await inSight(card(page, "f610.txt"));
  await page.getByRole("listbox").press("ArrowRight");
  await inspects(page, "f611.txt");

  await page.reload();
  await inSight(card(page, "f611.txt"));
  await page.getByRole("listbox").evaluate((list) => list.scrollTo(0, 0));
  await card(page, "f3.txt").click();
  await inspects(page, "f3.txt");
  await page.goBack();
  await inSight(card(page, "f611.txt"));
  assert.ok((await page.getByRole("listbox").getByRole("option").count()) < 100);

  await openTab(page, "Problems");
  await page.goBack();
  await page.getByRole("listbox").press("ArrowRight");
  await inspects(page, "f612.txt");
});

test("keys that are pressed before the results arrive act on the results", async (t) => {
  const { page } = await openProject(t, browser, GAME);
  await card(page, "sword.mat").click();
  await inspects(page, "sword.mat");
  const results = await holdBack(page, /assets\?q=/);
  await page.getByRole("searchbox").fill("png");
  await page.keyboard.press("Enter");
  await page.keyboard.press("ArrowDown");
  await results.asked;
  results.release();
  await inspects(page, "rust.png");
  assert.deepEqual(await listed(page), ["rust.png", "steel.png"]);
});

test("numbers in names count as numbers, and a search can be sorted", async (t) => {
  const files = { "Assets/b/frame10.txt": "a", "Assets/b/frame2.txt": "aa", "Assets/a/my frame.txt": "aaa" };
  const { page } = await openProject(t, browser, { ...files, "Assets/b10/x.md": "1", "Assets/b9/y.md": "2" });
  await eventually(() => listed(page), ["my frame.txt", "frame2.txt", "frame10.txt", "y.md", "x.md"]);
  await eventually(
    () =>
      page
        .locator(".tree .name")
        .allTextContents()
        .then((names) => names.slice(2)),
    ["a", "b", "b9", "b10"],
  );

  await page.getByRole("searchbox").fill("frame");
  await eventually(() => listed(page), ["frame2.txt", "frame10.txt", "my frame.txt"]);
  await page.getByLabel("Order").selectOption("By size");
  await eventually(() => listed(page), ["my frame.txt", "frame2.txt", "frame10.txt"]);

  await page.getByRole("searchbox").fill("");
  await page.getByRole("treeitem", { name: "Assets" }).first().press("End");
  await eventually(() => listed(page), ["x.md"]);
  await page.keyboard.press("Home");
  await says(page, "5 assets");
});

test("filters count the folder, and write a query that means what they say", async (t) => {
  const { page } = await openProject(t, browser, GAME);
  const chip = (term) => page.getByTitle(term, { exact: true });
  await page.getByRole("searchbox").fill("type:texture OR type:material");
  await says(page, "3 results");
  await chip("type:texture").click();
  await says(page, "1 result");
  assert.equal(await page.getByRole("searchbox").inputValue(), "type:material");

  await card(page, "sword.mat").click();
  await addLabel(page, '27" tv');
  await page.getByRole("searchbox").fill("");
  await says(page, "4 assets");
  await chip('label:"27"" tv"').click();
  await eventually(() => listed(page), ["sword.mat"]);

  await page.getByRole("treeitem", { name: "Old" }).click();
  await eventually(() => page.locator(".filters .chip:has(small)").allTextContents(), ["Texture1", '27" tv0']);
});

test("a filter that names nothing is pointed out, with results or without", async (t) => {
  const { page } = await openProject(t, browser, {
    ...GAME,
    "Assets/a.txt": "",
    "Assets/a.txt.gmeta": `guid: ${guid(7)}\nlabels: [metal]\n`,
  });
  const warning = main(page).locator(".banner");
  for (const [query, count] of [
    ["label:metl", "0 results"],
    ["label:metl OR sword", "1 result"],
  ]) {
    await page.getByRole("searchbox").fill(query);
    await says(page, count);
    await inSight(warning.filter({ hasText: "did you mean label:metal?" }));
    await page.getByRole("searchbox").fill("");
    await warning.waitFor({ state: "hidden" });
  }
});

test("nothing waits on the first pass, so the list fills as soon as it ends", async (t) => {
  const { page: first, service, newTab, save } = await openProject(t, browser, GAME);
  await says(first, "4 assets");
  await first.close();
  const page = await newTab();
  let isIndexing = true;
  const asked = [];
  await page.route(
    /api\/v1\/(assets|folders)/,
    (route) => (isIndexing && asked.push(route.request().url()), route.fallback()),
  );
  await page.route(/api\/v1\/project/, (route) => {
    const empty = { name: "game", kind: "native", indexed: false, seq: 0, types: [], labels: [], problems: [] };
    return isIndexing ? route.fulfill({ json: empty }) : route.fallback();
  });
  await page.goto(service.link);
  await page.getByText("Reading the project for the first time").waitFor();
  await page.getByText("Live").waitFor();
  // Each would wait for the pass, and the page would then rest in proportion.
  assert.deepEqual(asked, []);

  isIndexing = false;
  save("Assets/new.txt", "new");
  await inSight(card(page, "new.txt"));
});

for (const width of [950, 375]) {
  test(`every control can be reached in a window ${width} pixels wide`, async (t) => {
    const { page } = await openProject(t, browser, GAME, { viewport: { width, height: 700 } });
    await card(page, "steel.png").click();
    await inspects(page, "steel.png");
    const covered = () =>
      page.locator(":is(.top-bar, .toolbar) :is(a, button, input, select), .inspector > button").evaluateAll((all) =>
        all.flatMap((control) => {
          const { x, y, width: across, height } = control.getBoundingClientRect();
          const isOnTop = control.contains(document.elementFromPoint(x + across / 2, y + height / 2));
          return isOnTop || !control.checkVisibility() ? [] : [control.ariaLabel ?? control.textContent];
        }),
      );
    await inSight(page.getByLabel("Copy a link"));
    await inSight(card(page, "steel.png"));
    for (const view of ["Graph", "Sizes", "Problems", "Unused", "Duplicates", "Assets"]) {
      await openTab(page, view);
      await eventually(covered, []);
    }
    if (width < 900) await page.getByRole("button", { name: "Folders and filters" }).click();
    await page.getByRole("treeitem", { name: "Old" }).click();
    await says(page, "1 asset");
  });
}
