import assert from "node:assert/strict";
import { test } from "node:test";

import { numberProblem } from "../../../static/js/components/controls/validation.js";

test("a number out of range is refused in the units that its control shows", () => {
  const share = { type: "number", minimum: 0, maximum: 1, "x-scale": "percent" };
  assert.equal(numberProblem([1.4], share), "Enter a number from 0% to 100%.");
  assert.equal(numberProblem([0, 0.07, 1], share), null);
});

test("a whole number's control refuses fractions and what is no number", () => {
  const units = { type: "integer", minimum: 2, maximum: 256 };
  for (const number of [2.5, NaN]) assert.equal(numberProblem([8, number], units), "Enter a whole number from 2 to 256.");
});
