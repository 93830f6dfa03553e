// This module prepares a lesson or a link for a class: it gives the cost, and then the progress.

import { api, apiFile, apiWithRetry, failureMessage } from "../../core/api.js";
import { $, setText } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { save } from "../../core/save.js";
import { sleep } from "../../core/timing.js";

const part = $("#preparation");
const [summary, problem, bar, minutes] = [$("[role=status]", part), $(".error", part), $("progress", part), $("select", part)];
const [start, download] = [$("button#prepare-start"), $("button#prepare-export")];
const PAUSE = 400; // A link that is being edited gets this many milliseconds to change again.

let target = "";
/** @type {Lessons.Preparation | null} */
let shown = null;
let watching = new AbortController();

/** @param {string} sentence */
const onWait = (sentence) => setText(problem, sentence);
const asked = () => ({ target, minutes: Number(minutes.value) });
/** @param {AbortSignal} signal */
const begin = (signal) => api("preparations", { json: asked(), signal });

/** @param {Lessons.Preparation | null} state This is null while the cost is not known. */
function show(state) {
  shown = state;
  const isRunning = state?.status === "running";
  setText(summary, state?.summary ?? _("Working out the cost…"));
  setText(problem, (state?.status === "failed" && state.error?.detail) || "");
  // A screen reader should not say every step of the progress.
  summary.ariaLive = isRunning ? "off" : "polite";
  start.disabled = download.disabled = !state;
  minutes.disabled = isRunning;
  bar.hidden = !isRunning;
  if (!state) return;
  start.disabled = isRunning && !state.may_stop;
  bar.value = state.done / state.runs;
  start.classList.toggle("primary", !isRunning && state.status !== "done");
  const again = state.status === "done" ? _("Prepare again") : _("Resume");
  setText(start, isRunning ? _("Stop") : state.status === "planned" ? _("Prepare") : again);
  if (state.runs < state.combinations) $("label", part).hidden = false;
}

/**
 * Shows the preparation that `first` gives until it ends, or until something else is watched.
 * @param {(signal: AbortSignal) => Promise<Lessons.Preparation>} first
 * @param {boolean} [thenDownload]
 */
async function watch(first, thenDownload = false) {
  watching.abort();
  const { signal } = (watching = new AbortController());
  try {
    let state = await first(signal);
    for (show(state); state.status === "running"; show(state)) {
      state = await apiWithRetry(`preparations/${state.id}`, { query: { wait: "1" }, signal, onWait });
    }
    if (thenDownload && state.status === "done") {
      download.disabled = true;
      setText(summary, _("Building the website…"));
      save(await apiFile(`preparations/${state.id}/site.zip`, { signal }), "shiftlab-site.zip");
      show(state);
    }
  } catch (error) {
    if (signal.aborted) return;
    if (shown) show({ ...shown, status: shown.status === "running" ? "stopped" : shown.status });
    else setText(summary, "");
    setText(problem, failureMessage(error));
  }
}

/**
 * Shows what it would cost to prepare a lesson or a link.
 * @param {string} lessonOrLink
 */
export function offerToPrepare(lessonOrLink) {
  const isEdit = Boolean(target) && target !== lessonOrLink;
  target = lessonOrLink;
  show(null);
  watch(async (signal) => {
    await sleep(isEdit ? PAUSE : 0, signal);
    return apiWithRetry("preparations/estimate", { json: asked(), signal, onWait });
  });
}

minutes.addEventListener("change", () => offerToPrepare(target));
start.addEventListener("click", () => {
  const running = shown?.status === "running" && shown.id;
  watch(running ? (signal) => api(`preparations/${running}`, { method: "DELETE", signal }) : begin);
});
download.addEventListener("click", () => watch(begin, true));
part.closest("dialog")?.addEventListener("close", () => watching.abort());
