import assert from "node:assert/strict";
import { test } from "node:test";

import { Refusal, apiWithRetry } from "../../../static/js/core/api.js";

/** Lets `fetch` give these answers in turn, and gives the pauses, which take no time. */
function answering({ mock }, ...answers) {
  const pauses = [];
  mock.method(globalThis, "fetch", async () => answers.shift()());
  mock.method(globalThis, "setTimeout", (wake, milliseconds) => pauses.push(milliseconds) && setImmediate(wake));
  return pauses;
}

const done = () => Response.json({ status: "done" });

test("a full queue is explained, and Retry-After is counted down and obeyed", async (context) => {
  const full = () => Response.json({ detail: "The queue is full." }, { status: 429, headers: { "Retry-After": "3" } });
  const [pauses, told] = [answering(context, full, done), []];
  assert.deepEqual(await apiWithRetry("runs", { onWait: (sentence) => told.push(sentence) }), { status: "done" });
  assert.deepEqual(told, [3, 2, 1].map((seconds) => `The server is busy. Trying again in ${seconds} s.`));
  const waited = pauses.reduce((sum, pause) => sum + pause);
  assert.ok(waited >= 3000 && waited <= 3500, String(waited));
});

test("a lost connection and a proxy's error page are waited out, a little longer each time", async (context) => {
  const told = [];
  answering(context, () => Promise.reject(new TypeError()), () => new Response("<html>", { status: 502 }), done);
  await apiWithRetry("runs", { onWait: (sentence) => told.push(sentence) });
  assert.deepEqual(told, [1, 2, 1].map((seconds) => `The server cannot be reached. Trying again in ${seconds} s.`));
});

test("refused settings are not sent again, and are explained in the page's words", async (context) => {
  const problem = { status: 422, detail: "repeats must be", errors: [{ setting: "repeats", explanation: "Too many." }] };
  answering(context, () => Response.json(problem, { status: 422 }));
  await assert.rejects(apiWithRetry("runs", { onWait: assert.fail }), (error) => error instanceof Refusal && error.message === "Too many.");
});
