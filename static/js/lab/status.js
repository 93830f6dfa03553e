// This module says what the page is doing while it works or waits, and why it failed.

import { $, el, setText } from "../core/dom.js";
import { _ } from "../core/page.js";
import { progressText, waitText } from "../core/runs.js";

const failure = $("#failure");
const bar = $("#status progress");
const [mark, words] = [el("strong"), el("span", {}, $("#status p").textContent)];
// A screen reader does not announce each second of the countdown.
const wait = el("span", { "aria-live": "off" });
$("#status p").replaceChildren(mark, words, wait);
let countdown = 0;

/** Tells the style sheet whether the line says nothing, and whether its words come with a wait. */
function fit() {
  $("#status p").classList.toggle("silent", !$("#status p").textContent);
  words.classList.toggle("timed", Boolean(wait.textContent));
}

/**
 * A run goes through "working", "partial", "charting" (all is there but the chart), "drawn" (its
 * first chart) and "done", unless it stops at "asking" (for a guess), "refused" or "failed". The
 * style sheet dims results that no longer belong to the settings.
 * @param {"working" | "partial" | "charting" | "drawn" | "done" | "asking" | "refused" | "failed"} state
 */
export function setState(state) {
  $("main").dataset.state = state;
  setText(mark, state === "partial" ? `${_("Provisional.")} ` : "");
  if (state === "partial") return fit();
  if (state === "working") failure.hidden = true;
  bar.removeAttribute("value");
  say("");
}

/** @param {string} text */
export function say(text) {
  clearInterval(countdown);
  setText(words, text);
  setText(wait, "");
  fit();
}

/** @param {Api.Run} run */
export function showProgress(run) {
  say(progressText(run));
  let elapsed = 0;
  const tick = () => setText(wait, ` ${waitText(run, elapsed++)}`.trimEnd());
  tick();
  fit();
  // A run that waits its turn sends no news, so the page counts the seconds down by itself.
  countdown = setInterval(tick, 1000);
  if (run.progress.done) bar.value = run.progress.done / run.progress.total;
}

/**
 * @param {string} message
 * @param {() => unknown} retry
 */
export function showFailure(message, retry) {
  $("p", failure).textContent = message;
  $("button", failure).onclick = () => {
    failure.hidden = true;
    retry();
  };
  failure.hidden = false;
}
