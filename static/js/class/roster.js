// These functions draw the lecturer's table of students, with the buttons that remove them.

import { request } from "../api.js";
import { button, el } from "../dom.js";
import { _ } from "../page.js";
import { act } from "./host.js";
import { pathOf } from "./member.js";

/**
 * @param {Classes.Student} one
 * @param {HTMLElement[]} cells These stand between the name and the buttons.
 */
function row({ id, student, named, present }, cells) {
  /** @type {(path: string, question: string) => () => unknown} */
  const remove = (path, question) => () => confirm(question) && act(() => request(pathOf(path), { method: "DELETE" }));
  const dot = el("i", { class: present ? "here" : "away", role: "img", "aria-label": present ? _("Here") : _("Away") });
  const actions = [
    named && button(_("Remove the name"), remove(`students/${id}/name`, _("Give {student} a generated name instead?", { student }))),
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
