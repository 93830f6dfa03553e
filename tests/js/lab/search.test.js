import assert from "node:assert/strict";
import { test } from "node:test";

import { matching, termsOf } from "../../../static/js/lab/search.js";

const ROWS = { "resnet50d.ra2": "0.3", resnet50: "0.03", "ViT-L-14": "1,024", "Naive Bayes": "1,024", "Net 1024": "16" };
const entries = Object.entries(ROWS).map(([name, number]) => ({ name, terms: termsOf([name], [number]) }));
const found = (text) => matching(entries, text)?.map(({ name }) => name);

test("a name is found however it is punctuated, with the closest match first", () => {
  assert.deepEqual(found("ResNet-50"), ["resnet50", "resnet50d.ra2"]);
  assert.deepEqual(found("ｖｉｔ-l/14"), ["ViT-L-14"]);
});

test("a number matches only as a whole, and before any name that holds it", () => {
  assert.deepEqual(found("0.3"), ["resnet50d.ra2"]);
  assert.deepEqual(found("1024"), ["ViT-L-14", "Naive Bayes"]);
});

test("words match in any order, and punctuation alone is no search", () => {
  assert.deepEqual(found("1,024 bayes"), ["Naive Bayes"]);
  assert.deepEqual(found("bayes 16"), []);
  assert.equal(found(" - "), undefined);
});
