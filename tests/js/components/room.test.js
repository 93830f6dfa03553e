import assert from "node:assert/strict";
import { test } from "node:test";

import { LEFT, RIGHT, createRoom, stacked } from "../../../static/js/components/charts/room.js";

test("labels that want one place share it in order, and the others stay put", () => {
  assert.deepEqual(stacked([50, 50, 200], [20, 20, 20], 0, 300), [30, 50, 190]);
});

test("a stack stays between its top and its bottom", () => {
  assert.deepEqual(stacked([0, 5, 295, 300], [20, 20, 20, 20], 0, 300), [0, 20, 260, 280]);
});

test("a label takes the first free side, and covers something only if it must", () => {
  const room = createRoom({ left: 0, top: 0, width: 200, height: 100 }, 10);
  const find = (options) => room.find({ width: 40, height: 12 }, [{ x: 100, y: 50, radius: 5 }], [RIGHT, LEFT], options)?.box;
  for (const isOnItsSide of [({ left }) => left > 105, ({ left }) => left + 40 < 95]) {
    assert.ok(isOnItsSide(find()));
    room.occupy(find());
  }
  assert.equal(find(), undefined);
  assert.ok(find({ must: true }));
});
