// This module keeps a student's unsent answers in the browser, so that they outlast the tab.

import { same } from "../../core/format.js";
import { course } from "./member.js";
import { unlessBlocked } from "./secrets.js";

/** @type {(state: Classes.StudentState, index: number) => string} Several students may share a browser. */
const keyOf = (state, index) => `shiftlab unsent ${course.code} ${index} ${state.student}`;

/** @type {(state: Classes.StudentState, index: number) => unknown} */
const saved = (state, index) => state.answers.find(({ step }) => step === index + 1)?.value ?? null;

/**
 * @param {Classes.StudentState} state
 * @param {number} index
 * @param {Classes.Sent[]} unsent
 */
export function keepUnsent(state, index, unsent) {
  const [key, kept] = [keyOf(state, index), JSON.stringify({ unsent, over: saved(state, index) })];
  unlessBlocked(() => (unsent.length ? localStorage.setItem(key, kept) : localStorage.removeItem(key)));
}

/**
 * Gives the answers that a closed tab left unsent, unless the student has answered elsewhere since.
 * @param {Classes.StudentState} state
 * @param {number} index
 * @returns {Classes.Sent[]}
 */
export function leftUnsent(state, index) {
  /** @type {{unsent: Classes.Sent[], over: unknown} | null} */
  const kept = unlessBlocked(() => JSON.parse(localStorage.getItem(keyOf(state, index)) ?? "null"));
  if (!kept) return [];
  const known = [kept.over, ...kept.unsent.map(({ value }) => value)];
  // Of the tries at a goal the best stands, so none can undo a later one.
  if (course.steps[index].question?.kind === "goal" || known.some((value) => same(value, saved(state, index)))) return kept.unsent;
  keepUnsent(state, index, []);
  return [];
}
