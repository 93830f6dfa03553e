// This module runs the screen that goes through everyone's answers to one question.

import { api, credentials } from "../../core/api.js";
import { $, $$, button, el, setText } from "../../core/dom.js";
import { _, page } from "../../core/page.js";
import { recall as recallInClass } from "../classroom/secrets.js";
import { act, course, keepFresh, onSubmit, outOf, recall, showClosed, tell, update, when } from "./page.js";

const { code, exercises } = /** @type {Courses.MarkingPage} */ (page);
const [paper, filter, points, comment] = [$("form#paper"), $("select#filter"), $("input#points"), $("textarea#comment")];
const [worthForm, tabs] = [$("form#worth"), $$("button", $("#steps"))];
const worthField = $("input", worthForm);
const asked = new URLSearchParams(location.search);

const firstTab = tabs.find(({ dataset }) => dataset.step === asked.get("step")) ?? tabs.find(({ dataset }) => "byHand" in dataset) ?? tabs[0];
let step = Number(firstTab?.dataset.step);
/** @type {Api.StepMarks} */
let marks = { points: NaN, answers: [] };
/** The student on screen, or 0 for nobody. */
let current = Number(asked.get("student"));
/** This is what the form held when it was last filled. */
let filled = "";
/** Each save adds one, so that a list which was asked for before it is known to be old. */
let saves = 0;
/** @type {() => Promise<unknown>} */
let refresh;

const typed = () => JSON.stringify([points.value, comment.value]);
const isEdited = () => !paper.hidden && typed() !== filled;
/** @param {Api.MarkedAnswer} one */
const passes = (one) => (filter.value === "waiting" ? one.waits : filter.value === "everyone" || one.answer !== null || one.given !== null);
const queue = () => marks.answers.filter((one) => one.student_id === current || passes(one));
const onScreen = () => marks.answers.find((one) => one.student_id === current);

/** @param {Api.MarkedAnswer} one */
function queueRow(one) {
  const mark = one.waits && marks.points ? el("i", { role: "img", "aria-label": _("Not marked yet") }) : el("b", {}, one.given ?? one.computed ?? "–");
  const attributes = { type: "button", "data-id": one.student_id, "aria-current": one.student_id === current ? "true" : null, onclick: () => move(one.student_id) };
  return el("li", {}, el("button", attributes, el("span", {}, one.name || one.student), mark));
}

/** @param {Api.MarkedAnswer} one */
function standingOf({ sent, answer, computed, given, marker }) {
  const by = marker ? _("Marked by {name}", { name: marker }) : _("Marked by the lecturer");
  const handedIn = sent ? _("Sent {time}", { time: when(sent) }) : answer !== null && _("A draft, which was not handed in");
  return [handedIn, computed !== null && _("Computed: {points}", { points: outOf(computed, marks.points) }), given !== null && by].filter(Boolean).join(" · ");
}

/** @param {boolean} isAnother Whether the form is to be filled anew, whatever was typed into it. */
function show(isAnother) {
  const keepsForm = !isAnother && isEdited();
  const [one, line] = [onScreen(), queue()];
  const answered = marks.answers.filter(({ sent, given }) => sent || given !== null);
  setText($("#progress"), marks.points ? _("{done} of {count} marked", { done: answered.filter(({ waits }) => !waits).length, count: answered.length }) : "");
  update($("#queue ul"), line.map(queueRow));
  [paper.hidden, $("#nobody").hidden] = [!one, Boolean(one)];
  history.replaceState(null, "", `?${new URLSearchParams({ step: `${step}`, ...(one && { student: `${current}` }), lang: page.lang })}`);
  if (!one) return;
  setText($("h3", paper), one.name ? `${one.name} · ${one.student}` : one.student);
  setText($("#place"), `${line.indexOf(one) + 1} / ${line.length}`);
  update($("#answer"), [one.answer === null ? el("p", { class: "note" }, _("No answer")) : el(exercises.includes(step) ? "pre" : "p", {}, one.answer)]);
  setText($("#standing"), standingOf(one));
  [$("#outdated").hidden, $("#worthless").hidden, $("#giving").hidden] = [!one.outdated, marks.points > 0, !marks.points];
  $("#take-back").hidden = one.given === null && !one.comment;
  $("button#previous").disabled = line[0] === one;
  [points.max, points.placeholder] = [`${marks.points}`, `${one.computed ?? ""}`];
  const stops = Number.isInteger(marks.points) && marks.points > 1 && marks.points <= 5 ? [...Array(marks.points + 1).keys()] : [0, Number((marks.points / 2).toFixed(2)), marks.points];
  update($("#quick"), stops.map((value) => button(`${value}`, () => give(value), { class: "" })));
  if (!keepsForm) {
    [points.value, comment.value] = [`${one.given ?? ""}`, one.comment];
    filled = typed();
  }
  showPressed();
  const [list, row] = [$("#queue ul"), $("#queue [aria-current]")];
  if (isAnother) list.scrollTo({ top: row.offsetTop - list.clientHeight / 2, left: row.offsetLeft - list.clientWidth / 3 });
}

function showPressed() {
  for (const stop of $$("#quick button")) stop.setAttribute("aria-pressed", `${stop.textContent === points.value}`);
}

/** @param {number} value */
function give(value) {
  points.value = `${value}`;
  showPressed();
}

/** @param {Api.Marking} json */
async function put(json) {
  const within = marks;
  /** @type {Api.MarkedAnswer} */
  const saved = await api(`classes/${code}/marks/${step}/${current}`, { method: "PUT", json });
  saves++;
  for (const list of new Set([within, marks])) list.answers = list.answers.map((one) => (one.student_id === saved.student_id ? saved : one));
}

const saveForm = () => put({ points: points.value && marks.points ? points.valueAsNumber : null, comment: comment.value });
/** Whatever was typed is saved before the screen turns. Tells whether it may. */
const mayLeave = async () => !isEdited() || (paper.reportValidity() && act(saveForm, paper));

/** @param {number} id */
async function move(id) {
  if (!(await mayLeave())) return;
  current = id;
  show(true);
}

async function load() {
  const [wanted, savesBefore] = [step, saves];
  /** @type {[Api.HostView, Api.StepMarks]} */
  const [state, found] = await Promise.all([api(`classes/${code}`), api(`classes/${code}/marks/${step}`, { query: { wait: "0" } })]);
  if (wanted !== step || savesBefore !== saves) return;
  const isFirst = Number.isNaN(marks.points);
  if (found.points !== marks.points) worthField.value = `${found.points}`;
  marks = found;
  if (isFirst && !current) current = (queue().find(({ waits }) => waits) ?? queue()[0])?.student_id ?? 0;
  for (const tab of tabs) {
    tab.setAttribute("aria-pressed", `${Number(tab.dataset.step) === step}`);
    setText($("small", tab), `/ ${state.points[tab.dataset.step ?? ""]}`);
  }
  for (const prompt of $$("#asked h2")) prompt.hidden = Number(prompt.dataset.step) !== step;
  $("#course").hidden = false;
  if (isFirst) $("#steps").scrollLeft = $("#steps [aria-pressed=true]").offsetLeft - 40;
  show(isFirst);
}

for (const tab of tabs) {
  tab.addEventListener("click", async () => {
    if (!(await mayLeave())) return;
    [step, current, marks, paper.hidden] = [Number(tab.dataset.step), 0, { points: NaN, answers: [] }, true];
    await refresh();
  });
}
onSubmit(paper, async () => {
  if (isEdited() || onScreen()?.outdated) await saveForm();
  const line = queue();
  const following = line[line.findIndex((one) => one.student_id === current) + 1];
  current = following?.student_id ?? current;
  show(true);
  if (!following) tell(_("That was the last one. Everything is saved."));
  // On a phone, the keyboard would cover the next answer.
  else if (marks.points && matchMedia("(hover: hover)").matches) points.select();
});
onSubmit(worthForm, async () => {
  await api(`classes/${code}`, { method: "PATCH", json: { points: { [step]: worthField.valueAsNumber } } });
  await refresh();
});
$("#previous").addEventListener("click", () => move(queue()[queue().findIndex((one) => one.student_id === current) - 1].student_id));
$("#take-back").addEventListener("click", async () => (await act(() => put({}), paper)) && show(true));
filter.addEventListener("change", () => move(marks.answers.find(passes)?.student_id ?? 0));
points.addEventListener("input", showPressed);
comment.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && $("#next").click());
addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());
for (const image of $$("img[data-image]")) image.remove();

act(async () => {
  const host = await recallInClass("host", code, {}, tell);
  const assistant = course.course && !host.secret && !course.is_lecturer ? await recall("assistant") : null;
  const secret = host.secret ?? assistant?.secret;
  if (secret) credentials["Shiftlab-Host"] = secret;
  worthField.disabled = $("button", worthForm).hidden = Boolean(assistant);
  if (!tabs.length) $("#course").hidden = false;
  else refresh = keepFresh(load, ({ message, problem }) => showClosed(problem.status === 404 ? message : _("This page is for the lecturer and the assistants. Open it from your own link.")));
});
