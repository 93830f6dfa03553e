// This module shows all that comes from a run: findings, charts, examples, the table and the probe.

import { apiWithRetry } from "../core/api.js";
import { gallery } from "../components/cards.js";
import { createFigures } from "../components/charts/figures.js";
import { $, $$, el, setText } from "../core/dom.js";
import { createDrafts } from "../core/drafts.js";
import { _ } from "../core/page.js";
import { untilVisible } from "../core/timing.js";
import { recordView, view as linkView } from "./address.js";
import { judgeGuess, keepVerdictTo } from "./guess.js";
import { lab } from "./page.js";
import { askRow, offerProbe } from "./probe.js";
import { offerReplay } from "./replay.js";
import { showWithheld } from "./rows.js";
import { setState } from "./status.js";
import { createTable } from "./table.js";
import { isTabOpen, openTab } from "./tabs.js";
import { reportDropped } from "./undo.js";

/** @import { Waiting } from "../core/api.js" */

const CROWDED = 200; // A chart with this many points gets a search box of its own.

/** @type {Api.ProbeForm | null} */
let probeForm = null;
let showFurther = async () => {};

/** @param {number} row */
function onPoint(row) {
  if (!probeForm || !(row in probeForm.models)) return;
  openTab("probe");
  askRow(row);
}

const lead = createFigures($("#lead"), {
  name: lab.experiment.id,
  heading: "h2",
  onPoint,
  layers: linkView.layers,
  onLayers(layers) {
    linkView.layers = layers;
    recordView();
  },
});
const further = createFigures($("#further .charts"), { name: lab.experiment.id, onPoint });
const table = createTable((rows) => [lead, further].forEach((figures) => figures.highlight(rows)));
$("#tabs").addEventListener("change", () => isTabOpen("charts") && showFurther());

export const saveLeadChart = lead.saveFirst;

/** @param {Api.Result} result */
function showFindings({ findings: [headline = "", ...others], partial }) {
  // A screen reader should hear the conclusion, and not each draft of it.
  $("#finding").ariaBusy = String(partial);
  setText($("#finding"), headline);
  $("#findings ul").replaceChildren(...others.map((finding) => el("li", {}, finding)));
  $("#findings").hidden = !others.length;
}

/**
 * A finding changes together with its chart, but the first does not wait for one: on a slow network
 * Plotly comes several seconds later.
 * @param {Api.Run} run
 */
function showBeforeChart({ id, result }) {
  keepVerdictTo(id);
  if (!result || $$("#lead .main-svg").length) return;
  showFindings(result);
  setState(result.partial ? "partial" : "charting");
}

/**
 * Shows the rows. A search that found some of the old rows and finds none of these is dropped.
 * @param {Api.Result} result
 * @param {Api.View | null} view
 */
function showRows({ rows, partial }, view) {
  table.show(rows, view);
  const { text, isFound } = table.searched();
  if (partial || isFound) return;
  table.search("");
  reportDropped([_("The search for “{text}” finds nothing here, so it was cleared.", { text })], () => table.search(text));
}

/**
 * Shows what only a finished run has.
 * @param {Api.Run} run
 * @param {Api.View} view
 */
function showView(run, { examples, bench }) {
  $("#examples > div").replaceChildren(...examples.map(gallery));
  $("#examples").hidden = !examples.length;
  offerProbe(run.id, (probeForm = bench));
  offerReplay(run.withheld ? null : run.id);
}

/**
 * Draws one run as it fills in, until `options.signal` aborts. `update` takes each state on the
 * way, and `finish` takes the last.
 * @param {string | undefined} pin This is the id of a pinned run.
 * @param {Waiting} options
 */
export function createDrawing(pin, options) {
  /**
   * @param {Api.Run} run
   * @param {Waiting} waiting
   * @param {Api.View | null} [view] Only a finished run has one.
   * @param {string} [entry]
   */
  async function draw(run, waiting, view = null, entry = undefined) {
    if (!run.result) return;
    const query = { ...(pin && pin !== run.id && { pin }), ...(entry && { entry }) };
    /** @type {Api.Figure[]} */
    const charts = await apiWithRetry(`runs/${run.id}/figures`, { ...waiting, query });
    const { partial } = run.result;
    showFindings(run.result);
    showRows(run.result, view);
    showWithheld(run);
    if (view) {
      showView(run, view);
    } else {
      setState("partial");
      offerProbe((probeForm = null));
      offerReplay(null);
    }
    /** @type {number[]} */
    const points = charts[0]?.figure.data.flatMap((trace) => trace.meta?.rows ?? []) ?? [];
    $("#finder").hidden = points.length < CROWDED && !table.searched().text;
    if (!partial) $("#mark-hint").hidden = !points.some((row) => probeForm && row in probeForm.models);
    $("#further").hidden = charts.length < 2;
    await lead.show(charts.slice(0, 1), run.id);
    waiting.signal.throwIfAborted();
    if (!partial) setState("drawn");
    // Charts in a closed tab have no size, so they wait until they are seen.
    showFurther = () => further.show(charts.slice(1), run.id, partial || !isTabOpen("charts"));
    await showFurther();
    waiting.signal.throwIfAborted();
  }

  const drafts = createDrafts(draw, options);
  const awaitsGuess = document.documentElement.classList.contains("guess");

  return {
    /** @param {Api.Run} run */
    update(run) {
      if (awaitsGuess) return;
      showBeforeChart(run);
      drafts.update(run);
    },
    /**
     * @param {Api.Run} run
     * @param {string} [entry] This is the id of an entry to draw in.
     */
    async finish(run, entry) {
      drafts.stop();
      if (!awaitsGuess) showBeforeChart(run);
      /** @type {Api.View} */
      const view = await apiWithRetry(`runs/${run.id}/view`, { ...options, query: entry ? { entry } : {} });
      await judgeGuess(run.id, view, options.signal);
      await untilVisible(options.signal);
      await draw(run, options, view, entry);
    },
  };
}
