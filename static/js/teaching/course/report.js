// This module lists one student's marks in one class, for the student and for the staff.

import { el } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { outOf } from "./page.js";

/** @param {Api.QuestionMark} question */
function markOf({ answered, points, possible }) {
  if (points !== null && possible) return el("b", { class: points === possible ? "full" : null }, outOf(points, possible));
  return el("span", { class: "note" }, !answered ? _("No answer") : possible ? _("Not marked yet") : _("Answered"));
}

/**
 * @param {Api.QuestionMark[]} questions
 * @param {(step: number) => string} addressOf This gives the place where a step is answered or marked.
 */
export const questionList = (questions, addressOf) =>
  el(
    "ol",
    { class: "questions" },
    questions.map((question) =>
      el(
        "li",
        {},
        el("a", { href: addressOf(question.step) }, question.title),
        markOf(question),
        question.comment && el("blockquote", {}, question.comment),
      ),
    ),
  );
