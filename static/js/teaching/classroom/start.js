// This module runs the form that starts a class, on a lesson's page and in a lab's Share dialog.

import { api, failureMessage } from "../../core/api.js";
import { $, $$, el, setText } from "../../core/dom.js";
import { _, page } from "../../core/page.js";
import { keepInTab, startedHere } from "./secrets.js";

/** @param {string} code */
const hostAddress = (code) => `${page.root}/host/${code}?lang=${page.lang}`;

/**
 * Goes to a new class. Its key enters the address only if the browser cannot store it, since this
 * screen may be the projector.
 * @param {{code: string, host_key: string}} started
 */
export function openClass({ code, host_key: key }) {
  location.assign(hostAddress(code) + (keepInTab("host", code, key) ? "" : `#${key}`));
}

/** @param {HTMLSelectElement} joining */
async function offerCourses(joining) {
  /** @type {Api.ListedCourse[]} */
  const courses = await api("courses");
  for (const { id, title } of courses) {
    if (!joining.querySelector(`[data-course="${id}"]`)) joining.append(el("option", { value: "number", "data-course": id }, _("Their place in the course “{title}”", { title })));
  }
}

/** @param {string} lesson This is a lesson's id or a lab's link. */
export function offerToStart(lesson) {
  const form = $("form#class-form");
  const [start, problem, deadline] = [$("button.primary", form), $(".error", form), $("input[name=deadline]", form)];
  const mode = () => $$("input[name=mode]", form).find((radio) => radio.checked)?.value;
  (form.onchange = () => ($("#class-deadline").hidden = deadline.disabled = mode() !== "homework"))();
  start.disabled = false;
  const joining = $("select[name=ask]", form);
  if (page.is_lecturer) offerCourses(joining).catch(failureMessage);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const due = !deadline.disabled && deadline.value ? new Date(deadline.value) : null;
    setText(problem, due && due < new Date() ? _("That deadline has passed already.") : "");
    if (problem.textContent) return;
    start.disabled = true;
    try {
      const { course } = joining.selectedOptions[0].dataset;
      openClass(await api("classes", { json: { lesson, mode: mode(), ask: joining.value, course, deadline: due } }));
    } catch (error) {
      setText(problem, failureMessage(error));
    }
    start.disabled = false;
  };
  const earlier = startedHere().map(({ code, title, day }) =>
    el("li", {}, el("a", { href: hostAddress(code) }, title), el("span", {}, `${code} · ${new Date(day).toLocaleDateString(page.lang)}`)),
  );
  $("#class-earlier").hidden = !earlier.length;
  $("#class-earlier ul").replaceChildren(...earlier);
}
