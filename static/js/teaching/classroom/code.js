// This module lets the lecturer read a class's code, and show one student's to the hall. The code is
// only ever text here.

import { api, apiFile } from "../../core/api.js";
import { $, $$, button, el, setText } from "../../core/dom.js";
import { percent } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { save } from "../../core/save.js";
import { act, course, pathOf } from "./member.js";

/**
 * @param {number} index
 * @returns {Promise<[Api.StudentCode[], typeof import("../../components/exercise/editor.js")]>}
 */
const fetchCode = (index) => Promise.all([api(pathOf(`steps/${index + 1}/code`)), import("../../components/exercise/editor.js")]);

/** @param {Api.StudentCode} code */
const standing = ({ credit }) => (credit === null ? _("Not handed in") : credit === 1 ? _("Goal reached") : _("{share} of the mark", { share: percent(credit, 0) }));

/**
 * Fills the screen with one student's code, and leaves out their name.
 * @param {Api.StudentCode} code
 * @param {HTMLElement} view
 */
function project(code, view) {
  for (const open of $$("dialog[open]")) open.close();
  $("#projected .body").replaceChildren(el("p", { class: "standing" }, standing(code)), view);
  $("dialog#projected").showModal();
}

/** @type {(index: number, student: number) => Promise<boolean>} */
export const projectCode = (index, student) =>
  act(async () => {
    const [every, { codeView }] = await fetchCode(index);
    const code = every.find(({ student_id }) => student_id === student);
    if (code) project(code, codeView(code.source, _("A student's code")));
  });

/** @param {number} index */
export const readCode = (index) =>
  act(async () => {
    const [every, { codeView }] = await fetchCode(index);
    /** @param {Api.StudentCode} code */
    function row(code) {
      const view = () => codeView(code.source, _("A student's code"));
      const details = el("details", {}, el("summary", {}, el("b", {}, code.student), el("span", {}, standing(code))));
      const show = button(_("Put it on the projector, without the name"), () => project(code, view()), { class: null });
      details.addEventListener("toggle", () => details.append(view(), show), { once: true });
      return el("li", {}, details);
    }
    setText($("#code .about"), every.length ? course.steps[index].title : _("Nobody has written any code yet."));
    $("#code ul").replaceChildren(...every.map(row));
    $("dialog#code").showModal();
  });

for (const download of $$(".code-download")) {
  download.addEventListener("click", () => act(async () => save(await apiFile(`${pathOf()}/code.zip`), `shiftlab-code-${course.code}.zip`)));
}
for (const opener of $$("[data-read-code]")) opener.addEventListener("click", () => readCode(Number(opener.dataset.readCode) - 1));
