/** @file The views beside Assets: Graph, Sizes, Problems, Unused and Duplicates. */

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  GAME,
  UNITY,
  eventually,
  graph,
  guid,
  inSight,
  inspector,
  inspects,
  launch,
  listed,
  main,
  many,
  openProject,
  openTab,
  png,
  says,
  tab,
  unityMeta,
} from "./support.js";

const browser = await launch();

const needing = (guids) => ({
  "Assets/lost.mat": "{}",
  "Assets/lost.mat.gmeta": `guid: ${guid(8)}\ndependencies: [${guids.join(", ")}]\n`,
});

test("Problems gives the verdict of check, which asks git what was deleted", async (t) => {
  const prepare = ({ git }) => {
    git("init");
    git("add", ".");
    git("commit", "-m", "Add the game");
    git("rm", "Assets/Door.cs", "Assets/Door.cs.meta");
    git("commit", "-m", "Delete a script");
  };
  const { page } = await openProject(t, browser, UNITY, { prepare, hash: "view=graph&asset=Assets/Main.unity" });
  await tab(page, "Problems").locator(".badge.error", { hasText: "1" }).waitFor();
  await graph(page).getByText("Missing").waitFor();
  await inspector(page).locator(".problem.error", { hasText: "It was Assets/Door.cs" }).waitFor();
  await openTab(page, "Problems");
  await main(page).locator(".problem.error", { hasText: "It was Assets/Door.cs" }).waitFor();
  assert.equal(await main(page).locator(".problem").count(), 1);
});

test("Problems has the severities that the project gives check, and follows a repair", async (t) => {
  const files = { ...GAME, ...needing([guid(9)]) };
  const { page, save } = await openProject(t, browser, files, { hash: "view=problems" });
  await main(page)
    .locator(".problem.error", { hasText: guid(9) })
    .waitFor();
  save("Assets.toml", '[check]\nmissing-reference = "warning"\n');
  await main(page)
    .locator(".problem.warning", { hasText: guid(9) })
    .waitFor();
  save("Assets/lost.mat.gmeta", `guid: ${guid(8)}\n`);
  await says(page, "No problems");
});

test("Problems keeps what a deletion broke, although check has no history to tell", async (t) => {
  const { page, remove } = await openProject(t, browser, GAME, { hash: "view=problems" });
  await says(page, "No problems");
  const checked = page.waitForResponse(/findings/);
  remove("Assets/Hero/steel.png");
  remove("Assets/Hero/steel.png.gmeta");
  await checked;
  await page.getByText("Checking…").waitFor({ state: "hidden" });
  await says(page, "It was Assets/Hero/steel.png");
});

test("Unused follows a change that has no event, and counts what it sets apart", async (t) => {
  const files = { ...UNITY, "Assets/Spare.cs": "class Spare {}\n", "Assets/Spare.cs.meta": unityMeta(4) };
  const { page, save } = await openProject(t, browser, files, { hash: "view=unused" });
  await eventually(() => listed(page), ["moss.png"]);
  save("Assets/moss.png.meta", unityMeta(3, "TextureImporter:\n  assetBundleName: nature\n"));
  await says(page, "Nothing is plainly unused");
  await says(page, "Every file that can hold a reference was read");
  await main(page).getByRole("link", { name: "Script 1" }).click();
  await eventually(() => listed(page), ["Spare.cs"]);
});

test("every duplicate, broken reference and asset that is set apart can be reached", async (t) => {
  const lost = Array.from({ length: 7 }, (_, n) => guid(100 + n));
  const files = {
    ...GAME,
    ...many(15, (n) => [`Assets/Copies/c${n}.txt`, "same"]),
    ...many(241, (n) => [`Assets/Code/s${n}.lua`, `return ${n}`]),
    ...needing(lost),
  };
  const { page } = await openProject(t, browser, files, { hash: "view=graph&asset=Assets/lost.mat" });
  await graph(page).getByRole("button", { name: "3 more not found" }).click();
  await eventually(() => graph(page).locator(".node.missing").count(), 7);
  await inspector(page).locator(".problems .problem").first().waitFor();
  await inspector(page).locator(".uses").getByRole("button", { name: "Show 2 more" }).click();
  await eventually(() => inspector(page).locator(".broken").count(), 7);

  await openTab(page, "Duplicates");
  await main(page).getByRole("button", { name: "Show 3 more" }).click();
  await main(page).getByRole("link", { name: "c14.txt" }).click();
  await eventually(() => main(page).locator("[aria-current] b").allTextContents(), ["c14.txt"]);
  await main(page).getByRole("link", { name: "c14.txt" }).getByText("Unused").waitFor();

  await openTab(page, "Unused");
  await main(page).getByRole("link", { name: "Script 241" }).click();
  await page.getByRole("listbox").press("End");
  await inspects(page, "s240.lua");
});

test("a crowd of users is folded in the graph, and each of them can be reached", async (t) => {
  const crowd = many(1030, (n) => [`Assets/Crowd/m${1000 + n}.mat`, JSON.stringify({ n, albedo: guid(1) })]);
  const { page } = await openProject(
    t,
    browser,
    { ...GAME, ...crowd },
    { hash: "view=graph&asset=Assets/Hero/steel.png" },
  );
  await graph(page).getByRole("button", { name: "1,022 more materials" }).waitFor();
  for (const [host, rows] of [
    [graph(page), ".node.left a"],
    [inspector(page).locator(".used-by"), ".asset-link"],
  ]) {
    const more = host.locator(".fold button, .more");
    for (let shown = 0; shown < 1031;) {
      shown = await host.locator(rows).count();
      if (shown < 1031) await more.dispatchEvent("click");
      if (shown < 1031) await host.locator(rows).nth(shown).waitFor();
    }
    await host.locator('a[title="Assets/Crowd/m2029.mat"]').waitFor();
  }
  await inspector(page).getByText("List all").click();
  await says(page, "1,031 results");
});

test("the graph outlasts the inspector, follows a level that opens, and obeys its keys", async (t) => {
  const chain = many(6, (n) => [`Assets/n${n}.json`, JSON.stringify({ next: `Assets/n${n + 1}.json` })]);
  const files = {
    ...chain,
    "Assets/Orc/skin.json": '["Assets/n0.json"]',
    "Assets/Elf/skin.json": '["Assets/n0.json"]',
  };
  const { page } = await openProject(t, browser, files, { hash: "view=graph&asset=Assets/n0.json" });
  await graph(page).getByText("Orc/").waitFor();
  await graph(page).getByText("Elf/").waitFor();
  await page.getByLabel("Close the inspector").click();
  await inspector(page).waitFor({ state: "hidden" });
  await inSight(graph(page).getByRole("link", { name: "n0.json" }));

  for (const n of [2, 3, 4]) {
    await page.getByLabel(`Show 1 more beyond n${n}.json`).click();
    await inSight(graph(page).getByRole("link", { name: `n${n + 1}.json` }));
  }
  const zoom = () => page.locator(".world").evaluate((world) => new DOMMatrix(world.style.transform).a);
  const before = await zoom();
  await page.getByLabel("Switch between light and dark").focus();
  await page.keyboard.press("+");
  assert.ok((await zoom()) > before);
  await page.reload();
  await graph(page).getByText("Orc/").waitFor();
});

test("every caption in the treemap can be read, in both themes", async (t) => {
  const extensions = ["obj", "mat", "wav", "wgsl", "ttf", "tmx", "scene", "prefab", "lua", "json", "bin"];
  const files = {
    ...many(11, (n) => [`Assets/Big/f.${extensions[n]}`, " ".repeat(40_000)]),
    ...many(100, (n) => [`Assets/Big/t${n}.txt`, String(n).repeat(120)]),
    "Assets/Big/f.png": Buffer.concat([png(4), Buffer.alloc(40_000)]),
  };
  const { page } = await openProject(t, browser, files, { hash: "view=sizes" });
  await says(page, "smaller files");
  /** The lowest contrast ratio, as WCAG defines it. */
  const leastContrast = (captions) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = (...layers) => {
      for (const [colour, opacity] of layers) {
        Object.assign(canvas, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
      }
      const linear = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
      return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05;
    };
    const ratios = captions.map((caption) => {
      const [text, tile, body] = [caption, caption.parentNode, document.body].map((each) => getComputedStyle(each));
      const behind = [
        [body.backgroundColor, 1],
        [tile.backgroundColor, tile.opacity],
      ];
      const [a, b] = [luminance(...behind), luminance(...behind, [text.color, text.opacity * tile.opacity])];
      return Math.max(a / b, b / a);
    });
    return Math.min(...ratios);
  };
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    await eventually(async () => {
      const least = await page.locator(".treemap a > :is(b, small)").evaluateAll(leastContrast);
      return least >= 4.5 && least < Infinity;
    }, true);
  }
});
