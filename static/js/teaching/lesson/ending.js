// This module draws the screen after the last step: what was learnt, and how the answers compared.

import { $, $$, el, setText } from "../../core/dom.js";
import { percent } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { fillNumbers, lesson, placeLinks, rendered, work } from "./page.js";
import { countRight } from "./progress.js";
import { amount } from "./question.js";

export const ending = $("#ending");

// A static site has no labs, so it leaves out what invites the student to one.
for (const link of lesson.exported ? $$(".learnt a[href^='/']:not([href^='//'])", ending) : []) link.closest("li, p")?.remove();
placeLinks($(".learnt", ending));

/**
 * @param {Lessons.PageStep} step
 * @param {Lessons.Question} question
 * @param {import("./page.js").Work} done
 */
function comparison(step, question, { answer, result }) {
  if (result?.credit && !result.correct) return _("{share} of the mark", { share: percent(result.credit, 0) });
  if (question.kind === "goal") return result?.correct ? _("Goal reached") : _("Goal not reached");
  if (!answer) return _("Not answered");
  /** @param {number} value */
  const shown = (value) => el("b", {}, question.kind === "choice" ? rendered("span", step.html.options[value]) : amount(value, question));
  const said = answer.value !== null && [_("You said:"), " ", shown(answer.value)];
  const isSame = result?.correct && question.kind === "choice";
  const right = typeof result?.answer === "number" && !isSame && [_("The answer:"), " ", shown(result.answer)];
  return [said, right].flatMap((part) => (part ? el("span", {}, part) : []));
}

/** @param {(place: number) => string} addressOf */
export function drawEnding(addressOf) {
  const rows = lesson.steps.flatMap((step, place) => {
    if (!step.question) return [];
    const { result, answer } = work[place];
    const tone = result?.correct ? "right" : result && answer?.value !== null ? "wrong" : "open";
    const mark = el("span", { role: "img", "aria-label": { right: _("Right"), wrong: _("Not quite"), open: _("Not answered") }[tone] }, { right: "✓", wrong: "✗", open: "–" }[tone]);
    const row = el("li", { class: tone }, mark, el("a", { href: addressOf(place) }, step.title), el("p", {}, comparison(step, step.question, work[place])));
    fillNumbers(row, result?.numbers ?? {});
    return row;
  });
  $(".compared", ending).hidden = !rows.length;
  setText($(".compared > p", ending), _("{right} of {count} right. A surprise is where you learn most.", { right: countRight(work), count: rows.length }));
  $(".compared ul", ending).replaceChildren(...rows);
}
