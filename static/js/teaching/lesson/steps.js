// These functions ask the server for a step's run, its picture and the verdict on an answer.

import { apiWithRetry } from "../../core/api.js";
import { page } from "../../core/page.js";
import { abandonAllBut, follow, resolveSettings } from "../../core/runs.js";

/** @import { Waiting } from "../../core/api.js" */

/**
 * Gives the id of the finished run.
 * @param {Lessons.Step} step
 * @param {Api.Settings} chosen These are the values of the controls that have been moved.
 * @param {Waiting & {onRun: (run: Api.Run) => unknown, onResolved?: (found: Api.Resolution) => unknown}} options
 */
export async function runStep({ experiment: lab, settings: own }, chosen, { onRun, onResolved, ...waiting }) {
  const [experiment, settings] = [lab ?? "", { ...own, ...chosen }];
  const resolution = await resolveSettings(experiment, settings, waiting);
  onResolved?.(resolution);
  abandonAllBut(resolution.run);
  return (await follow({ experiment, settings, id: resolution.run }, { ...waiting, onRun })).id;
}

/** @type {(lesson: string, index: number) => string} */
const pathOf = (lesson, index) => `lessons/${lesson}/steps/${index + 1}`;

/**
 * @param {string} lesson
 * @param {number} index
 * @param {{run: string, answered: boolean}} asked
 * @param {Waiting} waiting
 * @returns {Promise<Lessons.Picture>}
 */
export const fetchPicture = (lesson, index, { run, answered }, waiting) =>
  apiWithRetry(`${pathOf(lesson, index)}/picture`, { ...waiting, query: { run, answered: String(answered) } });

/**
 * @param {string} lesson
 * @param {number} index
 * @param {{run: string, value: number | null}} answer
 * @param {Waiting} waiting
 * @returns {Promise<Lessons.Verdict>}
 */
export async function fetchVerdict(lesson, index, answer, waiting) {
  const path = `${pathOf(lesson, index)}/check`;
  if (page.exported) return (await import("./exported.js")).storedVerdict(path, answer, waiting);
  return apiWithRetry(path, { ...waiting, json: answer });
}
