import assert from "node:assert/strict";
import { test } from "node:test";

import { events, waitText } from "../../../static/js/core/runs.js";

test("events are read whole wherever the network cuts them, even inside a character", async () => {
  const bytes = new TextEncoder().encode("event: progress\ndata: 准确率\n\nevent: end\ndata: {}\n\nevent: cut");
  const body = ReadableStream.from([...bytes].map((byte) => Uint8Array.of(byte)));
  assert.deepEqual(await Array.fromAsync(events(new Response(body), assert.fail)), [
    { event: "progress", data: "准确率" },
    { event: "end", data: "{}" },
  ]);
});

test("a wait is for the first whole picture until there is one, and never counts below a second", () => {
  const run = (done) => ({ expected_seconds: 9, params: { repeats: 3 }, progress: { done, total: 12 } });
  assert.equal(waitText(run(3), 2), "A whole picture in about 7 s.");
  assert.equal(waitText(run(4), 20), "Done in about 1 s.");
});
