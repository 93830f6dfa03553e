// This module runs the lecturer's page of a live class, which is made to be projected.

import { api, request } from "../../core/api.js";
import { $, $$, el, setText } from "../../core/dom.js";
import { ladder } from "../lesson/exercise.js";
import { isAsked, placeLinks, rendered, work } from "../lesson/page.js";
import { goalBanner, writtenBanner } from "../lesson/question.js";
import { question } from "../lesson/stage.js";
import { listenForTurns, next } from "../lesson/turning.js";
import { _ } from "../../core/page.js";
import { paced } from "../../core/timing.js";
import { projectCode, readCode } from "./code.js";
import { END, LAST, showEnding } from "./ending.js";
import { showClassExercise } from "./exercise.js";
import { goalChart } from "./goal.js";
import { change, host, switchWith } from "./host.js";
import { act, course, pathOf, showScene } from "./member.js";
import { showStudents } from "./roster.js";
import { fillQuestion, followLecturer, onScreen, showStep } from "./step.js";
import { histogram, votes, writings } from "./tally.js";

const [tally, reveal, again, roam] = [$("#tally"), $("button#reveal"), $("button#ask-again"), $("input#roam")];
/** @type {Classes.HostState} */
let state;
let drawn = { index: -1, key: "", tally: "" };
/** @type {ReturnType<typeof goalChart> | null} */
let chart = null;
/** The code can be shown to latecomers while the class stays at its step. */
let isInviting = false;

/** @param {Lessons.PageStep} step */
function banner(step) {
  if (step.exercise) return ladder(step);
  if (step.question?.kind === "goal") return goalBanner(step);
  if (!step.html.prompt) return "";
  const options = step.html.options.map((html) => el("li", {}, rendered("span", html)));
  return writtenBanner(step, options.length > 0 && el("ul", { class: "offered" }, options));
}

function drawTally() {
  const { rounds, shown, expected } = state;
  // An exercise's bound may be a number of the run, which comes with its picture.
  const target = state.target && { ...state.target, bound: onScreen.goal?.earned?.bound ?? state.target.bound };
  const result = onScreen.result?.answer ?? null;
  const step = course.steps[drawn.index];
  const now = JSON.stringify([drawn.key, rounds, result, target && [expected, shown, target.bound]]);
  if (now === drawn.tally) return;
  drawn.tally = now;
  // A goal's chart takes the place of the words that explain the goal, so it waits for its first dot.
  if (target && rounds?.some((votes) => votes.length)) {
    chart ??= goalChart(drawn.index, (show) => (step.exercise ? projectCode(drawn.index, show.student) : change({ show })));
    if (!tally.contains(chart.node)) tally.replaceChildren(chart.node);
    chart.show(rounds, target, expected, shown?.step === state.step ? shown.settings : undefined);
  } else if (rounds && !step.question) {
    tally.replaceChildren(writings(rounds));
  } else if (rounds && step.question && result !== null) {
    tally.replaceChildren(step.question.kind === "choice" ? votes(step, rounds, result) : histogram(step.question, rounds, result));
  } else {
    tally.replaceChildren();
  }
  $(".lesson").classList.toggle("tallied", tally.children.length > 0);
  $(".lesson").classList.toggle("for-goal", Boolean(target));
}

/** @param {number} index */
function showQuestion(index) {
  const [step, { round, revealed }] = [course.steps[index], state.steps[index]];
  const key = [index, round, revealed].join();
  if (key === drawn.key) return;
  if (index !== drawn.index) chart = null;
  drawn = { index, key, tally: "" };
  const asks = Boolean(step.html.prompt);
  question.replaceChildren(banner(step));
  [reveal.hidden, again.hidden] = [!asks || revealed, !asks || round >= course.limits.rounds];
  setText(reveal, step.question?.kind === "goal" && !step.exercise?.has_solution ? _("End this") : _("Reveal"));
  reveal.classList.toggle("primary", step.question?.kind !== "goal");
  next.classList.toggle("primary", !isWaiting());
  $("#meter").hidden = !asks;
  $("#read-code").hidden = !step.exercise;
}

/** Tells whether the step on screen has answers that are still hidden. */
const isWaiting = () => !reveal.hidden && course.steps[drawn.index].question?.kind !== "goal";

const refreshStudents = paced(async () => {
  if ($$("dialog#students[open]").length) await act(async () => showStudents($("#students tbody"), await api(pathOf("students"))));
}, 1000);

function render() {
  const { step, present, joined, answered, expected } = state;
  for (const place of $$(".present-count")) setText(place, `${present}`);
  setText($("#joined"), _("{present} here, of {joined} who have joined", { present, joined }));
  roam.checked = state.roam;
  setText($("#begin"), step ? _("Back to the lesson") : _("Begin"));
  refreshStudents();
  if (state.finished) return showEnding();
  showScene(step && !isInviting ? "step" : "lobby");
  if (!step) return;
  const [index, count, { round, revealed }] = [step - 1, answered[step - 1], state.steps[step - 1]];
  showStep({ index, round, covered: isAsked(course.steps[index]) && !revealed, entry: work[index].entry, onDrawn: render });
  if (course.steps[index].exercise) showClassExercise(index, revealed, { round: () => state.steps[index].round, send: (ask) => ask(), onEntry: render });
  showQuestion(index);
  fillQuestion();
  setText($("#meter b"), `${count}`);
  setText($("#meter span"), `${_("of {count} have answered", { count: expected })}${round > 1 ? ` · ${_("Round {number}", { number: round })}` : ""}`);
  $("#meter i").style.width = `${(100 * count) / (expected || 1)}%`;
  again.disabled = !count && !reveal.hidden;
  drawTally();
}

/** @param {"reveal" | "again"} what */
const tellStep = (what) => act(() => request(pathOf(`steps/${state.step}/${what}`), { method: "POST" }));

/** @param {number} place */
const turnTo = (place) => place >= 0 && place <= LAST && change({ step: Math.min(place + 1, END), finished: place === END });

/** @param {boolean} isOn */
function invite(isOn) {
  isInviting = isOn && state.step > 0;
  if (!isOn && !state.step) turnTo(0);
  render();
}

// A clicker has only two buttons, so going forward does whatever comes next.
listenForTurns(turnTo, (place) => {
  if (!state) return;
  if (state.finished) turnTo(place < END ? END - 1 : END);
  else if (isInviting || !state.step) invite(false);
  else if (place > drawn.index && isWaiting()) tellStep("reveal");
  else turnTo(place);
}, LAST);
$("#ending-back").addEventListener("click", () => turnTo(END - 1));
reveal.addEventListener("click", () => tellStep("reveal"));
again.addEventListener("click", () => tellStep("again"));
$("#read-code").addEventListener("click", () => readCode(drawn.index));
switchWith(roam, "roam");
$("#begin").addEventListener("click", () => invite(false));
$("#invite").addEventListener("click", () => invite(true));
for (const opener of $$(".students-open")) {
  opener.addEventListener("click", () => {
    $("dialog#students").showModal();
    refreshStudents({ urgent: true });
  });
}
placeLinks($("#words"));
host((now) => {
  state = now;
  followLecturer(state);
  render();
});
