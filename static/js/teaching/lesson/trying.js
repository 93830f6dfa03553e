// A lesson is checked by preparing it, so a page finds the same mistakes as the commands do.

import { apiWithRetry } from "../../core/api.js";
import { _ } from "../../core/page.js";

/**
 * Gives the mistakes, and a sentence about them.
 * @param {string} id
 * @param {import("../../core/api.js").Waiting} waiting
 */
export async function tryEveryStop(id, waiting) {
  /** @type {Lessons.Preparation} */
  let state = await apiWithRetry("preparations", { json: { target: id }, ...waiting });
  while (state.status === "running") {
    waiting.onWait(_("Trying every stop: {done} of {runs} runs…", state));
    state = await apiWithRetry(`preparations/${state.id}`, { query: { wait: "1" }, ...waiting });
  }
  const { mistakes, status, runs, combinations } = state;
  if (mistakes.length) return { mistakes, words: _("The lesson is not ready for a class. Mend these:") };
  if (status !== "done") return { mistakes, words: state.error?.detail ?? state.summary };
  return { mistakes, words: runs < combinations ? _("The nearest {runs} of {combinations} runs work. The others were not tried.", state) : _("Every step works.") };
}
