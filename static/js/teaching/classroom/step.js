// This module draws a class's step, for a student or for the projector. The server makes the run,
// and decides how much of it this member may see.

import { apiWithRetry } from "../../core/api.js";
import { $$ } from "../../core/dom.js";
import { same } from "../../core/format.js";
import { setState, showProgress } from "../../lab/status.js";
import { controls } from "../lesson/controls.js";
import { addressOf, fillNumbers, isAsked, remember, work } from "../lesson/page.js";
import { markGuess, showPicture } from "../lesson/picture.js";
import { verdictCard } from "../lesson/question.js";
import { attempt, fetchPlotly, focusStep, openStep, panel, question, sections, showVerdict, verdict } from "../lesson/stage.js";
import { hideSubject, movedControls, showSubject, stopText } from "../lesson/subject.js";
import { withEntry } from "../lesson/steps.js";
import { markStep, next, previous } from "../lesson/turning.js";
import { _ } from "../../core/page.js";
import { untilVisible } from "../../core/timing.js";
import { END, LAST } from "./ending.js";
import { course, pathOf, sent } from "./member.js";

/** @import { Waiting } from "../../core/api.js" */

/**
 * @typedef {object} Shown
 * @property {number} index
 * @property {number} round
 * @property {boolean} covered
 * @property {number} [answer] This is the student's own guess or choice.
 * @property {Api.Settings} [best] A goal's controls stand here until they are moved in this tab.
 * @property {string} [entry] This hand-in is drawn in an exercise's picture.
 * @property {boolean} [isReached] A student is told of a goal only once their record has reached it.
 * @property {(settings: Api.Settings) => unknown} [onTried] This follows the member's own move of a control, and nothing else.
 * @property {() => unknown} onDrawn This follows each change of `onScreen`.
 */

/**
 * `settings` are the controls' values, and `goal` is about them. `result` is the verdict on a guess or
 * a choice. It and `numbers` are about the step's own settings.
 * @type {{settings: Api.Settings, goal: Lessons.Verdict | null, result: Lessons.Verdict | null, numbers: Record<string, string>}}
 */
export const onScreen = { settings: {}, goal: null, result: null, numbers: {} };
/** @type {Shown} */
let shown;
let drawnKey = "";
/** @type {Record<string, string>} These are the numbers of the run in the picture. */
let pictured = {};
/** The member has moved a control since the step was drawn. */
let isOwnMove = false;

/**
 * Tells whether the controls stand where the lecturer put them, and not at the student's own answer.
 * @param {number} index
 * @param {Api.Settings} [own]
 */
export const isLent = (index, own) => Boolean(work[index].isLent) && !same(work[index].chosen, own);

/**
 * @param {number} index
 * @param {Api.Settings} settings
 */
export function settingsText(index, settings) {
  const step = course.steps[index];
  /** @param {string} name */
  const text = (name) => _("{setting}: {value}", { setting: step.fields[name].title, value: stopText(step, name, settings[name], course.labels[index]) });
  return step.controls.map(text).join(" · ");
}

/**
 * Puts back the controls of each step that was asked again, and gives them the values that the
 * lecturer has opened for everyone, once for each opening.
 * @param {Classes.State} state
 */
export function followLecturer({ steps, shown: opened }) {
  work.forEach((done, index) => {
    const { round, revealed } = steps[index];
    const isNewRound = round !== (done.round ?? 1);
    if (isNewRound && typeof done.draft === "number") delete done.draft;
    if (isNewRound || (course.mode === "live" && isAsked(course.steps[index]) && !revealed)) Object.assign(done, { round, chosen: {}, isLent: false });
    if (opened?.step === index + 1 && opened.serial !== done.opening) Object.assign(done, { chosen: { ...opened.settings }, opening: opened.serial, isLent: true });
  });
  remember();
}

/** @param {number} index */
function turnPage(index) {
  markStep(index);
  openStep(index);
  focusStep(index);
  for (const [link, to] of /** @type {const} */ ([[previous, index - 1], [next, index + 1]])) {
    link.classList.toggle("absent", to < 0 || to > LAST);
    link.href = addressOf(location.pathname, `step=${to === END ? "end" : to + 1}`);
  }
  next.textContent = index + 1 === END ? _("Finish") : _("Next");
}

/** Gives every control's value. */
function wanted() {
  const { index, covered, best } = shown;
  const { chosen } = work[index];
  return { ...course.steps[index].settings, ...(covered ? {} : Object.keys(chosen).length ? chosen : best) };
}

/**
 * Draws as much of the step as has changed.
 * @param {Shown} now
 */
export function showStep(now) {
  if (now.index !== shown?.index) turnPage(now.index);
  shown = now;
  const key = [now.index, now.round, now.covered, !now.covered && now.answer, now.entry].join();
  const isNew = key !== drawnKey;
  drawnKey = key;
  if (isNew) {
    Object.assign(onScreen, { result: null, numbers: {} });
    pictured = {};
    verdict.replaceChildren();
    hideSubject();
    if (course.steps[now.index].shows === "chart") fetchPlotly();
  }
  if (isNew || !same(wanted(), onScreen.settings)) {
    isOwnMove = false;
    drawControls();
    update();
  }
  showGoal();
}

/** Writes the numbers into the question, which may have been drawn anew since they came. */
export const fillQuestion = () => fillNumbers(question, isAsked(course.steps[shown.index]) ? onScreen.numbers : pictured);

/** @param {Api.Settings} settings */
function moveTo(settings) {
  Object.assign(work[shown.index], { chosen: settings, isLent: false });
  remember();
  isOwnMove = true;
  update();
}

function drawControls() {
  const { index, covered } = shown;
  const drawn = controls(course.steps[index], wanted(), course.labels[index], (name, value) => moveTo({ ...wanted(), [name]: value }));
  for (const control of drawn) {
    control.disabled = covered;
    // A slider is tried where it is let go, and not at every stop on the way.
    const onTried = () => (shown.onTried ?? shown.onDrawn)(wanted());
    for (const stop of $$("button", control)) stop.addEventListener("click", onTried);
    control.addEventListener("change", onTried);
  }
  panel.replaceChildren(...drawn);
}

function onReturn() {
  moveTo({ ...course.steps[shown.index].settings });
  drawControls();
  shown.onDrawn();
}

function update() {
  Object.assign(onScreen, { settings: wanted(), goal: null });
  showGoal();
  attempt((waiting) => draw(onScreen.settings, waiting), update);
}

function showGoal() {
  const { index, isReached, best } = shown;
  const step = course.steps[index];
  if (step.question?.kind !== "goal" || step.exercise) return;
  if (!onScreen.goal?.correct || isReached === false || (isReached && isLent(index, best))) return verdict.replaceChildren();
  if (verdict.children.length) return;
  showVerdict(verdictCard(step, step.question, null, onScreen.goal), isOwnMove);
  fillNumbers(verdict, pictured);
}

/**
 * @param {Api.Settings} settings
 * @param {Waiting} waiting
 * @param {string} [entry]
 * @returns {Promise<Classes.StepPicture>}
 */
async function fetchPicture(settings, waiting, entry = "") {
  const { index, covered } = shown;
  const isAtStart = !entry && !movedControls(course.steps[index], settings).length;
  if (isAtStart && sent.picture?.step === index + 1 && sent.picture.covered === covered) return sent.picture;
  const query = { controls: JSON.stringify(settings), wait: "1", ...(entry && { entry }) };
  for (;;) {
    await untilVisible(waiting.signal);
    const reply = await apiWithRetry(pathOf(`steps/${index + 1}/picture`), { ...waiting, query });
    if (reply.picture) return reply;
    showProgress({ ...reply, params: {} });
  }
}

/**
 * @param {Api.Settings} settings
 * @param {Waiting} waiting
 */
async function draw(settings, waiting) {
  const { index, covered, answer = null } = shown;
  const step = course.steps[index];
  const isMoved = movedControls(step, settings).length > 0;
  const { picture, run, goal } = await withEntry(shown.entry, (entry) => fetchPicture(settings, waiting, entry));
  waiting.signal.throwIfAborted();
  // The words and the answer are about the step's own run, wherever the controls stand now.
  const needsOwn = isAsked(step) || (!course.is_link && $$("span[data-number]", sections[index]).length > 0);
  if (!isMoved) onScreen.numbers = picture.numbers;
  else if (needsOwn && !Object.keys(onScreen.numbers).length) onScreen.numbers = (await fetchPicture({}, waiting)).picture.numbers;
  waiting.signal.throwIfAborted();
  if (step.question && isAsked(step) && !covered && !onScreen.result) {
    /** @type {Lessons.Verdict} */
    const found = await apiWithRetry(pathOf(`steps/${index + 1}/check`), { ...waiting, method: "POST" });
    onScreen.result = found;
    showVerdict(verdictCard(step, step.question, answer, found), true);
    fillNumbers(verdict, onScreen.numbers);
  }
  [onScreen.goal, pictured] = [goal, picture.numbers];
  if (!covered) markGuess(step.question?.kind === "guess" && !isMoved ? answer : null);
  fillNumbers(sections[index], course.is_link ? pictured : onScreen.numbers);
  showSubject(step, { chosen: settings, labels: course.labels[index], onReturn });
  shown.onDrawn();
  setState("charting");
  await showPicture(step, picture, run ?? "covered");
}
