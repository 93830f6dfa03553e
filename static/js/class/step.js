// This module draws a class's step, for a student or for the projector. The server makes the run,
// and decides how much of it this member may see.

import { apiWithRetry } from "../api.js";
import { $$ } from "../dom.js";
import { setState, showProgress } from "../lab/status.js";
import { controls } from "../lesson/controls.js";
import { fillNumbers, remember, work } from "../lesson/page.js";
import { markGuess, showPicture } from "../lesson/picture.js";
import { verdictCard } from "../lesson/question.js";
import { attempt, fetchPlotly, panel, question, sections, showVerdict, verdict } from "../lesson/stage.js";
import { untilVisible } from "../timing.js";
import { course, pathOf, sent } from "./member.js";

/** @import { Waiting } from "../api.js" */

/**
 * @typedef {object} Shown
 * @property {number} index
 * @property {boolean} covered
 * @property {number | null} [answer] This is the student's own guess or choice.
 * @property {(found: Lessons.Verdict) => unknown} [onVerdict]
 * @property {(chosen: Api.Settings) => unknown} [onTried] This follows each of the member's own tries at a goal.
 */

/** @param {Lessons.Step} step */
export const isAsked = (step) => ["guess", "choice"].includes(step.question?.kind ?? "");

/**
 * Gives the controls the values that the lecturer has opened for everyone, once for each opening.
 * @param {Classes.State} state
 */
export function adoptShown({ shown }) {
  if (!shown || work[shown.step - 1].opening === shown.serial) return;
  work[shown.step - 1] = { chosen: { ...shown.settings }, opening: shown.serial, isLent: true };
  remember();
}

/** @param {Shown} shown */
export function drawStep(shown) {
  const { index, covered } = shown;
  const step = course.steps[index];
  /** @type {(isChosen: boolean) => Promise<boolean>} */
  const update = (isChosen) => attempt((waiting) => draw(shown, isChosen, waiting), () => update(isChosen));
  const drawn = controls(step, covered ? {} : work[index].chosen, course.labels[index], (name, value) => {
    work[index].chosen[name] = value;
    work[index].isLent = false;
    remember();
    update(true);
  });
  for (const control of drawn) control.disabled = covered;
  panel.replaceChildren(...drawn);
  if (step.shows === "chart") fetchPlotly();
  update(false);
}

/**
 * @param {number} index
 * @param {Api.Settings} chosen
 * @param {Waiting} waiting
 * @returns {Promise<Classes.StepPicture>}
 */
async function fetchPicture(index, chosen, waiting) {
  const query = { controls: JSON.stringify(chosen), wait: "1" };
  for (;;) {
    await untilVisible(waiting.signal);
    const reply = await apiWithRetry(pathOf(`steps/${index + 1}/picture`), { ...waiting, query });
    if (reply.picture) return reply;
    showProgress({ ...reply, params: {} });
  }
}

/**
 * @param {Shown} shown
 * @param {boolean} isChosen
 * @param {Waiting} waiting
 */
async function draw({ index, covered, answer = null, onVerdict, onTried }, isChosen, waiting) {
  const [step, chosen] = [course.steps[index], { ...work[index].chosen }];
  const isMoved = Object.keys(chosen).length > 0;
  const atHand = sent.picture?.step === index + 1 && sent.picture.covered === covered && !isMoved ? sent.picture : null;
  const { picture, run, goal } = atHand ?? (await fetchPicture(index, chosen, waiting));
  if (step.question && goal) {
    if (goal.correct) showVerdict(verdictCard(step, step.question, null, goal), isChosen);
    else verdict.replaceChildren();
    // A run can reach the goal with no tap now: it ended after a refresh, or the start is enough.
    if (isChosen || (goal.correct && !work[index].isLent)) onTried?.(chosen);
  } else if (step.question && !covered && !verdict.children.length) {
    const found = await apiWithRetry(pathOf(`steps/${index + 1}/check`), { ...waiting, method: "POST" });
    showVerdict(verdictCard(step, step.question, answer, found), true);
    onVerdict?.(found);
  }
  if (!covered) markGuess(step.question?.kind === "guess" && !isMoved ? answer : null);
  for (const part of [sections[index], question]) fillNumbers(part, picture.numbers);
  // A verdict is on the run that the question was about, so it keeps the numbers that it came with.
  for (const asked of $$(".asked", verdict)) fillNumbers(asked, picture.numbers);
  setState("charting");
  await showPicture(step, picture, run ?? "covered");
}
