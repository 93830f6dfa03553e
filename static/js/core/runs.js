// This module follows a run to its end, through queues, hidden tabs and a server that restarts.

import { Refusal, Unreachable, api, apiWithRetry, request } from "./api.js";
import { _ } from "./page.js";
import { sleep, untilVisible } from "./timing.js";

/** @import { Waiting } from "./api.js" */

// The server pings an idle stream every 15 s, so this much silence means a dead connection.
const SILENCE = 40_000;

/** @type {Set<string>} */
const unfinished = new Set();
/** @type {string | null} This run was started before anybody asked to see it. */
let ahead = null;

/**
 * Tells the server that this page no longer wants its unfinished runs, except `kept`.
 * @param {(string | undefined)[]} kept
 */
export function abandonAllBut(...kept) {
  for (const id of unfinished) {
    if (id === ahead || kept.includes(id)) continue;
    unfinished.delete(id);
    // If this is lost, the server drops the run by itself a minute later.
    request(`runs/${id}`, { method: "DELETE", keepalive: true }).catch(() => {});
  }
}

// If the page comes back from the browser's history, `follow` asks for its run again.
addEventListener("pagehide", () => {
  ahead = null;
  abandonAllBut();
});

/**
 * Starts the run that will probably be wanted next. A failure is explained if it ever is wanted.
 * @param {string} experiment
 * @param {Api.Settings} settings
 */
export async function startAhead(experiment, settings) {
  /** @type {Api.Run | null} */
  const run = await api(`experiments/${experiment}/runs`, { json: settings }).catch(() => null);
  if (run && isGoing(run)) unfinished.add((ahead = run.id));
}

/** @param {Api.Run} run */
const isGoing = ({ status }) => status === "queued" || status === "running";

/**
 * @param {string} experiment
 * @param {Api.Settings} given
 * @param {Waiting} options
 * @returns {Promise<Api.Resolution>}
 */
export const resolveSettings = (experiment, given, options) =>
  apiWithRetry(`experiments/${experiment}/resolve`, { ...options, json: given });

/**
 * Gives the finished run, or throws the Refusal of a failed one. `onRun` sees every state on the
 * way. A `stored` run is read by its `id` instead of being asked for again.
 * @param {{experiment: string, settings: Api.Settings, id: string, stored?: boolean}} wanted
 * @param {Waiting & {onRun: (run: Api.Run) => unknown}} options
 */
export async function follow({ experiment, settings, id, stored }, { onRun, ...options }) {
  const start = () => apiWithRetry(`experiments/${experiment}/runs`, { ...options, json: settings });
  if (id === ahead) ahead = null;
  unfinished.add(id);
  /** @type {Api.Run} */
  let run = await (stored ? apiWithRetry(`runs/${id}`, options) : start());
  for (;;) {
    unfinished.add(run.id);
    if (isGoing(run)) {
      onRun(run);
      run = (await listen(run.id, onRun, options.signal)) ?? run;
    }
    if (run.status === "done" || run.status === "failed") break;
    // The stream broke or the run was dropped. Asking again picks it up from its cached trials.
    await sleep(500, options.signal);
    await untilVisible(options.signal);
    unfinished.add(run.id);
    run = await start();
  }
  unfinished.delete(run.id);
  if (run.error) throw new Refusal(run.error);
  return run;
}

/**
 * Gives the run as it ended, or null if the stream closed first.
 * @param {string} id
 * @param {(run: Api.Run) => unknown} onRun
 * @param {AbortSignal} signal
 * @returns {Promise<Api.Run | null>}
 */
async function listen(id, onRun, signal) {
  // A browser allows six connections a host, so a hidden tab must not hold one.
  if (document.hidden) return null;
  const stream = new AbortController();
  const close = () => stream.abort();
  signal.addEventListener("abort", close, { signal: stream.signal });
  document.addEventListener("visibilitychange", close, { signal: stream.signal });
  try {
    signal.throwIfAborted();
    const response = await request(`runs/${id}/events`, { signal: stream.signal });
    for await (const { event, data } of events(response, close)) {
      signal.throwIfAborted();
      if (event === "end") return JSON.parse(data);
      if (event === "progress") onRun(JSON.parse(data));
    }
  } catch (error) {
    const broken = error instanceof Unreachable || error instanceof Refusal;
    if (!broken && !stream.signal.aborted) throw error;
  } finally {
    close();
  }
  signal.throwIfAborted();
  return null;
}

/**
 * Reads server-sent events. EventSource would do, but it cannot send headers.
 * @param {Response} response
 * @param {() => void} onSilence
 */
export async function* events(response, onSilence) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const watchdog = setTimeout(onSilence, SILENCE);
    const { value, done } = await reader.read().catch(() => ({ value: "", done: true }));
    clearTimeout(watchdog);
    if (done) return;
    const blocks = (rest + value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) {
      const lines = block.split("\n");
      /** @param {string} name */
      const field = (name) => lines.find((line) => line.startsWith(name))?.slice(name.length);
      yield { event: field("event: "), data: field("data: ") ?? "" };
    }
  }
}

/**
 * Says how long the wait will be, `elapsed` seconds after the server gave its estimate.
 * @param {Api.Run} run
 */
export function waitText({ expected_seconds: expected, params: { repeats = 1 }, progress }, elapsed = 0) {
  if (typeof expected !== "number") return "";
  const seconds = Math.max(expected - elapsed, 1);
  // Until one repeat is whole, the estimate is for that repeat.
  const isFirst = repeats > 1 && progress.done * repeats < Math.max(progress.total, 1);
  return isFirst ? _("A whole picture in about {seconds} s.", { seconds }) : _("Done in about {seconds} s.", { seconds });
}

/** @param {Api.Run} run */
export function progressText({ status, progress, queue_position: place }) {
  if (status === "queued" && place) return _("Waiting for a turn: number {place} in the queue.", { place });
  if (!progress.total) return _("Fetching the data…");
  return _("Training: {done} of {total} models.", progress);
}
