/** @file The page's pure functions. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { combined } from "../../src/http/page/lib/findings.js";
import { bytes, distinctFolder } from "../../src/http/page/lib/format.js";
import { filter, hasTerm, toggled } from "../../src/http/page/lib/query.js";
import { squarify } from "../../src/http/page/lib/squarify.js";

const near = (a, b) => Math.abs(a - b) < 1e-6;

test("treemap tiles keep their share, stay inside, and never overlap", () => {
  const sizes = Array.from({ length: 200 }, (_, n) => Math.round(1e6 / (n + 1) ** 1.5));
  const total = sizes.reduce((a, b) => a + b);
  const boxes = squarify(sizes, { x: 10, y: 20, width: 800, height: 300 });
  const overlap = (a, b, start, length) =>
    Math.min(a[start] + a[length], b[start] + b[length]) - Math.max(a[start], b[start]) > 1e-6;

  for (const [at, box] of boxes.entries()) {
    assert.ok(near((box.width * box.height) / (800 * 300), sizes[at] / total));
    assert.ok(box.x >= 10 && box.y >= 20 && box.x + box.width < 810.001 && box.y + box.height < 320.001);
    assert.ok(
      !boxes.slice(0, at).some((other) => overlap(box, other, "x", "width") && overlap(box, other, "y", "height")),
    );
  }
});

test("a filter comes and goes without disturbing the rest of the search", () => {
  const label = filter("label", "main menu");
  assert.equal(toggled('"old  axe"', label), '"old  axe" label:"main menu"');
  assert.equal(toggled('"old  axe" label:"main menu"', label), '"old  axe"');
  assert.equal(toggled("type:model axe", "type:audio"), "axe type:audio");
});

test("a filter keeps alternatives and quotes whole", () => {
  const cases = [
    ["type:texture OR type:model", "type:audio", "type:audio"],
    ["type:texture OR type:model axe", "type:texture", "type:model axe"],
    ["a OR t:Model OR b", "type:model", "a OR b"],
    ["sword OR type:model", "type:audio", "sword OR type:model type:audio"],
    ["type:texture OR", "type:model", "type:texture OR type:model"],
    ["is:unused is:new", "is:failed", "is:unused is:failed"],
    ['"old axe', "label:hero", '"old axe" label:hero'],
    ['27" tv', "label:hero", '27" tv label:hero'],
    ['label:"27"" tv" axe', filter("label", '27" tv'), "axe"],
  ];
  for (const [text, term, expected] of cases) assert.equal(toggled(text, term), expected);
  assert.ok(!hasTerm("-type:model", "type:model"));
});

test("sizes are written as the command line writes them", () => {
  assert.deepEqual([0, 1023, 1024, 150 * 2 ** 20].map(bytes), ["0 B", "1023 B", "1.0 KiB", "150.0 MiB"]);
});

test("namesakes are told apart by as little of their folders as it takes", () => {
  const paths = ["A/Orc/Skins/x.png", "A/Elf/Skins/x.png", "A/Props/x.png", "x.png"];
  assert.deepEqual(
    paths.map((path) => distinctFolder(path, paths)),
    ["Orc/Skins", "Elf/Skins", "Props", "/"],
  );
});

test("check has the last word on a problem, and the catalog on what has changed since", () => {
  const problem = (path, code, severity = "warning") => ({ path, code, severity, target: "t" });
  const [fixed, turnedOff] = [problem("fixed", "missing-reference"), problem("off", "wrong-case")];
  const [external, broken] = [problem("a", "external-reference"), problem("a", "missing-reference", "error")];
  const [failed, audited] = [problem("b", "import-failed", "error"), problem("c", "missing-object", "error")];
  const later = problem("d", "orphan-sidecar");
  const checked = { standing: [fixed, turnedOff, external, failed], found: [audited, fixed, broken] };
  assert.deepEqual(combined([later, turnedOff, external, failed], checked), [broken, failed, audited, later]);
});
