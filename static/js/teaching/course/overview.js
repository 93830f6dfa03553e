// This module draws a course at a glance: its classes, its hardest questions and its students.

import { $, $$, button, el, setText } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { addressOf, datesOf, outOf, update } from "./page.js";

const HARDEST = 5;
const [search, filter] = [$("input#search"), $("select#filter")];

/** @type {Api.Overview} */
let shown;
/** @type {{onStudent: (id: number) => unknown, onEdit?: (code: string) => unknown}} */
export const reactions = { onStudent() {} };

/** @param {{questions: Api.QuestionTally[]}[]} classes */
export const countToMark = (classes) => classes.flatMap(({ questions }) => questions).reduce((sum, { to_mark }) => sum + to_mark, 0);
/** @type {(code: string, step?: number, student?: number) => string} */
export const markingAddress = (code, step, student) => addressOf(`host/${code}/marking`, { ...(step && { step: `${step}` }), ...(student && { student: `${student}` }) });
/** @param {Api.SeatRow} student */
export const nameOf = ({ name, number }) => name || number;
/** @param {Api.SeatRow} student */
const isIdle = ({ scores }) => scores.every((score) => score === null);
/** @type {(share: number, kind?: string) => HTMLElement} */
const bar = (share, kind = "") => el("span", { class: `bar ${kind}`, style: `--share: ${(100 * share).toFixed(1)}%` });

/** @param {string} value */
function showOnly(value) {
  [filter.value, search.value] = [value, ""];
  showStudents();
  $("#students").scrollIntoView();
}

/**
 * @param {Api.ClassTally} one
 * @param {number} listed
 */
function classCard(one, listed) {
  const { code, title, started, mean, possible, status, questions } = one;
  const [toMark, { onEdit }] = [countToMark([one]), reactions];
  const waiting = questions.find(({ to_mark }) => to_mark);
  const unpaid = questions.find(({ points, answered, marked }) => !points && answered > marked);
  const progress = el(
    "div",
    { class: "progress" },
    bar(started / (listed || 1)),
    el("span", {}, _("{done} of {count} have started", { done: started, count: listed })),
    started < listed && button(_("Who has not?"), () => showOnly(code)),
  );
  return el(
    "li",
    { "data-code": code },
    el("div", {}, el("h3", {}, title), el("p", { class: "note" }, datesOf(one))),
    el("p", { class: "score" }, el("small", {}, _("Mean")), outOf(mean === null ? null : Number(mean.toFixed(1)), possible)),
    status !== "coming" && listed > 0 && progress,
    el(
      "p",
      { class: "actions" },
      el("a", { class: toMark ? "button primary" : "button", href: markingAddress(code, (waiting ?? unpaid)?.step) }, toMark ? _("To mark: {count}", { count: toMark }) : _("Points and marks")),
      onEdit && el("a", { class: "button", href: addressOf(`host/${code}`) }, one.mode === "live" ? _("Lead the class") : _("Follow the class")),
      onEdit && button(_("Title and dates"), () => onEdit(code), { class: "" }),
      unpaid && el("span", { class: "note" }, _("The written answers to step {step} are worth no points yet.", unpaid)),
    ),
  );
}

function showHardest() {
  const questions = shown.classes.flatMap((within) => within.questions.map((one) => ({ ...one, within, share: one.wrong / one.marked })));
  // One wrong answer out of one says less than sixty out of eighty.
  const weight = (/** @type {Api.QuestionTally} */ { wrong, marked }) => wrong / (marked + 3);
  const hardest = questions.filter(({ wrong }) => wrong).sort((a, b) => weight(b) - weight(a));
  $("#hardest").hidden = !hardest.length;
  const rows = hardest.slice(0, HARDEST).map(({ within, step, title, share, wrong, marked }) =>
    el(
      "li",
      {},
      el("a", { href: markingAddress(within.code, step) }, title),
      el("b", {}, `${Math.round(100 * share)}%`),
      bar(share, "wrong"),
      el("span", { class: "note" }, `${within.title} · ${_("{wrong} of {marked} wrong", { wrong, marked })}`),
    ),
  );
  update($("#hardest ol"), rows);
}

/** @returns {[string, string, (student: Api.SeatRow) => boolean][]} */
const filters = () => [
  ["", _("Everyone"), ({ listed }) => listed],
  ["absent", _("Have not joined"), ({ listed, joined }) => listed && !joined],
  ["idle", _("Have not started"), (student) => student.listed && isIdle(student)],
  ...shown.classes.map(({ code, title }, at) => /** @type {ReturnType<typeof filters>[0]} */ ([code, _("Have not started {title}", { title }), ({ listed, scores }) => listed && scores[at] === null])),
  ["dropped", _("Dropped from the list"), ({ listed }) => !listed],
];

/** @param {Api.SeatRow} student */
function studentRow(student) {
  const { id, name, number, joined, contested, scores } = student;
  const opener = el("button", { type: "button", onclick: () => reactions.onStudent(id) }, el("b", {}, nameOf(student)), name && el("span", {}, number));
  const tag = contested ? el("span", { class: "tag" }, _("Claimed twice")) : !joined && el("span", { class: "note" }, _("Not joined"));
  return el("tr", { "data-id": id }, el("th", { scope: "row" }, opener, tag), scores.map((score) => el("td", { class: score === null ? "none" : null }, score ?? "–")));
}

function showStudents() {
  const [[, , passes]] = [...filters().filter(([value]) => value === filter.value), ...filters()];
  const sought = search.value.trim().toLowerCase();
  const students = shown.students.filter((one) => passes(one) && `${one.name} ${one.number}`.toLowerCase().includes(sought));
  const heads = shown.classes.map(({ title, possible }) => el("th", { scope: "col" }, title, el("small", {}, `/ ${possible}`)));
  update($("#students thead"), [el("tr", {}, el("th", { scope: "col" }, _("Student")), heads)]);
  update($("#students tbody"), students.map(studentRow));
  setText($("#shown"), _("Shown: {count}", { count: students.length }));
}

/** @param {Api.Overview} overview */
export function showOverview(overview) {
  shown = overview;
  const { title, assistant, classes, students, id_column: column, links_only: isLinksOnly } = overview;
  const listed = students.filter((one) => one.listed);
  setText($("#course h1"), title);
  setText($("#role"), assistant ? _("Assistant: {name}", { name: assistant }) : _("Course"));
  $("#no-list").hidden = column !== null;
  for (const part of $$("#figures, #students, [data-grades]")) part.hidden = column === null;
  const figures = [listed.length, listed.filter(({ joined }) => joined).length, listed.filter(isIdle).length, countToMark(classes)];
  $$("#figures dd").forEach((figure, at) => setText(figure, figures[at].toLocaleString(document.documentElement.lang)));
  const contested = students.filter((one) => one.contested);
  $("#claims").hidden = !contested.length;
  update($("#claims .actions"), contested.map((one) => button(`${one.number} ${one.name}`, () => reactions.onStudent(one.id), { class: "", "data-id": one.id })));
  $("#no-classes").hidden = classes.length > 0;
  update($("#classes"), classes.map((one) => classCard(one, listed.length)));
  setText($("#how-joined"), isLinksOnly ? _("Students join with their personal links. This one brings them back.") : column ? _("It serves all term. Students type their “{column}” once.", { column }) : "");
  showHardest();
  const chosen = filter.value;
  update(filter, filters().map(([value, words]) => el("option", { value }, words)));
  filter.value = filters().some(([value]) => value === chosen) ? chosen : "";
  showStudents();
  $("#course").hidden = false;
}

for (const field of [search, filter]) field.addEventListener("input", showStudents);
