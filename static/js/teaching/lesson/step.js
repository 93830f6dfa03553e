// This module shows one step, and keeps its picture, question and controls in line with its run.

import { $, $$, button, el } from "../../core/dom.js";
import { createDrafts } from "../../core/drafts.js";
import { setState, showProgress } from "../../lab/status.js";
import { _ } from "../../core/page.js";
import { startAhead } from "../../core/runs.js";
import { untilVisible } from "../../core/timing.js";
import { controls } from "./controls.js";
import { addressOf, fillNumbers, isAsked, lesson, remember, work } from "./page.js";
import { markGuess, showPicture } from "./picture.js";
import { goalBanner, questionForm, verdictCard, writtenBanner } from "./question.js";
import { showLadder, showSolving } from "./solving.js";
import { attempt, fetchPlotly, openStep, panel, question, sections, showVerdict, verdict } from "./stage.js";
import { fetchPicture, fetchVerdict, runStep, withEntry } from "./steps.js";
import { movedControls, showSubject } from "./subject.js";

/** @import { Waiting } from "../../core/api.js" */

/** @type {Set<Lessons.Step>} */
const prepared = new Set();
/** In the editor, typing must train nothing. These steps are stored, or the author has asked for them. */
const ready = new Set(new URLSearchParams(location.search).get("ready")?.split(",").map((number) => Number(number) - 1));
let index = 0;
/** @type {Record<string, Api.Labels>} These name the step's values that depend on the data. */
let labels = {};

/** A guess or a choice is about the step's own settings, so the controls wait for the answer. */
const isAsking = () => isAsked(lesson.steps[index]) && !work[index].answer;

/** @param {number} next */
export function showStep(next) {
  index = next;
  const step = lesson.steps[index];
  labels = lesson.exported?.labels[index] ?? {};
  openStep(index);
  for (const link of $$("#to-lab")) link.hidden = !step.experiment || Boolean(lesson.is_draft);
  if (step.exercise) showSolving(index, () => index === next && update({ byStudent: true }));
  else if (step.question?.kind === "goal") question.append(goalBanner(step));
  else if (step.question && isAsking()) question.append(questionForm(step, step.question, { onAnswer, onSlide: markGuess }));
  else if (step.written) question.append(writtenBanner(step));
  drawControls();
  update();
}

/**
 * @param {string} name
 * @param {Api.Value} value
 */
function onChoose(name, value) {
  // The latest choice goes last.
  delete work[index].chosen[name];
  work[index].chosen[name] = value;
  remember();
  update({ byStudent: true });
}

function onReturn() {
  work[index].chosen = {};
  remember();
  drawControls();
  update({ byStudent: true });
}

function drawControls() {
  const drawn = controls(lesson.steps[index], work[index].chosen, labels, onChoose);
  for (const control of drawn) control.disabled = isAsking();
  panel.replaceChildren(...drawn);
  $("#next").classList.toggle("primary", !isAsking());
}

/**
 * Finds the controls' run in a static site, which may have to move other controls to have one.
 * @param {Lessons.Export} site
 * @param {Waiting} waiting
 */
async function exportedRun(site, { signal }) {
  const { nearestRun } = await import("./exported.js");
  signal.throwIfAborted();
  const [step, { chosen }] = [lesson.steps[index], work[index]];
  const { run, moved } = nearestRun(site, index, chosen);
  Object.assign(chosen, moved);
  remember();
  // The control that is in the student's hand must stay in the page.
  controls(step, chosen, labels, onChoose).forEach((control, place) => {
    if (step.controls[place] in moved) panel.children[place].replaceWith(control);
  });
  $$(".note", panel)[0]?.remove();
  const names = Object.keys(moved).map((name) => step.fields[name].title).join(_(", "));
  if (names) panel.append(el("p", { class: "note", role: "status" }, _("This site lacks that combination, so this changed too: {names}.", { names })));
  return run;
}

/** @param {number | null} value */
function onAnswer(value) {
  work[index].answer = { value };
  remember();
  // The form is about to go, and the focus must not go with it.
  verdict.focus({ preventScroll: true });
  question.replaceChildren();
  drawControls();
  update({ byStudent: true });
}

async function update({ byStudent = false } = {}) {
  if (await attempt((waiting) => draw(waiting, byStudent), update)) prepare(lesson.steps[index + 1]);
}

/**
 * Shows the picture of a run that is still going. No answer is judged by it.
 * @param {Api.Run} run
 * @param {Waiting} waiting
 */
async function drawDraft({ id: run }, waiting) {
  const step = lesson.steps[index];
  const picture = await fetchPicture(lesson.id, index, { run, answered: !isAsking() }, waiting);
  if (step.shows === "words" || !picture[step.shows]) return;
  setState("partial");
  // Whether an earlier run reached the goal says nothing about this one.
  if (step.question?.kind === "goal" && !step.exercise) showGoal(step, null);
  await present(picture, run);
}

/**
 * @param {Lessons.PageStep} step
 * @param {HTMLElement | null} card This is the verdict, if the goal is reached.
 */
function showGoal(step, card, bringIntoView = false) {
  question.replaceChildren(card ? "" : goalBanner(step));
  if (card) showVerdict(card, bringIntoView);
  else verdict.replaceChildren();
}

/**
 * Shows the picture, with all the words that follow it.
 * @param {Lessons.Picture} picture
 * @param {string} run
 */
function present(picture, run) {
  const [step, { chosen, answer }] = [lesson.steps[index], work[index]];
  const isMoved = movedControls(step, chosen).length > 0;
  if (!isAsking()) markGuess(step.question?.kind === "guess" && !isMoved ? (answer?.value ?? null) : null);
  if (!isMoved || lesson.is_link) fillNumbers(sections[index], picture.numbers);
  fillNumbers(question, picture.numbers);
  showSubject(step, { chosen, labels, onReturn });
  return showPicture(step, picture, run);
}

/**
 * @param {Waiting} waiting
 * @param {boolean} byStudent
 */
async function draw(waiting, byStudent) {
  const [step, { chosen, answer }] = [lesson.steps[index], work[index]];
  if (!step.experiment) return answer && judge("", {}, waiting, byStudent);
  if (lesson.is_draft && !ready.has(index) && !byStudent) return offerToRun();
  const following = { ...waiting, onRun: showProgress };
  /** @param {Api.Resolution} resolution */
  const onResolved = ({ query, labels: named }) => {
    labels = { ...labels, ...named };
    $("a#to-lab").href = lesson.root + addressOf(`/lab/${step.experiment}`, query);
    // Only the server knows the names of values that depend on the data, such as an upload's sources.
    const isUnnamed = step.controls.some((name) => labels[name] && step.stops[name].some(({ label }) => !label));
    if (isUnnamed && !panel.contains(document.activeElement)) drawControls();
  };
  if (step.shows === "chart") fetchPlotly();
  const drafts = createDrafts(drawDraft, waiting, step.shows === "chart");
  /** @param {Api.Run} going */
  const onRun = (going) => {
    showProgress(going);
    if (step.shows !== "replay") drafts.update(going);
  };
  const site = lesson.exported;
  const run = await (site ? exportedRun(site, waiting) : runStep(step, chosen, { ...waiting, onRun, onResolved })).finally(drafts.stop);
  await untilVisible(waiting.signal);
  const picture = await withEntry(work[index].entry, (entry) => fetchPicture(lesson.id, index, { run, answered: !isAsking(), entry }, waiting));
  const isAnswerDue = step.question && answer && !verdict.children.length;

  // The words and the answer are about the step's own run, wherever the controls stand now.
  let [own, { numbers }] = [run, picture];
  const hasNumbers = !lesson.is_link && $$("span[data-number]", sections[index]).length > 0;
  if (movedControls(step, chosen).length && (isAnswerDue || hasNumbers)) {
    own = site?.positions[index][0].run ?? (await runStep(step, {}, following));
    ({ numbers } = await fetchPicture(lesson.id, index, { run: own, answered: true }, waiting));
    if (hasNumbers) fillNumbers(sections[index], numbers);
  }
  if (step.exercise) {
    if (step.question) showLadder(index);
  } else if (step.question?.kind === "goal") {
    const found = await fetchVerdict(lesson.id, index, { run, value: null }, waiting);
    showGoal(step, found.correct ? verdictCard(step, step.question, null, found) : null, byStudent);
    if (found.correct) work[index].result = { correct: true, answer: null, numbers: {} };
    remember();
    fillNumbers(verdict, picture.numbers);
  } else if (step.question && isAnswerDue) {
    await judge(own, numbers, waiting, byStudent);
  }
  setState("charting");
  await present(picture, run);
  if (lesson.is_draft && byStudent) frameElement?.dispatchEvent(new Event("trained", { bubbles: true }));
}

/**
 * Shows the verdict on the student's answer, and keeps it for the ending.
 * @param {string} run
 * @param {Record<string, string>} numbers
 * @param {Waiting} waiting
 * @param {boolean} byStudent
 */
async function judge(run, numbers, waiting, byStudent) {
  const [step, done] = [lesson.steps[index], work[index]];
  if (!step.question || !done.answer) return;
  const found = await fetchVerdict(lesson.id, index, { run, value: done.answer.value }, waiting);
  done.result = { correct: found.correct, answer: found.answer, numbers };
  remember();
  showVerdict(verdictCard(step, step.question, done.answer.value, found), byStudent);
  fillNumbers(verdict, numbers);
}

function offerToRun() {
  const run = button(_("Run this step"), () => update({ byStudent: true }), { class: "primary" });
  $("#picture").replaceChildren(el("p", { class: "as-offer" }, run));
}

/**
 * Starts the next step's run, so that it is ready by the time that this step has been read.
 * @param {Lessons.Step | undefined} step
 */
function prepare(step) {
  if (!step?.experiment || prepared.has(step) || lesson.exported || lesson.is_draft) return;
  prepared.add(step);
  startAhead(step.experiment, step.settings);
}
