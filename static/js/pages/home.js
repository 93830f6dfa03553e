// The home page shows each lab's default chart, and fetches it as it comes into view.

import { apiWithRetry, failureMessage } from "../core/api.js";
import { createPlot, loadPlotly } from "../components/charts/plot.js";
import { $, $$, watchNearness } from "../core/dom.js";
import { _ } from "../core/page.js";
import { follow, progressText, resolveSettings } from "../core/runs.js";

// Two at a time leave the browser's other connections free for the lab that the visitor opens.
const LANES = 2;
/** @type {(() => void)[]} */
const waiting = [];
let busy = 0;

/**
 * Runs `work` once a lane is free.
 * @template T
 * @param {() => Promise<T>} work
 */
async function inTurn(work) {
  if (busy === LANES) await new Promise((resolve) => waiting.push(() => resolve(null)));
  else busy++;
  try {
    return await work();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else busy--;
  }
}

/** @param {HTMLElement} card */
async function preview(card) {
  const { experiment = "" } = card.dataset;
  const placeholder = $(".placeholder p", card);
  /** @param {string} text */
  const say = (text) => (placeholder.textContent = text);
  const options = { signal: new AbortController().signal, onWait: say };
  try {
    const { run: id, downloads } = await resolveSettings(experiment, {}, options);
    if (downloads.length) {
      card.dataset.state = "invitation";
      return say(_("This is a sketch. Open the lab to fetch the published results of real models."));
    }
    /** @param {Api.Run} run */
    const onRun = (run) => say(progressText(run));
    const [run] = await Promise.all([
      inTurn(() => follow({ experiment, settings: {}, id }, { ...options, onRun })),
      loadPlotly(),
    ]);
    const [chart] = await apiWithRetry(`runs/${run.id}/figures`, options);
    const box = $(".plot", card);
    box.setAttribute("role", "img");
    box.ariaLabel = chart.title;
    await createPlot(box, { still: true }).show(chart.figure, run.id, []);
    card.dataset.state = "done";
  } catch (error) {
    card.dataset.state = "failed";
    say(failureMessage(error));
  }
}

for (const card of $$("[data-experiment]")) {
  watchNearness(card, (near) => {
    if (!near || card.dataset.state) return;
    card.dataset.state = "loading";
    preview(card);
  });
}
