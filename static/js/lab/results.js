// @ts-nocheck
// Everything on the page that comes from a run: findings, charts, examples, table and probe.

import { apiWithRetry } from "../api.js";
import { gallery } from "../cards.js";
import { createFigures } from "../charts/figures.js";
import { $, el, setText } from "../dom.js";
import { paced } from "../timing.js";
import { listSections } from "./navigation.js";
import { judgeGuess } from "./guess.js";
import { lab } from "./page.js";
import { askRow, offerProbe } from "./probe.js";
import { setState } from "./status.js";
import { createTable } from "./table.js";

const CROWDED = 200; // points in a chart, beyond which it gets a search box of its own

const lead = createFigures($("#lead"), { name: lab.experiment.id, heading: "h2", onPoint: askRow });
const further = createFigures($("#further .charts"), { name: lab.experiment.id, onPoint: askRow });
const table = createTable((rows) => [lead, further].forEach((figures) => figures.highlight(rows)));

export const saveLeadChart = lead.saveFirst;

function showFindings({ findings: [headline = "", ...others], partial }) {
  // A screen reader should hear the conclusion, not each draft of it.
  $("#finding").ariaBusy = partial;
  setText($("#finding"), headline);
  $("#findings ul").replaceChildren(...others.map((finding) => el("li", {}, finding)));
  $("#findings").hidden = !others.length;
}

function showView(run, { examples, bench: probeForm }) {
  $("#examples > div").replaceChildren(...examples.map(gallery));
  $("#examples").hidden = !examples.length;
  offerProbe(run.id, probeForm);
}

/**
 * Draws one run as it fills in, until `options.signal` aborts. `update` takes each state on the
 * way and `finish` the last.
 */
export function createDrawing(pinnedId, options) {
  let latest = null;
  let view = null;

  async function draw() {
    const run = latest;
    const query = pinnedId && pinnedId !== run.id ? { pin: pinnedId } : {};
    const charts = await apiWithRetry(`runs/${run.id}/figures`, { ...options, query });
    const partial = run.status !== "done";
    showFindings(run.result);
    table.show(run.result.rows);
    if (partial) {
      setState("partial");
      offerProbe(null);
    } else {
      showView(run, view);
    }
    const points = charts[0]?.figure.data.flatMap((trace) => trace.meta?.rows ?? []) ?? [];
    $("#finder").hidden = points.length < CROWDED;
    $("#further").hidden = charts.length < 2;
    if (!partial) listSections();
    await lead.show(charts.slice(0, 1), run.id);
    options.signal.throwIfAborted();
    if (!partial) setState("drawn");
    await further.show(charts.slice(1), run.id, partial);
    options.signal.throwIfAborted();
  }

  const refresh = paced(draw, 1000);
  const hidden = document.documentElement.classList.contains("guess");

  return {
    update(run) {
      if (hidden || !run.result || run.progress.done === latest?.progress.done) return;
      latest = run;
      // A draft that cannot be drawn is skipped: `finish` reports any fault that lasts.
      refresh().catch(() => {});
    },
    async finish(run) {
      view = await apiWithRetry(`runs/${run.id}/view`, options);
      await judgeGuess(run.id, view.measures[0], options.signal);
      latest = run;
      await refresh({ urgent: true });
    },
  };
}
