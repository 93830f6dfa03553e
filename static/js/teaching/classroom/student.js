// This module runs a student's page: waiting, and following the class from step to step.

import { copy } from "../../core/clipboard.js";
import { $, $$, setText } from "../../core/dom.js";
import { addressOf, isAsked, placeLinks, work } from "../lesson/page.js";
import { listenForTurns, marks, next } from "../lesson/turning.js";
import { _ } from "../../core/page.js";
import { showAnswering } from "./answering.js";
import { codeKey, enter, leave } from "./door.js";
import { END, LAST, showEnding } from "./ending.js";
import { showClassExercise } from "./exercise.js";
import { showGivenMark } from "./given-mark.js";
import { act, course, dueText, followClass, showEnd, showScene, takePart } from "./member.js";
import { showUnsaved } from "./receipt.js";
import { receive, record, recorded, send } from "./record.js";
import { fillQuestion, followLecturer, showStep } from "./step.js";

const named = new URLSearchParams(location.search).get("step");
/** A student who may roam is at this step, or at the ending. */
let own = named === "end" ? LAST : Math.max(course.steps.findIndex((_step, at) => `${at + 1}` === named), 0);
let token = "";

/**
 * @param {Classes.StudentState} state
 * @param {number} index
 * @returns {Classes.Asked}
 */
function askedOf(state, index) {
  const { round, revealed } = state.steps[index];
  const [answer, earlier] = [state.answers, state.earlier].map((answers) => answers.find(({ step }) => step === index + 1));
  const closed = state.late ? _("The deadline has passed.") : revealed ? _("The lecturer has closed this question.") : "";
  const covered = isAsked(course.steps[index]) && !(course.mode === "live" ? revealed : answer?.final);
  return { index, round, answer, earlier, closed, covered };
}

/** @param {Classes.StudentState} state */
function showStanding({ student, deadline, late, answers }) {
  const questions = course.steps.flatMap((one, at) => (one.question || one.written ? at + 1 : []));
  const done = questions.filter((number) => answers.some((answer) => answer.step === number));
  marks.forEach((mark, at) => mark.classList.toggle("unanswered", questions.includes(at + 1) && !done.includes(at + 1)));
  const progress = questions.length && _("{done} of {count} answered", { done: done.length, count: questions.length });
  setText($("#standing"), [course.mode === "live" ? student : progress, deadline && dueText(deadline, late)].filter(Boolean).join("\n"));
}

function render() {
  const { state } = record;
  if (!state) return;
  for (const place of $$(".own-name")) setText(place, state.student);
  document.documentElement.classList.toggle("led", !state.roam);
  const isWaiting = !state.roam && !state.step;
  if (isWaiting) showScene("lobby");
  if (isWaiting) return showUnsaved(-1);
  if (!state.roam) own = state.finished ? LAST : state.step - 1;
  const address = addressOf(location.pathname, `step=${own === END ? "end" : own + 1}`);
  if (address !== location.pathname + location.search) history.replaceState(null, "", address);
  if (own === END) {
    showUnsaved(-1);
    return showEnding();
  }
  showScene("step");

  const asked = askedOf(state, own);
  const { index, round, covered, answer, closed } = asked;
  const kind = course.steps[index].question?.kind;
  const goal = kind === "goal" && {
    best: answer?.reached ? answer.value : (answer?.waiting.at(-1) ?? answer?.value),
    isReached: Boolean(answer?.reached),
    onTried: closed ? undefined : (/** @type {Api.Settings} */ value) => send(index, { value, round }),
  };
  // A model of the student's own has no settings.
  if (goal && goal.best?.entry) goal.best = undefined;
  const hasExercise = Boolean(course.steps[index].exercise);
  const entry = hasExercise ? (work[index].entry ?? answer?.value.entry) : undefined;
  showStep({ index, round, covered, entry, onDrawn: render, ...(goal || (kind && { answer: answer?.value })) });
  if (hasExercise) {
    const [key, link] = [codeKey(token, index), $("input#own-link").value];
    showClassExercise(index, Boolean(closed), { key, link, round: () => record.state?.steps[index].round ?? 1, send: recorded, onEntry: render });
  }
  showAnswering(asked);
  fillQuestion();
  next.classList.toggle("primary", !covered);
  showStanding(state);
  showGivenMark(state.marks.find(({ step }) => step === index + 1));
  showUnsaved(index);
}

record.onChange = render;

/** @param {number} place */
function turnTo(place) {
  if (!record.state?.roam || place < 0 || place > LAST) return;
  // The keys count from the last step, which the ending only covers.
  own = own === END && place < END ? END - 1 : place;
  render();
}

listenForTurns(turnTo, turnTo, LAST);
$("#ending-back").addEventListener("click", () => turnTo(END - 1));
$("#own-link-open").addEventListener("click", () => $("dialog#elsewhere").showModal());
$("#own-link-copy").addEventListener("click", () => copy($("input#own-link"), $("#own-link-copy")));
placeLinks($("#words"));

takePart(async () => {
  token = await enter();
  $("input#own-link").value = `${course.base}/join/${course.code}#${token}`;
  $("#leave").onclick = () => act(() => leave(token));
  await followClass({ "Shiftlab-Student": token }, (state) => {
    followLecturer(state);
    receive(state);
  });
  showEnd(_("The lecturer has removed you from this class, or has given you a new link."));
});
