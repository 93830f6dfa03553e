import assert from "node:assert/strict";
import { test } from "node:test";

import { createSaving } from "../../../../static/js/components/exercise/saving.js";

test("code that the server never got outlives a reload, and otherwise the server's copy wins", async (context) => {
  const kept = new Map();
  const localStorage = { getItem: (key) => kept.get(key), setItem: (key, text) => kept.set(key, text), removeItem: (key) => kept.delete(key) };
  globalThis.window = { localStorage };
  context.after(() => delete globalThis.window);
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
