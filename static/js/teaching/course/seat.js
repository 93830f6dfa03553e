// This module runs the dialog about one student: their marks, their deadlines and who they are.

import { api, request } from "../../core/api.js";
import { copy } from "../../core/clipboard.js";
import { $, button, el, setText } from "../../core/dom.js";
import { localTime } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { markingAddress, nameOf } from "./overview.js";
import { act, datesOf, outOf, pathOf, when } from "./page.js";
import { questionList } from "./report.js";

const dialog = $("dialog#student");

/** @typedef {(work: () => Promise<unknown>) => Promise<unknown>} Change This also draws the dialog anew. */

/**
 * The link stays covered, since this screen may be the projector.
 * @param {string} url
 * @param {string} words
 */
export function secretLink(url, words) {
  const link = el("input", { type: "text", class: "covered", readonly: true, value: url, "aria-label": words });
  const trigger = el("button", { type: "button", class: "primary" }, _("Copy"));
  trigger.addEventListener("click", () => copy(link, trigger));
  return el("div", { class: "copyable issued" }, el("p", {}, words), link, trigger);
}

/**
 * @param {Api.ClassReport} one
 * @param {number} id
 * @param {Change} change
 */
function extension({ code, deadline, extended }, id, change) {
  const field = el("input", { type: "datetime-local", required: true, value: deadline && localTime(deadline), "aria-label": _("A later deadline") });
  /** @param {Date | null} time */
  const put = (time) => change(() => request(`classes/${code}/students/${id}/deadline`, { method: "PUT", json: { deadline: time } }));
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    put(new Date(field.value));
  };
  return el("form", { class: "inline", onsubmit }, field, el("button", {}, _("Extend the deadline")), extended && button(_("Take it back"), () => put(null)));
}

/**
 * @param {Api.SeatRow} student
 * @param {Api.Overview} overview
 * @param {Change} change
 */
function remedies(student, { links_only: isLinksOnly }, change) {
  const { id, number, joined, listed, contested } = student;
  const [path, who] = [pathOf(`students/${id}`), nameOf(student)];
  async function readmit() {
    if (!confirm(_("Let {student} back in, with their answers? Their old link and browser stop working.", { student: who }))) return;
    const words = isLinksOnly
      ? _("Copy the new link of {student}, and send it to them alone.", { student: who })
      : _("{student} can now join again with that number, once, within a day. Or copy their new link, and send it to them alone.", { student: who });
    let url = "";
    await change(async () => ({ url } = await api(`${path}/readmit`, { method: "POST" })));
    if (url) $(".body", dialog).prepend(secretLink(url, words));
  }
  function renumber() {
    const right = prompt(_("Whoever joined as {number} keeps their answers under another number. Which is really theirs?", { number }));
    if (right) change(() => request(path, { method: "PATCH", json: { number: right } }));
  }
  function clear() {
    if (confirm(_("Remove all answers and marks of {student}? This cannot be undone.", { student: who }))) change(() => request(path, { method: "DELETE" }));
  }
  /** @type {(label: string, onclick: () => unknown, note: string) => HTMLElement} */
  const row = (label, onclick, note) => el("li", {}, el("span", {}, note), button(label, onclick, { class: "" }));
  const hasWork = joined || !listed || student.scores.some((score) => score !== null);
  return el(
    "ul",
    { class: "rows remedies" },
    listed && (joined || isLinksOnly) && row(_("Let back in"), readmit, _("They have lost their phone or their link.")),
    joined && row(_("Correct the number"), renumber, _("Another student typed this number by mistake.")),
    hasWork && row(listed ? _("Clear the number") : _("Remove"), clear, listed ? _("Someone else joined as them, and that work must go.") : _("They have left for good.")),
    contested && row(_("Dismiss"), () => change(() => request(path, { method: "PATCH", json: { dismiss_claim: true } })), _("The first to join was the right one.")),
  );
}

/**
 * @param {number} id
 * @param {() => Promise<Api.Overview>} reload
 */
export async function openStudent(id, reload) {
  /** @type {Change} */
  const change = (work) => act(() => work().then(draw), dialog);
  async function draw() {
    const overview = await reload();
    const student = overview.students.find((one) => one.id === id);
    if (!student) return dialog.close();
    /** @type {Api.CourseReport} */
    const { classes } = await api(pathOf(`students/${id}`));
    const [isLecturer, unfolded] = [!overview.assistant, dialog.querySelector("details[open]")?.getAttribute("data-code")];
    const standing = !student.listed ? _("Dropped from the list") : student.joined ? _("Joined") : _("Not joined");
    const folds = classes.map((one) =>
      el(
        "details",
        { "data-code": one.code, open: one.code === unfolded },
        el("summary", {}, el("span", {}, one.title), one.extended && el("span", { class: "tag" }, _("Extended")), el("b", {}, outOf(one.score, one.possible))),
        el("p", { class: "note" }, datesOf(one)),
        questionList(one.questions, (step) => markingAddress(one.code, step, id)),
        isLecturer && one.deadline && extension(one, id, change),
      ),
    );
    const claim = student.contested && el("p", { class: "notice" }, _("Someone tried to join with this number on {time}, after it was taken. Ask the student what happened.", { time: when(student.contested) }));
    const help = isLecturer && remedies(student, overview, change);
    const parts = claim ? [claim, help, ...folds] : [...folds, help];
    setText($("h2", dialog), nameOf(student));
    $(".body", dialog).replaceChildren(el("div", {}, el("p", { class: "note" }, `${student.number} · ${standing}`), parts));
    if (!dialog.open) dialog.showModal();
  }
  $(".body", dialog).replaceChildren();
  setText($(".error", dialog), "");
  await act(draw);
}
