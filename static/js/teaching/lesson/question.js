// These functions draw a step's question, and the verdict that follows it.

import { button, el } from "../../core/dom.js";
import { tidy } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { guessOutcome } from "./guess.js";
import { rendered } from "./page.js";

/** @type {(value: number, question: Pick<Lessons.Question, "unit">) => string} */
export const amount = (value, { unit }) => `${value.toLocaleString("en", { maximumFractionDigits: 14 }).replace("-", "−")}${unit === "percent" ? "%" : ""}`;

/** @type {(step: Lessons.PageStep, ...before: (HTMLElement | string)[]) => HTMLElement} */
const prompt = (step, ...before) => el("p", { id: "prompt", class: "prompt" }, before, rendered("span", step.html.prompt));

/**
 * Gives the form for a guess, a choice or a number. In a class, nobody can ask to be told, and a guess is sent
 * instead of checked. `start` is where the slider stands at first.
 * @param {Lessons.PageStep} step
 * @param {Lessons.Question} question
 * @param {{onAnswer: (value: number | null) => unknown, onSlide: (value: number) => unknown, inClass?: boolean, start?: number}} listeners
 */
export function questionForm(step, question, { onAnswer, onSlide, inClass = false, start }) {
  const options = step.html.options.map((html, index) =>
    el("button", { type: "button", onclick: () => onAnswer(index) }, rendered("span", html)),
  );
  const action = inClass ? _("Send") : _("Check");
  return el(
    "div",
    { class: "asking", role: "group", "aria-labelledby": "prompt" },
    prompt(step),
    question.kind === "guess" && slider(question, action, start, onAnswer, onSlide),
    question.kind === "number" && numberBox(question, action, onAnswer),
    question.kind === "choice" && el("div", { class: "options" }, options),
    !inClass && button(_("Just show me"), () => onAnswer(null)),
  );
}

/**
 * @param {Lessons.Question} question
 * @param {string} action
 * @param {number | undefined} start
 * @param {(value: number) => unknown} onAnswer
 * @param {(value: number) => unknown} onSlide
 */
function slider(question, action, start, onAnswer, onSlide) {
  const { low, high, unit } = question;
  // Percentages and points are whole numbers. Any other slider gets 20 to 200 notches.
  const step = unit === "number" ? tidy(10 ** Math.floor(Math.log10((high - low) / 20))) : 1;
  const input = el("input", { type: "range", min: low, max: high, step, "aria-labelledby": "prompt" });
  const shown = el("b", { "aria-hidden": "true" });
  function slide() {
    shown.textContent = amount(input.valueAsNumber, question);
    input.setAttribute("aria-valuetext", shown.textContent);
    onSlide(input.valueAsNumber);
  }
  input.value = String(start ?? (low + high) / 2);
  input.addEventListener("input", slide);
  input.addEventListener("keydown", ({ key }) => key === "Enter" && onAnswer(input.valueAsNumber));
  slide();
  const check = button(action, () => onAnswer(input.valueAsNumber), { class: "primary" });
  return el("div", { class: "guess" }, input, shown, check);
}

/**
 * @param {Lessons.Question} question
 * @param {string} action
 * @param {(value: number) => unknown} onAnswer
 */
function numberBox({ unit }, action, onAnswer) {
  const input = el("input", { type: "number", step: "any", min: -1e15, max: 1e15, required: true, "aria-labelledby": "prompt" });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    onAnswer(input.valueAsNumber);
  };
  return el("form", { class: "guess typed", onsubmit }, input, unit === "percent" && el("span", {}, "%"), el("button", { class: "primary" }, action));
}

/** @param {Lessons.PageStep} step */
export const goalBanner = (step) => el("div", { class: "asking goal" }, prompt(step, el("b", {}, _("Goal")), " "));

/**
 * @param {Lessons.PageStep} step
 * @param {HTMLElement | false} [below]
 */
export const writtenBanner = (step, below) => el("div", { class: "asking" }, prompt(step), below);

/**
 * @param {Lessons.PageStep} step
 * @param {Lessons.Question} question
 * @param {number | null} value This is the student's answer.
 * @param {Lessons.Verdict} verdict
 */
export function verdictCard(step, question, value, { correct, answer, reason }) {
  const tone = correct ? "right" : value === null ? "told" : "wrong";
  return el(
    "div",
    { class: `verdict ${tone}${question.kind === "goal" ? " reached" : ""}${reason ? "" : " unexplained"}` },
    el("p", { class: "asked" }, rendered("span", step.html.prompt)),
    // A stored step whose run has no answer any more gives only its reason.
    (answer !== null || question.kind === "goal") && el("p", { class: "outcome" }, outcome(step, question, value, correct, answer ?? 0)),
    rendered("div", reason ?? ""),
  );
}

/**
 * @param {Lessons.PageStep} step
 * @param {Lessons.Question} question
 * @param {number | null} value
 * @param {boolean} correct
 * @param {number} answer
 */
function outcome(step, question, value, correct, answer) {
  if (question.kind === "goal") return _("Goal reached");
  if (question.kind === "choice") {
    const lead = correct ? _("Right:") : value === null ? _("The answer:") : _("Not quite. The answer:");
    return [lead, " ", rendered("span", step.html.options[answer])];
  }
  const numbers = { guess: amount(value ?? 0, question), result: amount(answer, question) };
  if (question.kind === "number" && correct) return value === answer ? _("Right: it is {result}.", numbers) : _("Close enough: you said {guess}, and it is {result}.", numbers);
  return value === null ? _("It is {result}.", numbers) : guessOutcome(numbers, correct);
}
