// This module draws an exercise's part of a step, in a lesson and in a class: the editor, the levels
// of its goal, and its solution.

import { api, apiFile, apiWithRetry, failureMessage } from "../../core/api.js";
import { $, button, el, setText } from "../../core/dom.js";
import { percent } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { codeName, load, store } from "../../core/storage.js";
import { lesson, rendered } from "./page.js";

/** @import { Waiting } from "../../core/api.js" */
/** @typedef {typeof import("../../components/exercise/exercise.js").createExercise<{task: Api.TaskDocument, materials: Blob}>} Create */
/** @typedef {Omit<Parameters<Create>[0], "kind" | "starter">} Options */

const [box, offer] = [$("#editing"), $("#solution")];
/** @type {Map<number, Promise<ReturnType<Create>>>} An editor keeps its output while other steps are shown. */
const editors = new Map();
let shown = -1;

export function hideExercise() {
  editors.get(shown)?.then((editor) => editor.stop(), () => {});
  shown = -1;
  for (const part of [box, offer]) part.replaceChildren();
}

/** @param {(index: number) => string} keyOf */
export const hasCode = (keyOf) => lesson.steps.some((_step, index) => load(codeName(keyOf(index))));

/**
 * Removes the code that this browser keeps of some exercises.
 * @param {(index: number) => string} keyOf
 */
export function forgetCode(keyOf) {
  hideExercise();
  editors.clear();
  lesson.steps.forEach((_step, index) => store(codeName(keyOf(index)), null));
}

/**
 * Shows the step's editor. Its code runs only when the student presses Run.
 * @param {number} index
 * @param {() => Options | Promise<Options>} options This is called once for each step.
 */
export async function showExercise(index, options) {
  if (shown === index) return;
  shown = index;
  const { kind, starter } = /** @type {Api.ExerciseDocument} */ (lesson.steps[index].exercise);
  const make = async () => {
    const [{ createExercise }, given] = await Promise.all([import("../../components/exercise/exercise.js"), options()]);
    return createExercise({ kind, starter, ...given });
  };
  const editor = editors.get(index) ?? make();
  editors.set(index, editor);
  try {
    const { node } = await editor;
    if (shown === index) box.replaceChildren(node);
  } catch (error) {
    editors.delete(index);
    const again = () => {
      hideExercise();
      showExercise(index, options);
    };
    if (shown === index) box.replaceChildren(el("p", { class: "notice", role: "alert" }, failureMessage(error), " ", button(_("Try again"), again)));
  }
}

/**
 * Fetches what Run needs.
 * @param {string} path This is the exercise's, in a run or in a class.
 * @param {Waiting} waiting
 */
export async function fetchTask(path, waiting) {
  const task = await apiWithRetry(path, waiting);
  return { task, materials: await apiFile(`${path}/materials.npz`, { signal: waiting.signal }) };
}

/**
 * Gives the goal, over the levels that lead to it. Those that `credit` has earned are ticked.
 * @param {Lessons.PageStep} step
 * @param {number} [credit]
 */
export function ladder(step, credit = 0) {
  const rungs = [{ credit: 1, html: step.html.prompt }, ...(step.exercise?.levels ?? []).map(({ credit }, at) => ({ credit, html: step.html.levels[at] }))];
  const rows = rungs.filter((rung) => rung.credit > 0).map((rung, at) => {
    const isEarned = credit >= rung.credit;
    const mark = el("b", {}, isEarned && el("span", { role: "img", "aria-label": _("Reached") }, "✓ "), at ? _("Part way") : _("Goal"));
    const worth = at > 0 && el("small", {}, _("{share} of the mark", { share: percent(rung.credit, 0) }));
    return el("li", { class: isEarned ? "earned" : null }, mark, el("span", {}, rendered("span", rung.html), " ", worth));
  });
  return el("div", { class: `asking goal${credit === 1 ? " earned" : ""}` }, el("ul", { class: "ladder" }, rows));
}

/**
 * Gives what stands under the editor after a hand-in: what it earned and why, and its scores.
 * @param {Lessons.PageStep} step
 * @param {Lessons.Verdict} verdict
 * @param {Api.Entry} entry
 * @param {Api.TaskDocument} task
 */
export async function outcome(step, { correct, reason, earned }, entry, task) {
  const { scoresOf } = await import("../../components/exercise/scores.js");
  const credit = earned?.credit ?? 0;
  const words = correct ? _("Goal reached") : credit ? _("Part of the way: {share} of the mark", { share: percent(credit, 0) }) : _("Not there yet");
  const card = el("div", { class: `verdict ${correct ? "right" : credit ? "told" : "wrong"}` }, el("p", { class: "outcome" }, words), rendered("div", reason ?? ""));
  // The lab has more scores than a lesson explains.
  const scores = el("details", { class: "all-scores" }, el("summary", {}, _("All your scores")), scoresOf(entry, task));
  scores.open = Reflect.get(entry, task.columns[0].id) === null;
  return [el("div", { class: "words" }, card), scores];
}

/**
 * Offers the step's solution, if it has one. The server decides whether to give it.
 * @param {number} index
 * @param {string | false} path False takes the offer back.
 */
export function offerSolution(index, path) {
  if (!path || !lesson.steps[index].exercise?.has_solution) return offer.replaceChildren();
  if (offer.children.length) return;
  const [problem, body] = [el("p", { class: "error", role: "alert" }), el("div")];
  const details = el("details", {}, el("summary", {}, _("The solution")), problem, body);
  details.addEventListener("toggle", async () => {
    if (!details.open || body.children.length) return;
    try {
      const [{ source }, { codeView }] = await Promise.all([api(path), import("../../components/exercise/editor.js")]);
      const use = button(_("Put it in the editor"), async () => (await editors.get(index))?.setCode(source), { class: null });
      setText(problem, "");
      body.replaceChildren(codeView(source, _("The solution")), use);
    } catch (error) {
      setText(problem, failureMessage(error));
    }
  });
  offer.replaceChildren(details);
}
