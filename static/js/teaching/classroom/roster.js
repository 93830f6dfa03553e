// These functions draw the lecturer's table of students, with the buttons that remove or readmit them.

import { api, request } from "../../core/api.js";
import { copy } from "../../core/clipboard.js";
import { $, button, el, setText } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { act, course, pathOf } from "./member.js";

/** @param {Classes.Student} one */
async function readmit({ id, student, named }) {
  if (!confirm(_("Let {student} back in, with their answers? Their old link and browser stop working.", { student }))) return;
  $("input#readmitted-link").value = (await api(pathOf(`students/${id}/readmit`), { method: "POST" })).url;
  const words =
    named && course.ask === "number"
      ? _("{student} can now join again with that number, once, within a day. Or copy their new link, and send it to them alone.", { student })
      : _("Copy the new link of {student}, and send it to them alone.", { student });
  setText($("#readmitted-how"), words);
  $("#readmitted-copy").onclick = () => copy($("input#readmitted-link"), $("#readmitted-copy"));
  $("dialog#readmitted").showModal();
}

/**
 * @param {Classes.Student} one
 * @param {HTMLElement[]} cells These stand between the name and the buttons.
 */
function row(one, cells) {
  const { id, student, named, present } = one;
  /** @type {(path: string, question: string) => () => unknown} */
  const remove = (path, question) => () => confirm(question) && act(() => request(pathOf(path), { method: "DELETE" }));
  const dot = el("i", { class: present ? "here" : "away", role: "img", "aria-label": present ? _("Here") : _("Away") });
  const actions = [
    button(_("Let back in"), () => act(() => readmit(one))),
    named && !course.course && button(_("Remove the name"), remove(`students/${id}/name`, _("Give {student} a generated name instead?", { student }))),
    button(_("Remove"), remove(`students/${id}`, _("Remove {student} with all their answers?", { student }))),
  ];
  return el("tr", { "data-id": id }, el("th", { scope: "row" }, dot, student), cells, el("td", { class: "actions" }, actions));
}

/**
 * Replaces only the rows that have changed, so that a button stays under the pointer.
 * @param {HTMLElement} body
 * @param {Classes.Student[]} students
 * @param {(student: Classes.Student) => HTMLElement[]} [cellsOf]
 */
export function showStudents(body, students, cellsOf = () => []) {
  const earlier = new Map([...body.children].map((one) => [one.getAttribute("data-id"), one]));
  for (const student of students) {
    const [now, before] = [row(student, cellsOf(student)), earlier.get(`${student.id}`)];
    earlier.delete(`${student.id}`);
    if (!before) body.append(now);
    else if (!before.isEqualNode(now)) before.replaceWith(now);
  }
  for (const gone of earlier.values()) gone.remove();
}
