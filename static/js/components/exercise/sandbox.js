// This module runs a student's function in a worker, inside a frame that has no origin and may load
// nothing. Whatever comes out of it may be forged by that code, so it is only ever text and numbers.

import { el } from "../../core/dom.js";
import { _, page } from "../../core/page.js";
import { abortError } from "../../core/timing.js";
import { readReport, text } from "./report.js";
import { Unavailable, runtimeFiles } from "./runtime.js";

/** @import { OnLoading } from "./runtime.js" */

const MAX_MESSAGES = 2000; // An honest run sends a fifth of this at most.
const MAX_PRINTED = 25_000;
const MAX_HAND_IN = 32 * 2 ** 20;
const GREETING = 30_000; // A worker that has not spoken after this many milliseconds never will.

/** Python itself has ended, as it does after `os._exit` or very deep recursion. */
export class Crash extends Error {
  constructor() {
    super(_("Your code made Python crash. Look for endless recursion or a very large array, and run it again."));
  }
}

/** @param {string} workerSource */
function createSandbox(workerSource) {
  const { port1: port, port2 } = new MessageChannel();
  const frame = el("iframe", { sandbox: "allow-scripts", src: `${page.root}/static/sandbox/frame.html`, hidden: true, title: "Python" });
  frame.addEventListener("load", () => frame.contentWindow?.postMessage(workerSource, "*", [port2]), { once: true });
  document.body.append(frame);
  /** @type {(reason: Error) => void} */
  let fail = () => {};

  /** Taking the frame away ends its worker, whatever that is doing. */
  function close(/** @type {Error} */ reason) {
    port.close();
    port.onmessage = null;
    frame.remove();
    fail(reason);
  }

  /**
   * Sends `message`, if there is one, and gives the next answer. Other messages go to `onNews`.
   * @param {object} [message]
   * @param {(news: any) => void} [onNews]
   * @returns {Promise<any>}
   */
  function ask(message, onNews) {
    return new Promise((resolve, reject) => {
      let count = 0;
      fail = reject;
      port.onmessage = ({ data }) => {
        if (++count > MAX_MESSAGES || data?.fault) return close(Object.assign(new Crash(), { fault: text(data?.fault, 300) }));
        if (!data?.answer) return onNews?.(data ?? {});
        onNews = undefined;
        resolve(data.answer);
      };
      if (message) port.postMessage(message);
    });
  }

  return { ask, close, isOpen: () => frame.isConnected };
}

/** @type {Promise<ReturnType<typeof createSandbox>> | null} All the exercises of a page share it. */
let starting = null;
/** @type {OnLoading} This is the run that waits for Python, if one does. */
let onLoading = () => {};
/** @type {Parameters<OnLoading>} */
let loaded = ["download", 0];

async function start() {
  const tooOld = _("This browser cannot run Python. It is too old, or has WebAssembly turned off.");
  if (!("WebAssembly" in window)) throw new Unavailable(tooOld);
  loaded = ["download", 0];
  const { "worker.js": worker, ...files } = await runtimeFiles((...state) => onLoading(...(loaded = state)));
  onLoading(...(loaded = ["start"]));
  const sandbox = createSandbox(new TextDecoder().decode(worker));
  const silence = setTimeout(sandbox.close, GREETING, new Error());
  try {
    await sandbox.ask().finally(() => clearTimeout(silence));
    await sandbox.ask({ files });
  } catch (error) {
    const { fault } = /** @type {{fault?: string}} */ (error);
    throw new Unavailable(tooOld, fault);
  }
  return sandbox;
}

/**
 * Starts Python, which runs nobody's code until `runCode`. A start that failed is tried again.
 * @returns {NonNullable<typeof starting>}
 */
export async function startPython() {
  const attempt = (starting ??= start());
  try {
    const sandbox = await attempt;
    if (sandbox.isOpen()) return sandbox;
  } catch (error) {
    if (starting === attempt) starting = null;
    throw error;
  }
  if (starting === attempt) starting = null;
  return startPython();
}

/**
 * Waits for Python. Giving up leaves it to go on loading.
 * @param {AbortSignal} signal
 * @param {OnLoading} listener
 */
export async function untilStarted(signal, listener) {
  const started = startPython();
  (onLoading = listener)(...loaded);
  const givenUp = new Promise((_resolve, reject) => signal.addEventListener("abort", () => reject(abortError())));
  try {
    await Promise.race([started, givenUp]);
  } finally {
    if (onLoading === listener) onLoading = () => {};
  }
}

/**
 * Runs `code` on an exercise's materials, until it ends or `signal` aborts.
 * @param {{code: string, materials: Blob, words?: Record<string, string>}} job
 * @param {object} options
 * @param {AbortSignal} options.signal
 * @param {(printed: string) => void} options.onPrint
 * @param {(share: number) => void} options.onProgress
 */
export async function runCode({ code, materials, words = {} }, { signal, onPrint, onProgress }) {
  const job = { code, materials: await materials.arrayBuffer(), words: JSON.stringify(words) };
  const sandbox = await startPython();
  signal.throwIfAborted();
  const stop = () => sandbox.close(abortError());
  let room = MAX_PRINTED;
  /** @param {unknown} printed */
  function print(printed) {
    const kept = text(printed, room);
    room -= kept.length;
    if (kept) onPrint(kept);
  }

  signal.addEventListener("abort", stop);
  try {
    const { report, handIn, ending, isSpent } = await sandbox.ask(job, ({ printed, isCut, progress }) => {
      print(isCut ? `\n${_("… That is a lot of output. Only its end will follow. …")}\n` : printed);
      if (Number.isFinite(progress)) onProgress(progress);
    });
    print(ending);
    if (isSpent) sandbox.close(abortError());
    const outcome = readReport(report);
    if (!outcome || !(handIn instanceof Uint8Array) || handIn.length > MAX_HAND_IN) {
      sandbox.close(new Crash());
      throw new Crash();
    }
    return { ...outcome, handIn: new Blob([new Uint8Array(handIn)]) };
  } finally {
    signal.removeEventListener("abort", stop);
  }
}
