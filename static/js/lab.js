// @ts-nocheck
// The lab page. A screen, {given, query, pin, sweep, run}, is all that the address says: the
// settings that differ from their defaults, as values and as a query; a pinned run, as the same
// two; a sweep; and the id of a stored run, if that is what is shown.

import { Refusal, failureMessage } from "./api.js";
import { loadPlotly } from "./charts/plot.js";
import { $ } from "./dom.js";
import { linkedSweep, onTravel, record, shareLink } from "./lab/address.js";
import { pointToChart } from "./lab/navigation.js";
import { showComparison } from "./lab/comparison.js";
import { offerDownloads } from "./lab/downloads.js";
import { createDrawing } from "./lab/results.js";
import { createSettings } from "./lab/settings.js";
import { showSnippets, showStoredSnippet } from "./lab/snippets.js";
import { say, setState, showFailure, showProgress } from "./lab/status.js";
import { expectSweep, openSweep, readSweep, runSweep, sweepable } from "./lab/sweep.js";
import { _, page } from "./page.js";
import { abandonAllBut, follow, progressText, resolveSettings } from "./runs.js";
import { sleep } from "./timing.js";

const PAUSE = 350; // after a control moves, in case it is still moving
const { id: experiment, schema } = page.experiment;

/** What is known of a stored run's settings, in the shape of a resolution. */
const stored = page.stored && {
  ...(page.resolution ?? { ...page.stored, overrides: page.stored.params, labels: {}, limits: {}, unused: [] }),
  params: page.stored.params,
  run: page.stored.id,
};

let wanted = null; // the screen last asked for, which the server may yet refuse
let shown = null; // {screen, resolution} as last accepted
let current = new AbortController();

const settings = createSettings({
  onChange(name, value) {
    const given = { ...wanted.given, [name]: value };
    for (const dependent of schema.properties[name]["x-resets"] ?? []) delete given[dependent];
    go({ ...wanted, given, run: null }, { pause: PAUSE });
    pointToChart();
  },
  onReplace: (given) => go({ ...wanted, given, run: null }),
});

/** Shows `screen`. Whatever was under way is aborted first, so a late answer never wins. */
async function go(screen, { pause = 0, step = true, resolution } = {}) {
  current.abort();
  current = new AbortController();
  const options = { signal: current.signal, onWait: say };
  wanted = screen;
  setState("working");
  expectSweep(screen.sweep);
  offerDownloads(null);
  let accepted = false;
  try {
    if (pause) await sleep(pause, options.signal);
    resolution = screen.run ? stored : (resolution ?? (await resolveSettings(experiment, screen.given, options)));
    accepted = true;
    accept({ ...screen, given: resolution.overrides, query: resolution.query }, resolution, step);
    await compute(wanted, resolution, options);
    setState("done");
  } catch (error) {
    if (options.signal.aborted) return;
    const refused = !accepted && error instanceof Refusal;
    setState(refused ? "refused" : "failed");
    if (refused) {
      say(_("These settings cannot be used. The chart is from before."));
      settings.showErrors(error.errors, error.message);
    } else {
      showFailure(failureMessage(error), () => go(wanted, { step: false }));
    }
  }
}

function accept(screen, resolution, step) {
  wanted = screen;
  shown = { screen, resolution };
  record(screen, step);
  settings.show(resolution.params, screen.run ? page.resolution : resolution);
  if (screen.run) showStoredSnippet(screen.run);
  else showSnippets(resolution.snippets);
  if (stored) $("#stored").hidden = !screen.run;
  if (step) document.querySelector("#ignored")?.remove();
  $("#open-sweep").hidden = !sweepable(resolution.unused).length;
  $("#open-whole").href = shareLink(screen);
}

async function compute({ given, pin, sweep, run: storedId }, resolution, options) {
  const pinned = pin && (await resolveSettings(experiment, pin.given, options));
  abandonAllBut(resolution.run, pinned?.run);
  showComparison(pinned, resolution);
  // The pinned run is nearly always finished, so it goes first and is there from the first point.
  if (pinned && pinned.run !== resolution.run) {
    const onRun = (run) => say(_("Pinned run. {progress}", { progress: progressText(run) }));
    await follow({ experiment, settings: pin.given, id: pinned.run }, { ...options, onRun });
  }
  if (!storedId && resolution.downloads.length) say(_("Fetching the data…"));
  const drawing = createDrawing(pinned?.run, options);
  const onRun = (run) => {
    showProgress(run);
    drawing.update(run);
  };
  const ask = { experiment, settings: given, id: resolution.run, stored: Boolean(storedId) };
  const run = await follow(ask, { ...options, onRun });
  await drawing.finish(run);
  offerDownloads(run.id);
  if (sweep) await runSweep(sweep, given, options.signal);
}

const amend = (change) => go({ ...shown.screen, ...change });

function present(on) {
  document.documentElement.classList.toggle("present", on);
  $("#present").ariaPressed = on;
  if (shown) record(shown.screen, false);
}

$("#pin").addEventListener("click", () => {
  const { given, query, pin } = shown.screen;
  amend({ pin: pin ? null : { given, query } });
});
$("#open-sweep").addEventListener("click", () =>
  openSweep(shown.resolution, shown.screen.sweep, (sweep) => amend({ sweep })),
);
$("#sweep-close").addEventListener("click", () => {
  amend({ sweep: null });
  $("#open-sweep").focus();
});
$("#open-share").addEventListener("click", async () => {
  const { openShare } = await import("./lab/share.js");
  openShare(shown.screen, shown.resolution.run, shown.resolution.unused);
});
$("#present").addEventListener("click", () => present($("#present").ariaPressed !== "true"));
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !document.querySelector("dialog[open]") && $("#present").ariaPressed === "true") present(false);
});
onTravel((screen) => {
  // After a reload elsewhere in the history, this page may not hold that entry's stored run.
  if (screen.run && screen.run !== stored?.run) location.reload();
  else go(screen, { step: false });
});

present(document.documentElement.classList.contains("present"));
loadPlotly().catch(() => {}); // drawing asks again, and reports a failure
go(
  {
    given: (stored ?? page.resolution).overrides,
    pin: page.pin,
    sweep: readSweep(linkedSweep),
    run: stored?.run ?? null,
  },
  { step: false, resolution: page.resolution },
);
