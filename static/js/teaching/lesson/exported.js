// In a static site, these functions stand in for those of steps.js that need more than a file.

import { apiWithRetry } from "../../core/api.js";
import { same } from "../../core/format.js";
import { isAccepted } from "./guess.js";
import { lesson } from "./page.js";

/**
 * Gives the site's run for these values of the controls. If it lacks that combination, the control
 * that was moved last keeps its value, and as few of the others as possible give way.
 * @param {Lessons.Export} site
 * @param {number} index
 * @param {Api.Settings} chosen The latest choice comes last.
 */
export function nearestRun({ positions }, index, chosen) {
  const { settings, controls } = lesson.steps[index];
  const wanted = { ...settings, ...chosen };
  const latest = Object.keys(chosen).pop();
  /** @param {Lessons.Position} position */
  const differing = ({ values }) => controls.filter((name) => !same(values[name], wanted[name]));
  /** @param {Lessons.Position} position */
  const distance = (position) => differing(position).reduce((sum, name) => sum + (name === latest ? controls.length : 1), 0);
  const nearest = positions[index].reduce((best, next) => (distance(next) < distance(best) ? next : best));
  return { run: nearest.run, moved: Object.fromEntries(differing(nearest).map((name) => [name, nearest.values[name]])) };
}

/**
 * The server has written down its verdict, with the range of answers that it would accept.
 * @param {string} path
 * @param {{run: string, value: number | null}} answer
 * @param {import("../../core/api.js").Waiting} waiting
 * @returns {Promise<Lessons.Verdict>}
 */
export async function storedVerdict(path, { run, value }, waiting) {
  const { accepted, reasons, ...verdict } = await apiWithRetry(path, { ...waiting, query: { run } });
  return value === null || !accepted ? verdict : { ...verdict, correct: isAccepted(value, accepted), reason: reasons[value] ?? verdict.reason };
}
