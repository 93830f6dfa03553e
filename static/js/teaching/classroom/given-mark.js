// This module shows a student what a person has said of their answer to the step on screen.

import { $, el, setText } from "../../core/dom.js";
import { _ } from "../../core/page.js";

const note = el("p", { class: "given-mark", role: "status", hidden: true });
$("#verdict").before(note);

/** @param {Api.OwnMark | undefined} mark */
export function showGivenMark(mark) {
  const points = mark && mark.points !== null && _("Your mark: {points}", { points: `${mark.points} / ${mark.possible}` });
  setText(note, [points, mark?.comment && _("Comment: {comment}", mark)].filter(Boolean).join("\n"));
  note.hidden = !note.textContent;
}
