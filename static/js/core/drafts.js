// A draft is the picture of a run that is still going. Each one costs the server some work, so a
// page asks only for those that somebody will see.

import { loadPlotly } from "../components/charts/plot.js";
import { paced, untilVisible } from "./timing.js";

/** @import { Waiting } from "./api.js" */

const GAP = 1000; // This many milliseconds pass between two drafts.

/**
 * `update` takes each state of the run, and `stop` makes sure that no late draft replaces the
 * finished picture. `draw` must give up when its signal aborts.
 * @param {(run: Api.Run, options: Waiting) => Promise<unknown>} draw
 * @param {Waiting} options
 * @param {boolean} [isChart] A chart cannot be drawn until Plotly has come.
 */
export function createDrafts(draw, options, isChart = true) {
  const drafting = new AbortController();
  const stop = () => drafting.abort();
  options.signal.addEventListener("abort", stop);
  /** @type {Api.Run} */
  let latest;
  let drawnRows = 0;
  const rowCount = () => latest.result?.rows.length ?? 0;

  const refresh = paced(async () => {
    if (isChart) await loadPlotly();
    await untilVisible(drafting.signal);
    if (rowCount() === drawnRows) return;
    drawnRows = rowCount();
    await draw(latest, { ...options, signal: drafting.signal });
  }, GAP);

  return {
    stop,
    /** @param {Api.Run} run */
    update(run) {
      if (!run.result) return;
      latest = run;
      // A draft that cannot be drawn is skipped, since the finished run reports any fault that lasts.
      if (rowCount() !== drawnRows) refresh().catch(() => {});
    },
  };
}
