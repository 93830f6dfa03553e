// With "guess first", nothing of the result enters the page until the student has predicted it.

import { barRow } from "../components/cards.js";
import { $, el } from "../core/dom.js";
import { percent } from "../core/format.js";
import { guessOutcome, isAccepted } from "../teaching/lesson/guess.js";
import { _ } from "../core/page.js";
import { abortError } from "../core/timing.js";
import { view } from "./address.js";
import { setState } from "./status.js";

const modes = document.documentElement.classList;
/** @type {string | null} */
let guessedRun = null;

/**
 * @param {number} guess This is a percentage.
 * @param {NonNullable<Api.View["guess"]>} right
 * @param {Api.Estimate} estimate
 */
function verdict(guess, { answer, accepted }, { low, high }) {
  const sentence = guessOutcome({ guess: `${guess}%`, result: `${answer}%` }, isAccepted(guess, accepted));
  /** @type {(name: string, value: number, isResult: boolean) => HTMLElement} */
  const bar = (name, value, isResult) => barRow([name], `width: ${value}%`, `${value}%`, isResult);
  const interval = { low: percent(Math.max(low ?? 0, 0)), high: percent(Math.min(high ?? 1, 1)) };
  return [
    el("p", { class: "standfirst" }, sentence),
    el("div", { class: "bars" }, el("ul", {}, bar(_("Your guess"), guess, false), bar(_("Result"), answer, true))),
    el("p", { class: "note" }, low !== null && _("Its 95% interval runs from {low} to {high}.", interval)),
  ];
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<number>}
 */
function ask(signal) {
  const [form, slider] = [$("#guess form"), $("input#guess-value")];
  const showValue = () => ($("output", form).value = slider.ariaValueText = `${slider.value}%`);
  slider.oninput = showValue;
  showValue();
  form.hidden = false;
  setState("asking");
  return new Promise((resolve, reject) => {
    /** @param {() => void} settle */
    const close = (settle) => {
      form.hidden = true;
      settle();
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      close(() => resolve(slider.valueAsNumber));
    };
    signal.addEventListener("abort", () => close(() => reject(abortError())));
  });
}

/**
 * The verdict stands only above the run that it is about, from that run's first picture on.
 * @param {string} runId
 */
export function keepVerdictTo(runId) {
  if (guessedRun) $("#guess").hidden = runId !== guessedRun;
}

/**
 * Settles once this run may be shown. A run whose models diverged has nothing to guess.
 * @param {string} runId
 * @param {Api.View} shown
 * @param {AbortSignal} signal
 */
export async function judgeGuess(runId, { measures: [measure], guess: right }, signal) {
  if (!view.guess) return;
  const section = $("#guess");
  if (modes.contains("guess") && right) {
    $("h2", section).textContent = measure.label;
    const guess = await ask(signal);
    guessedRun = runId;
    $("#verdict").replaceChildren(...verdict(guess, right, measure.estimate));
    $("#verdict").hidden = false;
    $("#verdict").focus({ preventScroll: true });
  }
  modes.remove("guess");
  section.hidden = runId !== guessedRun;
}
