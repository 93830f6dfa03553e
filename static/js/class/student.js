// This module runs a student's page: joining, waiting, and following the class from step to step.

import { apiWithRetry, failureMessage } from "../api.js";
import { copy } from "../clipboard.js";
import { $, $$, setText } from "../dom.js";
import { addressOf, placeLinks, remember, work } from "../lesson/page.js";
import { focusStep, openStep, question, verdict } from "../lesson/stage.js";
import { listenForTurns, markStep, marks, next, previous } from "../lesson/turning.js";
import { _ } from "../page.js";
import { answerForm, onSaved, send, showReceipt } from "./answering.js";
import { course, followClass, ownSecret, pathOf, showEnd, showScene } from "./member.js";
import { forget, keep, kept } from "./secrets.js";
import { adoptShown, drawStep, isAsked } from "./step.js";

const door = $("form#door");
/** @type {Classes.StudentState | null} */
let state = null;
/** A student who may roam is at this step. */
let own = Math.max(course.steps.findIndex((_step, at) => `${at + 1}` === new URLSearchParams(location.search).get("step")), 0);
let drawn = { index: -1, key: "" };

/**
 * @param {Classes.StudentState} now
 * @param {number} index
 */
function askedOf(now, index) {
  const { round, revealed } = now.steps[index];
  const answer = now.answers.find(({ step }) => step === index + 1);
  const closed = now.late ? _("The deadline has passed.") : revealed ? _("The lecturer has closed this question.") : "";
  return { index, round, answer, closed };
}

function render() {
  if (!state) return;
  const { roam, student, deadline, answers, shown } = state;
  for (const place of $$(".own-name")) setText(place, student);
  document.documentElement.classList.toggle("led", !roam);
  if (!roam && !state.step) return showScene("lobby");
  showScene("step");
  const index = (own = roam ? own : state.step - 1);
  const [step, asked] = [course.steps[index], askedOf(state, index)];
  const covered = isAsked(step) && !(course.mode === "live" ? state.steps[index].revealed : asked.answer?.final);

  const questions = course.steps.flatMap((one, at) => (one.question || one.written ? at + 1 : []));
  const done = questions.filter((number) => answers.some((answer) => answer.step === number));
  marks.forEach((mark, at) => mark.classList.toggle("unanswered", questions.includes(at + 1) && !done.includes(at + 1)));
  const due = deadline && new Date(deadline).toLocaleString(course.lang, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  const progress = questions.length && _("{done} of {count} answered", { done: done.length, count: questions.length });
  setText($("#standing"), course.mode === "live" ? student : [progress, due && _("Due {time}", { time: due })].filter(Boolean).join("\n"));

  const key = [index, asked.round, covered, asked.closed, shown?.step === index + 1 && shown.serial].join();
  if (key !== drawn.key) {
    adoptShown(state);
    if (index !== drawn.index) turnPage(index);
    drawn = { index, key };
    verdict.replaceChildren();
    question.replaceChildren((isAsked(step) && !covered ? null : answerForm(asked)) ?? "");
    next.classList.toggle("primary", !covered);
    const onTried = asked.closed ? undefined : (/** @type {Api.Settings} */ chosen) => send(asked, chosen);
    drawStep({ index, covered, answer: asked.answer?.value, onTried });
  }
  showReceipt(asked);
}

/** @param {number} index */
function turnPage(index) {
  markStep(index);
  openStep(index);
  focusStep(index);
  previous.classList.toggle("absent", !course.steps[index - 1]);
  next.classList.toggle("absent", !course.steps[index + 1]);
  history.replaceState(null, "", addressOf(location.pathname, `step=${index + 1}`));
}

/**
 * Lets the next person at a shared computer join as themselves.
 * @param {string} token
 */
function leave(token) {
  if (!confirm(_("This browser will forget you. Your answers stay, but you can come back to them only with your own link."))) return;
  forget("student", course.code, token);
  work.forEach((_done, index) => (work[index] = { chosen: {} }));
  remember();
  location.replace(addressOf(location.pathname, ""));
}

/** @param {string} token */
async function attend(token) {
  $("input#own-link").value = `${course.base}/join/${course.code}#${token}`;
  $("#leave").onclick = () => leave(token);
  const refusal = await followClass({ "Shiftlab-Student": token }, (now) => {
    state = now;
    render();
  });
  forget("student", course.code, token);
  if (refusal.problem.status === 404) return showEnd(_("The lecturer has deleted this class."));
  if (state) return showEnd(_("The lecturer has removed you from this class."));
  showScene("door");
}

// The page makes the token, so that a join whose reply was lost does not make a second student.
const newToken = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

door.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [join, problem] = [$("button", door), $(".error", door)];
  // Another tab may have joined since this one opened, as when the QR code was scanned twice.
  const token = kept("student", course.code) ?? newToken;
  const json = { name: $$("input", door)[0]?.value, token };
  join.disabled = true;
  keep("student", course.code, token);
  try {
    await apiWithRetry(pathOf("students"), { json, signal: new AbortController().signal, onWait: (note) => setText(problem, note) });
    attend(token);
  } catch (error) {
    setText(problem, failureMessage(error));
    join.disabled = false;
  }
});

onSaved((answer) => {
  if (state?.steps[answer.step - 1].round === answer.round) state.answers = [answer, ...state.answers.filter(({ step }) => step !== answer.step)];
  render();
});
listenForTurns((place) => {
  if (!state?.roam || !course.steps[place]) return;
  own = place;
  render();
});
$("#own-link-open").addEventListener("click", () => $("dialog#elsewhere").showModal());
$("#own-link-copy").addEventListener("click", () => copy($("input#own-link"), $("#own-link-copy")));
placeLinks($("#words"));

const known = ownSecret("student");
if (known) attend(known);
else showScene("door");
