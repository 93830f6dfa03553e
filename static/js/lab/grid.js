// The Compare tool runs a grid: the experiment for each combination of one or two settings.

import { apiFile, apiWithRetry, failureMessage, isInvalid } from "../core/api.js";
import { createFigures } from "../components/charts/figures.js";
import { $, $$, el, setText } from "../core/dom.js";
import { _ } from "../core/page.js";
import { follow, progressText } from "../core/runs.js";
import { save } from "../core/save.js";
import { paced, untilVisible } from "../core/timing.js";
import { openedQuery } from "./address.js";
import { lab } from "./page.js";

/** @import { Waiting } from "../core/api.js" */
/** @import { Grid } from "./address.js" */

const experiment = lab.experiment.id;
const section = $("#grid");
const figures = createFigures($("#grid-charts"), { name: `${experiment}-grid` });
const scores = $("select#grid-score");
/** @param {string} text */
const say = (text) => setText($("#grid-status"), text);

/** @type {Api.GridResolution["vary"]} These are the values of the grid that was last run. */
export let lastValues = {};

// The section is hidden when the page opens, so the browser cannot follow a link to it by itself.
let isLinkedTo = location.hash === "#grid";

/**
 * Reads the grid of the link that opened the page. The server says whether it is one.
 * `view.sweep` is another name for `view.grid`.
 * @returns {Grid | null}
 */
export function readGrid() {
  const [first, second, sweep] = ["view.grid", "view.by", "view.sweep"].map((option) => openedQuery.get(option));
  const texts = [first ?? sweep, second].flatMap((text) => text ?? []);
  const pairs = texts.map((text) => text.split("=")).map(([name, ...values]) => [name, values.join("=")]);
  return pairs.length ? { vary: Object.fromEntries(pairs), score: openedQuery.get("view.score") } : null;
}

/** @type {(vary: Api.Settings, settings: Api.Settings, options: Waiting) => Promise<Api.GridResolution>} */
export const resolveGrid = (vary, settings, options) =>
  apiWithRetry(`experiments/${experiment}/grid`, { ...options, json: { vary, settings } });

/**
 * Makes room for `grid`, or takes the section away if there is none.
 * @param {Grid | null} grid
 */
export function expectGrid(grid) {
  section.hidden = !grid;
  section.ariaBusy = "true";
  for (const button of $$("button[data-file]", section)) button.disabled = true;
  say(grid ? _("Waiting for the run above…") : "");
  if (!grid) show(null);
}

/**
 * @param {Api.GridDocument | null} found
 * @param {string} [key] Zoom lasts for as long as this stays the same.
 */
function show(found, key) {
  $("#grid-results").hidden = !found;
  if (!found) return figures.show([]);
  const [[headline, ...others], [headings, ...lines]] = [found.findings, found.table];
  // A screen reader should hear the conclusion, and not each draft of it.
  $("#grid-headline").ariaBusy = String(found.partial);
  setText($("#grid-headline"), headline ?? "");
  $("#grid-findings").replaceChildren(...others.map((text) => el("li", {}, text)));
  $("table", section).replaceChildren(
    el("thead", {}, el("tr", {}, headings.map((text) => el("th", { scope: "col" }, text)))),
    el("tbody", {}, lines.map((line) => el("tr", {}, line.map((text) => el("td", { class: /^[^\p{L}]+$/u.test(text) && "numbers" }, text))))),
  );
  if (isLinkedTo) section.scrollIntoView();
  isLinkedTo = false;
  setText($("#grid-legend"), found.legend);
  if (!scores.length) scores.append(...Object.entries(found.scores).map(([value, label]) => el("option", { value }, label)));
  scores.value = found.score;
  return figures.show(found.figures, key);
}

/** @param {Record<string, string>} query */
function offerFiles(query) {
  for (const button of $$("button[data-file]", section)) {
    const { file = "" } = button.dataset;
    button.disabled = false;
    button.onclick = () =>
      apiFile(`grids/${file}`, { query }).then(
        (blob) => save(blob, `${experiment}-${query.settings.replace(",", "-")}-${file}`),
        (error) => say(failureMessage(error)),
      );
  }
}

/**
 * Runs one at a time, since each fills the workers and a page may hold few connections. `draw` gets
 * the ids of those that have rows, with commas between them, and so does the caller at the end.
 * @param {Api.GridResolution["runs"]} planned
 * @param {(runs: string) => Promise<unknown>} draw
 * @param {Waiting} options
 */
async function followEach(planned, draw, options) {
  /** @type {Set<string>} */
  const ids = new Set();
  const refresh = paced(async () => {
    await untilVisible(options.signal);
    await draw([...ids].join(","));
  }, 1000);
  /** @param {string} id */
  function add(id) {
    ids.add(id);
    refresh().catch(() => {}); // The last refresh, below, reports any fault that lasts.
  }
  for (const [place, { run: id, settings }] of planned.entries()) {
    /** @param {Api.Run} run */
    function onRun(run) {
      say(_("Run {number} of {count}. {progress}", { number: place + 1, count: planned.length, progress: progressText(run) }));
      if (run.result?.partial) add(id);
    }
    await follow({ experiment, settings, id }, { ...options, onRun });
    add(id);
  }
  await refresh({ urgent: true });
  say("");
  return [...ids].join(",");
}

/**
 * Runs and draws the grid. Gives the query that adds it to a report.
 * @param {Grid} grid
 * @param {Api.Settings} given
 * @param {AbortSignal} signal
 */
export async function runGrid({ vary, score }, given, signal) {
  const options = { signal, onWait: say };
  const settings = Object.keys(vary).join(",");
  /** @param {string} runs */
  const query = (runs) => ({ settings, runs, score: score ?? "" });
  /** @type {(runs: string, planned: number) => Promise<void>} */
  async function draw(runs, planned) {
    await show(await apiWithRetry("grids", { ...options, query: { ...query(runs), planned: String(planned) } }), `${settings}/${score}`);
    signal.throwIfAborted();
    section.ariaBusy = "false";
  }
  try {
    const planned = await resolveGrid(vary, given, options);
    lastValues = planned.vary;
    const runs = await followEach(planned.runs, (ids) => draw(ids, planned.runs.length), options);
    offerFiles(query(runs));
    return { grid_settings: settings, grid_runs: runs, score: score ?? "" };
  } catch (error) {
    signal.throwIfAborted();
    say(failureMessage(error));
    // Values that these settings rule out are the grid's fault alone, and would be refused again.
    if (!isInvalid(error)) throw error;
    await show(null);
    section.ariaBusy = "false";
  }
}
