// This module draws the screen after a class's last step: what was learnt, and how the answers went.

import { api } from "../../core/api.js";
import { $, el, setText } from "../../core/dom.js";
import { percent } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { paced } from "../../core/timing.js";
import { hideExercise } from "../lesson/exercise.js";
import { rendered } from "../lesson/page.js";
import { act, course, pathOf, showScene } from "./member.js";

/** The ending stands at this place, after the last step. */
export const END = course.steps.length;
/** A shared link is no lesson to be finished. */
export const LAST = course.is_link ? END - 1 : END;

const ending = $("#ending");

/** @param {Api.StepResult} result */
function wordsOf({ answered, credit }) {
  if (course.is_lecturer) return [_("answers: {count}", { count: answered }), credit !== null && _("{share} of the mark", { share: percent(credit, 0) })].filter(Boolean).join(" · ");
  if (credit === null) return answered ? _("Saved.") : _("Not answered");
  return credit === 1 ? _("Right") : credit ? _("{share} of the mark", { share: percent(credit, 0) }) : _("Not quite");
}

/** @param {Api.StepResult} result */
function row(result) {
  const tone = course.is_lecturer || result.credit === null ? "open" : result.credit === 1 ? "right" : "wrong";
  const sign = course.is_lecturer ? result.step : result.credit && result.credit < 1 ? "◐" : { right: "✓", wrong: "✗", open: "–" }[tone];
  return el("li", { class: tone }, el("span", { "aria-hidden": "true" }, sign), el("b", {}, course.steps[result.step - 1].title), el("p", {}, wordsOf(result)));
}

const refresh = paced(
  () =>
    act(async () => {
      /** @type {Api.ClassEnding} */
      const { learnt, results } = await api(pathOf("ending"));
      setText($("h2", ending), learnt?.title ?? _("What this lesson covered"));
      $(".learnt div", ending).replaceChildren(learnt ? rendered("div", learnt.html) : el("ul", {}, course.steps.map(({ title }) => el("li", {}, title))));
      $(".compared", ending).hidden = !results.length;
      $(".compared ul", ending).replaceChildren(...results.map(row));
    }),
  2000,
);

/** Call this for each state of the class, since a mark may still come. */
export function showEnding() {
  const isNew = document.documentElement.dataset.scene !== "ending";
  showScene("ending");
  refresh({ urgent: isNew });
  if (!isNew) return;
  hideExercise();
  $("h2", ending).focus({ preventScroll: true });
  scrollTo({ top: 0, behavior: "instant" });
}
