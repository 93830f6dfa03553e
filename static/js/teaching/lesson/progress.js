// What this browser keeps of a student's way through each lesson. The server stores none of it.

import { load } from "../../core/storage.js";

/**
 * @typedef {object} Progress
 * @property {string} edition The answers fit only this edition of the lesson.
 * @property {string} title
 * @property {number} place This is the index of the step. At `work.length` it is the ending.
 * @property {boolean} isFinished
 * @property {number} asked This counts the questions that can be right or wrong.
 * @property {import("./page.js").Work[]} work
 */

export const LESSON = "shiftlab lesson ";

/** @returns {[string, Progress][]} Each lesson that was begun, by its id. */
export function begun() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(LESSON));
    return keys.flatMap((key) => (load(key)?.work ? [[key.slice(LESSON.length), load(key)]] : []));
  } catch {
    return [];
  }
}

/** @param {Progress["work"]} work */
export const countRight = (work) => work.filter(({ result }) => result?.correct).length;

/**
 * Names an exercise by its kind, so that its code is still found if an edition moves the step.
 * @param {Lessons.Step[]} steps
 * @param {number} index
 */
export function exerciseName(steps, index) {
  const kind = steps[index].exercise?.kind;
  return `${kind}/${steps.slice(0, index + 1).filter(({ exercise }) => exercise?.kind === kind).length}`;
}
