import assert from "node:assert/strict";
import { test } from "node:test";

import { readReport } from "../../../../static/js/components/exercise/report.js";

test("what is no report is refused", () => {
  for (const forged of [undefined, {}, "", "null", "{}", `{"ok": true, "x": "${"x".repeat(1e6)}"}`]) assert.equal(readReport(forged), null);
});

test("a forged report is cut down to short texts and finite numbers", () => {
  const image = { pixels: ['" onload="x', 7, -1, 0.5, ...Array(500).fill(0)], caption: { toString: 1 }, marked: "yes" };
  const pictures = [{ images: Array(100).fill(image) }, { type: "curve", x: [1, "2", 3], y: [1, 2, null] }, null];
  const error = { message: "m".repeat(5000), line: "1", traceback: [] };
  const report = readReport(JSON.stringify({ ok: "true", error, warnings: Array(99).fill(3), pictures }));
  assert.deepEqual(report.error, { message: "m".repeat(1000), line: null, traceback: "" });
  assert.deepEqual(report.warnings, Array(10).fill(""));
  const [{ images }, { points }, nothing] = report.pictures;
  assert.equal(images.length, 24);
  assert.deepEqual(images[0], { pixels: [0, 1, 0, 0.5, ...Array(60).fill(0)], caption: "", marked: false });
  assert.deepEqual([points, nothing.images], [[[1, 1]], []]);
});
