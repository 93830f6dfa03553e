import assert from "node:assert/strict";
import { test } from "node:test";

import { exerciseName } from "../../../static/js/teaching/lesson/progress.js";

test("each exercise has a name of its own, which it keeps when other steps come before it", () => {
  const steps = ["attack", "loss", "attack"].map((kind) => ({ exercise: { kind } }));
  const later = [{}, { exercise: { kind: "cleaner" } }, ...steps];
  const names = steps.map((_step, index) => exerciseName(steps, index));
  assert.equal(new Set(names).size, 3);
  assert.deepEqual(steps.map((_step, index) => exerciseName(later, index + 2)), names);
});
