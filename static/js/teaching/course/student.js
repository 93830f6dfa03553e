// This module runs a student's page of a course: joining it, what is open and due, and their marks.

import { api, apiWithRetry, credentials } from "../../core/api.js";
import { $, $$, el, setText } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { confirmInstead, confirmLeaving, confirmNumber } from "../classroom/secrets.js";
import { act, addressOf, course, datesOf, forget, keepFresh, onSubmit, outOf, pathOf, recall, showClosed } from "./page.js";
import { questionList } from "./report.js";

const door = $("form#door");

/** @returns {Promise<string>} */
async function enter() {
  const { secret, other, linked } = await recall("student");
  if (secret && other && secret === linked && confirmInstead(other)) await recall("student", { replace: true });
  if (secret) return secret;
  if (linked) setText($(".error", door), _("This link no longer opens the course. Ask your lecturer to let you back in."));
  door.hidden = false;
  return new Promise((resolve) =>
    onSubmit(door, async () => {
      const name = $("input", door).value.trim();
      if (!confirmNumber(name)) return;
      const { secret: token } = await recall("student", { joining: true });
      const waiting = { signal: new AbortController().signal, onWait: (/** @type {string} */ note) => setText($(".error", door), note) };
      resolve((await apiWithRetry(pathOf("students"), { json: { name, token }, ...waiting })).token);
    }),
  );
}

/** @param {Api.ClassReport} one */
function card(one) {
  const { code, title, status, questions, score, possible, extended } = one;
  const done = questions.filter(({ answered }) => answered).length;
  const hasComment = questions.some(({ comment }) => comment);
  const go = status === "closed" ? _("Look back") : !done ? _("Begin") : done < questions.length ? _("Go on") : _("Look back");
  const first = status === "open" && done ? questions.find(({ answered }) => !answered) : undefined;
  const marks = el(
    "details",
    { open: hasComment, "data-code": code },
    el("summary", {}, _("{done} of {count} answered", { done, count: questions.length })),
    questionList(questions, (step) => addressOf(`join/${code}`, { step: `${step}` })),
  );
  const isGrowing = questions.some((question) => question.points === null && question.possible && (question.answered || status === "open"));
  const isToDo = status === "open" && (!done || done < questions.length);
  return el(
    "li",
    {},
    el("div", {}, el("h3", {}, title), el("p", { class: "note" }, datesOf(one)), extended && el("p", { class: "tag" }, _("Your deadline was extended"))),
    score !== null && el("p", { class: "score" }, isGrowing && el("small", {}, _("So far")), outOf(score, possible)),
    questions.length > 0 && marks,
    code && el("a", { class: isToDo ? "button primary" : "button", href: addressOf(`join/${code}`, first && { step: `${first.step}` }) }, go),
  );
}

let drawn = "";

/** @param {Api.CourseReport} report */
function show(report) {
  if (drawn === (drawn = JSON.stringify(report))) return;
  setText($("#own-number"), _("Student {number}", report));
  $("#nothing").hidden = report.classes.length > 0;
  const unfolded = $$("details[data-code][open]").map(({ dataset }) => dataset.code);
  for (const part of $$("section[data-status]")) {
    const classes = report.classes.filter(({ status }) => status === part.dataset.status);
    // What is due soonest comes first.
    if (part.dataset.status === "open") classes.sort((a, b) => (a.deadline ?? "9").localeCompare(b.deadline ?? "9"));
    part.hidden = !classes.length;
    $("ul", part).replaceChildren(...classes.map(card));
  }
  for (const fold of $$("details[data-code]")) fold.open ||= unfolded.includes(fold.dataset.code);
  [door.hidden, $("#course").hidden] = [true, false];
}

$("#closed a").hidden = true;
$("#own-link-open").addEventListener("click", () => $("dialog#elsewhere").showModal());

act(async () => {
  const token = await enter();
  credentials["Shiftlab-Student"] = token;
  $("input#own-link").value = `${course.join_url}#${token}`;
  $("#leave").addEventListener("click", () => {
    if (confirmLeaving()) act(() => forget("student", token));
  });
  keepFresh(
    async () => show(await api(pathOf("me"))),
    (refusal) => showClosed(refusal.problem.status === 404 ? refusal.message : _("Your lecturer has given you a new link, or has taken you off the list. To join again, reload this page.")),
  );
});
