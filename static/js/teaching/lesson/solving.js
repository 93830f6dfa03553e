// This module runs an exercise outside a class, where the browser keeps the code and the best mark.

import { apiWithRetry } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { fetchTask, ladder, offerSolution, outcome, showExercise } from "./exercise.js";
import { lesson, remember, work } from "./page.js";
import { exerciseName } from "./progress.js";
import { question } from "./stage.js";
import { fetchVerdict, runStep } from "./steps.js";

/** @param {number} index */
export const codeKey = (index) => `lesson/${lesson.id}/${exerciseName(lesson.steps, index)}`;

/** @param {number} index */
export const showLadder = (index) => question.replaceChildren(ladder(lesson.steps[index], work[index].result?.credit));

/**
 * @param {number} index
 * @param {() => unknown} onEntry This follows each hand-in.
 */
export function showSolving(index, onEntry) {
  const step = lesson.steps[index];
  if (lesson.exported) {
    const words = _("This step has an exercise, in which you write code. It needs a Shiftlab server, so this site leaves it out.");
    return question.append(el("p", { class: "asking left-out" }, words));
  }
  const kind = step.exercise?.kind ?? "";
  let run = "";
  showLadder(index);
  showExercise(index, () => ({
    // The editor's preview must show the starter code as it is typed.
    key: lesson.is_draft ? undefined : codeKey(index),
    async prepare({ signal, say }) {
      const waiting = { signal, onWait: say };
      run = await runStep(step, {}, { ...waiting, onRun() {} });
      return fetchTask(`runs/${run}/exercises/${kind}`, waiting);
    },
    async handIn(body, { prepared, signal, say }) {
      const waiting = { signal, onWait: say };
      const entry = await apiWithRetry(`runs/${run}/entries`, { ...waiting, method: "POST", query: { kind, name: _("Yours") }, body });
      const verdict = await fetchVerdict(lesson.id, index, { run, entry: entry.id, value: null }, waiting);
      const credit = Math.max(verdict.earned?.credit ?? 0, work[index].result?.credit ?? 0);
      Object.assign(work[index], { entry: entry.id, result: { correct: credit === 1, answer: null, numbers: {}, credit } });
      remember();
      onEntry();
      return outcome(step, verdict, entry, prepared.task);
    },
    local: () => ({ experiment: step.experiment ?? "", settings: step.settings }),
  }));
  offerSolution(index, Boolean(lesson.has_solutions) && `lessons/${lesson.id}/steps/${index + 1}/solution`);
}
