/** @file The page's pure functions. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { bytes } from "../../src/http/page/lib/format.js";
import { filter, toggled } from "../../src/http/page/lib/query.js";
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

test("sizes take the unit that the search syntax means", () => {
  assert.deepEqual([0, 1023, 1024, 150 * 2 ** 20].map(bytes), ["0 B", "1023 B", "1.0 KB", "150 MB"]);
});
