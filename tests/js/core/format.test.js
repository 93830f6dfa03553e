import assert from "node:assert/strict";
import { test } from "node:test";

import { cellText, numberText, same, typedNumber, typedNumbers } from "../../../static/js/core/format.js";

const PERCENT = { "x-scale": "percent" };

test("a percentage is shown and typed as one, without the noise of binary fractions", () => {
  assert.equal(numberText(0.07, PERCENT), "7%");
  assert.deepEqual(["7", "7%", " 7 % ", "12,5"].map((text) => typedNumber(text, PERCENT)), [0.07, 0.07, 0.07, 0.125]);
});

test("a comma in one number marks thousands or decimals, and full-width forms are read", () => {
  const readings = { "2,048": 2048, "0,5": 0.5, "0,125": 0.125, "８": 8, "０。５": 0.5, "": NaN, lots: NaN, "1e999": NaN };
  for (const [text, number] of Object.entries(readings)) assert.equal(typedNumber(text, {}), number, text);
});

test("a comma in a list separates values unless it marks the thousands of an allowed number", () => {
  const readings = {
    "1,024, 2,048": [1024, 2048],
    "1,024,2,048": [1024, 2048],
    "16,384": [16384],
    "128,256": [128, 256],
    "２，０４８、８": [2048, 8],
  };
  for (const [text, numbers] of Object.entries(readings)) {
    assert.deepEqual(typedNumbers(text, { maximum: 50000 }), numbers, text);
  }
});

test("values are the same whatever the order of their keys, but not of their items", () => {
  assert.ok(same([{ A: 0.8, C: 0.2 }], [{ C: 0.2, A: 0.8 }]));
  assert.ok(!same([1, 2], [2, 1]));
});

test("points have a sign unless they round to zero", () => {
  const cells = [0.123, -0.123, -0.0001, null].map((value) => cellText(value, { format: "points", labels: {} }));
  assert.deepEqual(cells, ["+12.3", "−12.3", "0.0", "–"]);
});
