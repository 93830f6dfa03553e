// This module says what the page is doing while it works or waits, and why it failed.

import { $, setText } from "../dom.js";
import { progressText } from "../runs.js";

const failure = $("#failure");
const bar = $("#status progress");

/**
 * A run goes through "working", "partial", "drawn" (its first chart) and "done", unless it stops
 * at "asking" (for a guess), "refused" or "failed". The style sheet dims results that no longer
 * belong to the settings.
 * @param {"working" | "partial" | "drawn" | "done" | "asking" | "refused" | "failed"} state
 */
export function setState(state) {
  $("main").dataset.state = state;
  if (state === "partial") return;
  if (state === "working") failure.hidden = true;
  bar.removeAttribute("value");
  say("");
}

/** @param {string} text */
export const say = (text) => setText($("#status p"), text);

/** @param {Api.Run} run */
export function showProgress(run) {
  say(progressText(run));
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
