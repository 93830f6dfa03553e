import assert from "node:assert/strict";
import { test } from "node:test";

import { createSaving } from "../../../../static/js/components/exercise/saving.js";

function withStorage(context) {
  const kept = new Map();
  const localStorage = { getItem: (key) => kept.get(key), setItem: (key, text) => kept.set(key, text), removeItem: (key) => kept.delete(key) };
  globalThis.window = { localStorage };
  context.after(() => delete globalThis.window);
}

test("a page that Back returns to takes what another tab has typed since, and nothing older", (context) => {
  withStorage(context);
  const heard = context.mock.method(globalThis, "addEventListener");
  const [other, shown] = [createSaving({ starter: "start", key: "k" }), []];
  other.edited("older");
  createSaving({ starter: "start", key: "k", code: "server's" }, null, (code) => shown.push(code));
  const [, onShow] = heard.mock.calls.findLast((call) => call.arguments[0] === "pageshow").arguments;
  onShow({ persisted: true });
  other.edited("newer");
  onShow({ persisted: true });
  assert.deepEqual(shown, ["newer"]);
});

test("code that the server never got outlives a reload, and otherwise the server's copy wins", async (context) => {
  withStorage(context);
  /** Opens the exercise, types if there is text, and waits for the server's answer. */
  const visit = (onSave, text) =>
    new Promise((resolve) => {
      const saving = createSaving({ starter: "start", key: "k", code: "server's", onSave }, (error) => resolve([saving.opening, error?.message]));
      if (text) saving.edited(text);
      saving.flush();
    });

  const refuse = () => Promise.reject(Object.assign(new Error("Closed."), { problem: { status: 409 } }));
  assert.deepEqual(await visit(refuse, "typed"), ["server's", "Closed."]);
  const sent = [];
  assert.deepEqual(await visit((code) => sent.push(code)), ["typed", undefined]);
  assert.deepEqual(sent, ["typed"]);
  assert.deepEqual(await visit(() => {}, "more"), ["server's", undefined]);
  assert.equal(createSaving({ starter: "start", key: "k" }, () => {}).opening, "more");
});
