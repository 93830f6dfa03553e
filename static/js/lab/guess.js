// With "guess first", nothing of the result enters the page until the student has predicted it.

import { barRow } from "../cards.js";
import { $, el } from "../dom.js";
import { percent } from "../format.js";
import { _ } from "../page.js";
import { abortError } from "../timing.js";
import { view } from "./address.js";
import { setState } from "./status.js";

const CLOSE = 0.03; // A guess within this distance of the result is well judged.
const modes = document.documentElement.classList;
/** @type {string | null} */
let guessedRun = null;

/**
 * @param {number} guess
 * @param {Api.Estimate} estimate
 */
function verdict(guess, { mean, low, high }) {
  const values = { guess: percent(guess, 0), result: percent(mean), points: Math.round(Math.abs(guess - mean) * 100) };
  const sentence =
    Math.abs(guess - mean) <= CLOSE
      ? _("You guessed {guess} and the result is {result}. Well judged.", values)
      : guess > mean
        ? _("You guessed {guess} and the result is {result}, about {points} points lower.", values)
        : _("You guessed {guess} and the result is {result}, about {points} points higher.", values);
  /** @type {(kind: string, name: string, share: number) => HTMLElement} */
  const bar = (kind, name, share) => barRow([name], `width: ${share * 100}%`, percent(share, kind ? 1 : 0), kind === "top");
  const interval = { low: percent(Math.max(low ?? 0, 0)), high: percent(Math.min(high ?? 1, 1)) };
  return [
    el("p", { class: "standfirst" }, sentence),
    el("div", { class: "bars" }, el("ul", {}, bar("", _("Your guess"), guess), bar("top", _("Result"), mean))),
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
      close(() => resolve(slider.valueAsNumber / 100));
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
 * Settles once this run may be shown. Without a `measure` there is nothing to guess.
 * @param {string} runId
 * @param {Api.Measure | undefined} measure
 * @param {AbortSignal} signal
 */
export async function judgeGuess(runId, measure, signal) {
  if (!view.guess) return;
  const section = $("#guess");
  if (modes.contains("guess") && measure) {
    $("h2", section).textContent = measure.label;
    const guess = await ask(signal);
    guessedRun = runId;
    $("#verdict").replaceChildren(...verdict(guess, measure.estimate));
    $("#verdict").hidden = false;
    $("#verdict").focus({ preventScroll: true });
  }
  modes.remove("guess");
  section.hidden = runId !== guessedRun;
}
