// This module runs the lecturer's page of a homework: progress by question and by student.

import { api } from "../../core/api.js";
import { copy } from "../../core/clipboard.js";
import { $, $$, el, setText } from "../../core/dom.js";
import { localTime, percent, tidy } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { paced } from "../../core/timing.js";
import "./code.js";
import { change, host } from "./host.js";
import { act, course, pathOf, showScene } from "./member.js";
import { showStudents } from "./roster.js";

const deadline = $("input#deadline");
let possible = 0;

/** @param {Classes.Answer | undefined} answer */
function markCell(answer) {
  if (!answer) return el("td", { class: "mark" }, "–");
  if (typeof answer.value === "string") return el("td", { class: "mark", title: answer.value }, _("Written"));
  if (answer.correct === null) return el("td", { class: "mark", title: _("Not marked yet") }, "…");
  if (answer.credit && answer.credit < 1) return el("td", { class: "mark" }, percent(answer.credit, 0));
  return el("td", { class: `mark ${answer.correct ? "right" : "wrong"}` }, answer.correct ? "✓" : "✗");
}

/**
 * @param {number} number
 * @param {Classes.Answer[]} answers
 * @param {number} joined
 */
function showQuestion(number, answers, joined) {
  const [step, row] = [course.steps[number - 1], $(`#questions [data-step="${number}"]`)];
  const right = answers.filter(({ correct }) => correct).length;
  row.hidden = !step.html.prompt && !answers.length;
  row.style.setProperty("--answered", `${(100 * answers.length) / (joined || 1)}%`);
  row.style.setProperty("--right", `${(100 * right) / (joined || 1)}%`);
  const answered = _("{done} of {count} answered", { done: answers.length, count: joined });
  setText($(".count", row), step.question ? `${answered} · ${_("{count} right", { count: right })}` : answered);
  for (const list of $$("details ul", row)) {
    $("details", row).hidden = !answers.length;
    list.replaceChildren(...answers.map(({ student, value }) => el("li", {}, el("b", {}, student), el("p", {}, value))));
  }
}

const refresh = paced(
  () =>
    act(async () => {
      /** @type {[Classes.Student[], Classes.Answer[]]} */
      const [students, answers] = await Promise.all([api(pathOf("students")), api(pathOf("answers"), { query: { wait: "0" } })]);
      course.steps.forEach((_step, at) => showQuestion(at + 1, answers.filter(({ step }) => step === at + 1), students.length));
      const byPlace = new Map(answers.map((answer) => [`${answer.student_id} ${answer.step}`, answer]));
      $("#nobody").hidden = students.length > 0;
      showStudents($("#students tbody"), students, ({ id, score }) => {
        const own = course.steps.flatMap((step, at) => (step.html.prompt ? [byPlace.get(`${id} ${at + 1}`)] : []));
        return [...own.map(markCell), el("td", { class: "mark score" }, `${score ?? 0} / ${possible}`)];
      });
    }),
  2000,
);

$("form#due").addEventListener("submit", (event) => {
  event.preventDefault();
  change({ deadline: deadline.value ? new Date(deadline.value) : null });
});
$("#join-copy").addEventListener("click", () => copy($("input#join-link"), $("#join-copy")));
/** @type {string | null | undefined} */
let shownDeadline;
host((state) => {
  showScene("step");
  if (state.deadline !== shownDeadline) deadline.value = state.deadline ? localTime(state.deadline) : "";
  shownDeadline = state.deadline;
  const time = state.deadline && new Date(state.deadline).toLocaleString(course.lang, { dateStyle: "medium", timeStyle: "short" });
  setText($("#due .note"), state.late ? _("The deadline has passed.") : time ? _("Due {time}", { time }) : _("There is no deadline."));
  setText($("#joined"), _("{present} here, of {joined} who have joined", state));
  possible = tidy(Object.values(state.points).reduce((sum, points) => sum + points, 0));
  refresh();
});
