// This module holds the screen that the lab page shows. Every way of changing it goes through `go`,
// which keeps the controls, the address and the run in step.

import { Refusal, failureMessage } from "../core/api.js";
import { $, $$ } from "../core/dom.js";
import { same } from "../core/format.js";
import { _ } from "../core/page.js";
import { abandonAllBut, follow, progressText, resolveSettings } from "../core/runs.js";
import { sleep } from "../core/timing.js";
import { isOffered, linkedScreen, record, shareLink } from "./address.js";
import { showComparison } from "./comparison.js";
import { findEntry } from "./entry.js";
import { expectGrid, runGrid } from "./grid.js";
import { lostChoices, only, resolveChange, resolvePreset, withoutDependents } from "./keeping.js";
import { lab } from "./page.js";
import { isExactly, presetOf, settingsOf, showPreset } from "./presets.js";
import { offerRepeats, withdrawRepeats } from "./repeats.js";
import { createDrawing } from "./results.js";
import { createSettings } from "./settings.js";
import { showSnippets, showStoredSnippet } from "./snippets.js";
import { say, setState, showFailure, showProgress } from "./status.js";
import { stored } from "./stored.js";
import { reportDropped, startChange } from "./undo.js";
import { variable } from "./values.js";

/** @import { Waiting } from "../core/api.js" */
/** @import { Screen } from "./address.js" */
/** @import { Finished } from "./downloads.js" */

/** @typedef {{screen: Screen, resolution: Api.Resolution}} Shown */
/**
 * A plan works out the next screen. `lost` says which earlier choices that screen lacks.
 * @typedef {(options: Waiting) => Promise<Shown & {lost?: string[]}>} Plan
 */

const PAUSE = 350; // A control that has moved gets this many milliseconds to move again.
// A run that trains for under this many seconds is cheap enough to follow a slider as it moves.
const CHEAP = 0.75;
const CHEAP_PAUSE = 30;
const experiment = lab.experiment.id;
const opened = /** @type {Api.Resolution} */ (stored ?? lab.resolution);
/** The link's author gave these settings a value and no control. */
const fixed = only(opened.overrides, (name) => !isOffered(name));
const settings = createSettings(changeSetting);

/** @type {Shown} This is the screen that the server last accepted. */
let shown;
/** @type {Screen} This is the screen of the link that the visitor followed. */
let home;
/** @type {Api.Settings} These controls have changed since then. */
let asked = {};
/** This slider moved last. `from` is the screen that it started from. */
let move = { name: "", at: -Infinity, from: /** @type {Shown | null} */ (null) };
let work = new AbortController();
/** This settles once the latest plan is accepted or refused. */
let planning = Promise.resolve();
/** @type {Promise<Finished | null>} This settles once the latest screen is drawn in full. */
let drawing = Promise.resolve(null);

/**
 * Shows the screen that `plan` gives. Whatever was under way is aborted first, so that a late answer
 * never wins. If `isStep` is set, the screen becomes a step in the browser's history.
 * @param {Plan} plan
 */
function go(plan, isStep = true) {
  work.abort();
  work = new AbortController();
  const options = { signal: work.signal, onWait: say };
  let isAccepted = false;
  setState("working");
  withdrawRepeats();

  async function planAndAccept() {
    const { lost = [], ...next } = await plan(options);
    options.signal.throwIfAborted();
    accept(next, lost, isStep);
    isAccepted = true;
  }

  /** @param {unknown} error */
  function explain(error) {
    if (options.signal.aborted) return null;
    if (!isAccepted && error instanceof Refusal) {
      setState("refused");
      say(_("These settings cannot be used. The chart is from before."));
      settings.showProblem(error.problem);
      $("#reset").hidden = false;
    } else {
      setState("failed");
      showFailure(failureMessage(error), () => (isAccepted ? showScreen(shown.screen, false) : go(plan, isStep)));
    }
    return null;
  }

  const accepted = planAndAccept();
  drawing = accepted.then(() => compute(shown, options)).catch(explain);
  planning = accepted.catch(() => {});
}

/**
 * Makes `next` the page's own screen, in its address, its controls and its heading.
 * @param {Shown} next
 * @param {string[]} lost
 * @param {boolean} isStep
 */
function accept({ screen, resolution }, lost, isStep) {
  const before = shown?.screen;
  const preset = presetOf(resolution, screen.preset);
  screen = {
    ...screen,
    given: resolution.overrides,
    query: resolution.query,
    preset: preset && !isExactly(preset, resolution) ? preset.id : null,
  };
  [shown, asked] = [{ screen, resolution }, {}];
  record(screen, isStep);
  settings.show(resolution);
  showPreset(preset);
  expectGrid(screen.grid);
  if (screen.run) showStoredSnippet(screen.run);
  else showSnippets(resolution.snippets);

  startChange(isStep ? () => showScreen(before) : null);
  reportDropped(lost);

  if (isStep) for (const notice of $$(".ignored")) notice.remove();
  $("#stored").hidden = !screen.run;
  $("#reset").hidden = same(screen.given, home.given);
  $("#open-grid").hidden = !variable(resolution.unused).length;
  $("a#open-whole").href = shareLink(screen);
}

/** Takes an entry that cannot be drawn out of the screen and its address. */
function dropEntry() {
  shown = { ...shown, screen: { ...shown.screen, entry: null } };
  record(shown.screen, false);
}

/**
 * Runs and draws all that the screen holds.
 * @param {Shown} shown
 * @param {Waiting} options
 * @returns {Promise<Finished>}
 */
async function compute({ screen: { given, pin, grid, entry: wanted, run: storedId }, resolution }, options) {
  const pinned = pin && (await resolveSettings(experiment, pin.given, options));
  abandonAllBut(resolution.run, pinned?.run);
  showComparison(pinned, resolution);
  // The pinned run is nearly always finished, so it goes first and is there from the first point.
  if (pinned && pinned.run !== resolution.run) {
    /** @param {Api.Run} run */
    const onRun = (run) => say(_("Pinned run. {progress}", { progress: progressText(run) }));
    await follow({ experiment, settings: pin.given, id: pinned.run }, { ...options, onRun });
  }
  if (resolution.downloads.length) say(_("Fetching the data…"));
  const results = createDrawing(pinned?.run, options);
  /** @param {Api.Run} run */
  const onRun = (run) => {
    showProgress(run);
    results.update(run);
  };
  const run = await follow({ experiment, settings: given, id: resolution.run, stored: Boolean(storedId) }, { ...options, onRun });
  const entry = await findEntry(wanted, run.id, options);
  if (wanted && !entry) dropEntry();
  await results.finish(run, entry);
  // A stored run whose settings no longer resolve, as when its upload is gone, cannot be run again.
  if (!storedId || lab.resolution) await offerRepeats(run, resolution, (repeats) => changeSetting("repeats", repeats), options);
  const varied = grid ? await runGrid(grid, given, options.signal) : undefined;
  options.signal.throwIfAborted();
  setState("done");
  return { run: run.id, pin: pinned?.run, entry, grid: varied };
}

/**
 * @param {string} name
 * @param {Api.Value} value
 */
function changeSetting(name, value) {
  asked = { ...withoutDependents(asked, [name]), [name]: value };
  abandonAllBut();
  const { trials, work } = shown.resolution.cost;
  const follows = typeof value === "number" && trials > 0 && work < CHEAP;
  const isSameMove = name === move.name && performance.now() - move.at < PAUSE;
  move = { name, at: performance.now(), from: isSameMove ? move.from : shown };
  // However many screens one move of a slider shows, Back undoes it in one step.
  const isStep = move.from === shown;
  go(async (options) => {
    await sleep(follows ? CHEAP_PAUSE : PAUSE, options.signal);
    const { screen, resolution: before } = shown;
    const resolution = await resolveChange(asked, before, options);
    const chosen = Object.keys(before.overrides).filter((other) => !(other in asked));
    const preset = presetOf(before, screen.preset)?.id ?? null;
    return { screen: { ...screen, preset, run: null }, resolution, lost: lostChoices(chosen, before, resolution) };
  }, isStep);
}

/**
 * Goes to a screen that does not come from the controls, so their unfinished edits are thrown away.
 * @param {Plan} plan
 */
function replace(plan, isStep = true) {
  asked = {};
  settings.revert();
  go(plan, isStep);
}

/** @param {Screen} screen */
export function showScreen(screen, isStep = true) {
  replace(async (options) => {
    const resolution = screen.run ? opened : await resolveSettings(experiment, screen.given, options);
    return { screen, resolution };
  }, isStep);
}

/**
 * Shows the screen of the link that opened the page, whose settings the server has resolved already.
 * @param {Pick<Screen, "grid" | "preset">} linked
 * @param {string | null} entryId
 */
export function start(linked, entryId) {
  const entry = entryId ? { id: entryId } : null;
  const screen = { ...linked, entry, given: opened.overrides, query: opened.query, pin: lab.pin, run: stored?.run ?? null };
  home = linkedScreen(screen);
  go(async () => ({ screen, resolution: opened }), false);
}

/** Waits until every value that has been typed or chosen is accepted or refused. */
async function untilPlanned() {
  settings.commitTyping();
  // Another change may replace the plan that is being waited for.
  for (let awaited; awaited !== planning; ) await (awaited = planning);
}

/** @param {Api.Preset} preset */
export async function showPresetScreen(preset) {
  await untilPlanned();
  const { screen, resolution: before } = shown;
  // The last preset's settings were not the visitor's own choices, so they go without a word.
  const last = presetOf(before, screen.preset);
  const inherited = last ? settingsOf(last, before) : {};
  const chosen = Object.keys(before.overrides).filter((name) => name in fixed || !(name in inherited));
  replace(async (options) => {
    const resolution = await resolvePreset(preset, before, fixed, options);
    return { screen: { ...screen, preset: preset.id, run: null }, resolution, lost: lostChoices(chosen, before, resolution) };
  });
}

/** Returns every setting to the link's value, which is its default unless the link gave one. */
export function reset() {
  const { screen, resolution: before } = shown;
  replace(async (options) => {
    const run = home.run === stored?.run ? home.run : null;
    const resolution = run ? opened : await resolveSettings(experiment, home.given, options);
    const lost = lostChoices(Object.keys(before.overrides), before, resolution);
    return { screen: { ...screen, preset: home.preset, run }, resolution, lost };
  });
}

/**
 * Gives the screen once it holds all that the controls show. A tool must act on that and nothing
 * older. If a control holds no usable value, it gets the focus and the result is null.
 */
export async function settled() {
  await untilPlanned();
  return settings.focusUnfinished() || Object.keys(asked).length ? null : shown;
}

/** Gives the ids of the runs on the settled screen once they have all finished, or null. */
export const finished = async () => (await settled()) && drawing;
