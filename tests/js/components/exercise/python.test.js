import assert from "node:assert/strict";
import { test } from "node:test";

import { localScript } from "../../../../static/js/components/exercise/local.js";
import { nextIndent, tokens } from "../../../../static/js/components/exercise/python.js";

test("tokens tell words in strings, comments and names from keywords, and lose nothing", () => {
  const code = 'def f(x1):  # if 数\n    return info + "a # \\" b" * 1e-3 + \'open\n"""two\nlines"""';
  const found = tokens(code);
  assert.equal(found.map(({ text }) => text).join(""), code);
  assert.deepEqual(
    found.filter(({ kind }) => kind !== "plain").map(({ kind, text }) => `${kind} ${text}`),
    ["keyword def", "call f", "comment # if 数", "keyword return", 'string "a # \\" b"', "number 1e-3", "string 'open", 'string """two\nlines"""'],
  );
});

test("a new line is indented as Python expects", () => {
  const cases = {
    "def f():": 4,
    "    for x in y:  # loop": 8,
    "    x = 1  # note:": 4,
    '    x = "a:(': 4,
    "    x = f(": 8,
    "    x = f(\n        1)": 4,
    "    if (a and\n            b):": 8,
    "        return x": 4,
    "    returned = 1": 4,
    "": 0,
  };
  for (const [before, spaces] of Object.entries(cases)) assert.equal(nextIndent(before), " ".repeat(spaces), before);
});

test("the script for one's own computer writes the settings as Python", () => {
  const settings = { on: true, rates: [0.1], none: null, arms: [{ name: 'a"b' }] };
  const script = localScript("def loss(batch): ...\n", "loss", { experiment: "debias", settings });
  assert.match(script, /^import shiftlab\ndef loss/);
  assert.ok(script.includes('shiftlab.run("debias", on=True, rates=[0.1], none=None, arms=[{"name": "a\\"b"}])'));
});
