// This module tells a student what the server has recorded, and what it has not.

import { $, button, setText } from "../../core/dom.js";
import { percent, same } from "../../core/format.js";
import { fillNumbers, remember, rendered, work } from "../lesson/page.js";
import { amount } from "../lesson/question.js";
import { _ } from "../../core/page.js";
import { course } from "./member.js";
import { record, stalled } from "./record.js";
import { isLent, onScreen, settingsText } from "./step.js";

/**
 * Gives an answer in a few words.
 * @param {Classes.OwnAnswer} answer
 */
function answerText({ step: number, value, score }) {
  const step = course.steps[number - 1];
  if (step.question?.kind === "guess" || step.question?.kind === "number") return amount(value, step.question);
  if (step.question?.kind === "choice") {
    const option = rendered("span", step.html.options[value]);
    fillNumbers(option, onScreen.numbers);
    return _("“{words}”", { words: option.textContent });
  }
  if (!step.question) {
    const letters = [...value];
    const words = letters.length > 40 ? letters.slice(0, 30).join("") + "…" : value;
    return _("“{words}”", { words });
  }
  const how = step.exercise ? "" : value.entry ? _("your own model") : settingsText(number - 1, value);
  const result = score === null ? "" : amount(score, { ...step.question, unit: step.score_unit ?? null });
  return result && how ? _("{result} ({how})", { result, how }) : result || how;
}

/** @param {Classes.OwnAnswer} answer */
function goalText(answer) {
  const value = answerText(answer);
  if (answer.reached) return _("Saved: you reached the goal with {value}.", { value });
  if (answer.credit) return _("Saved: your best is {value}, which earns {share} of the mark.", { value, share: percent(answer.credit, 0) });
  if (answer.waiting.length) return _("Your try is saved, and is being checked.");
  return _("Saved: your best is {value}, which is short of the goal.", { value });
}

/** @param {Classes.Asked} asked */
function recordText({ index, round, answer, earlier, closed }) {
  const { question } = course.steps[index];
  if (answer && question?.kind === "goal") return [goalText(answer), closed];
  if (answer && !question) return [_("Saved."), closed];
  if (answer) return [_("Saved: {value}.", { value: answerText(answer) }), answer.final ? "" : closed || _("You can change it until the result is shown.")];
  const counts = earlier && _("Your answer of round {number} counts: {value}.", { number: earlier.round, value: answerText(earlier) });
  if (closed) return [closed, counts || _("You have no saved answer.")];
  return [round > 1 && _("Asked again. What do you think now?"), counts];
}

/**
 * Tells whether the picture reaches the goal with settings that the student has not sent.
 * @param {Classes.Asked} asked
 */
export const isUnclaimed = ({ index, answer }) =>
  Boolean(onScreen.goal?.correct) && !course.steps[index].exercise && !work[index].isLent && !work[index].unsent?.length && !answer?.reached && !answer?.waiting.some((tried) => same(tried, onScreen.settings));

/**
 * @param {Classes.Asked} asked
 * @returns {{words: string, tone: "saved" | "waiting"}}
 */
export function receiptOf(asked) {
  const { index, answer, closed } = asked;
  const { unsent, draft } = work[index];
  const { question } = course.steps[index];
  if (unsent?.length) return { words: stalled.has(index) ? `${_("Not saved yet.")} ${_("Keep this page open.")}` : _("Sending…"), tone: "waiting" };
  if (draft !== undefined && draft !== answer?.value && !closed && !answer?.final) {
    const before = answer ? [_("Your saved answer is {value}.", { value: answerText(answer) })] : recordText(asked);
    return { words: [_("Not saved yet."), ...before].filter(Boolean).join(" "), tone: "waiting" };
  }
  const isGoal = question?.kind === "goal";
  const aside = isGoal && isLent(index, answer?.value) ? _("Your lecturer opened these settings, so they do not count for you.") : isUnclaimed(asked) && _("These settings would reach the goal, but are not your answer.");
  const words = [aside, ...recordText(asked)].filter(Boolean).join(" ");
  return { words, tone: answer && !aside && (!isGoal || answer.reached) ? "saved" : "waiting" };
}

/**
 * Names each answer that was refused, or is held up, whichever step is on screen.
 * @param {number} shown This is the step on screen, whose receipt speaks for it.
 */
export function showUnsaved(shown) {
  const sentences = work.flatMap(({ refusal }, index) => [
    refusal && `${_("What you sent for step {number} was not saved.", { number: index + 1 })} ${refusal}`,
    stalled.has(index) && index !== shown && `${_("Your answer to step {number} is not saved yet.", { number: index + 1 })} ${_("Keep this page open.")}`,
  ]);
  setText($("#unsaved span"), sentences.filter(Boolean).join("\n"));
  $("#unsaved").hidden = !sentences.some(Boolean);
  dismiss.hidden = !work.some(({ refusal }) => refusal);
}

const dismiss = button(_("OK"), () => {
  for (const done of work) delete done.refusal;
  remember();
  record.onChange();
});
$("#unsaved").append(dismiss);
