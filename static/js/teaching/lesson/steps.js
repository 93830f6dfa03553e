// These functions ask the server for a step's run, its picture and the verdict on an answer.

import { Refusal, apiWithRetry } from "../../core/api.js";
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

/**
 * Fetches a picture with the student's hand-in on it, or without if the server no longer takes that.
 * @template T
 * @param {string | undefined} entry
 * @param {(entry?: string) => Promise<T>} fetch
 */
export async function withEntry(entry, fetch) {
  try {
    return await fetch(entry);
  } catch (error) {
    if (entry && error instanceof Refusal && [404, 422].includes(error.problem.status ?? 0)) return fetch();
    throw error;
  }
}

/** @type {(lesson: string, index: number) => string} */
const pathOf = (lesson, index) => `lessons/${lesson}/steps/${index + 1}`;

/**
 * @param {string} lesson
 * @param {number} index
 * @param {{run: string, answered: boolean, entry?: string}} asked
 * @param {Waiting} waiting
 * @returns {Promise<Lessons.Picture>}
 */
export const fetchPicture = (lesson, index, { run, answered, entry }, waiting) =>
  apiWithRetry(`${pathOf(lesson, index)}/picture`, { ...waiting, query: { run, answered: String(answered), ...(entry && { entry }) } });

/**
 * @param {string} lesson
 * @param {number} index
 * @param {{run: string, value: number | null, entry?: string}} answer
 * @param {Waiting} waiting
 * @returns {Promise<Lessons.Verdict>}
 */
export async function fetchVerdict(lesson, index, answer, waiting) {
  const path = `${pathOf(lesson, index)}/check`;
  if (page.exported) return (await import("./exported.js")).storedVerdict(path, answer, waiting);
  return apiWithRetry(path, { ...waiting, json: answer });
}
