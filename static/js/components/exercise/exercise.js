// An exercise: an editor, Run and Stop, and what came of the last run. Labs, lessons and classes each
// say where its materials come from and where its result goes.

import { failureMessage } from "../../core/api.js";
import { button, el, setText } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { createEditor, onceStyled } from "./editor.js";
import { localAdvice, localScript } from "./local.js";
import { drawPictures } from "./pictures.js";
import { Unavailable } from "./runtime.js";
import { Crash, runCode, startPython, untilStarted } from "./sandbox.js";
import { createSaving } from "./saving.js";

/** @typedef {{signal: AbortSignal, say: (sentence: string) => void}} Working */
/** @typedef {{task: {words?: Record<string, string>}, materials: Blob}} Prepared */

const DOUBLE_TAP = 500; // For this many milliseconds, a second press does not undo Run or Stop.

/** @type {AbortController | null} A page has one Python, so it runs one exercise at a time. */
let current = null;

/** @param {string} sentence The harness puts code between backticks, which a beginner would type too. */
const withCode = (sentence) => sentence.split(/`([^`]+)`/).map((part, at) => (at % 2 ? el("code", {}, part) : part));

/**
 * @template {Prepared} P
 * @param {object} options
 * @param {string} options.kind
 * @param {string} options.starter
 * @param {string} [options.key] The browser keeps the code under this name.
 * @param {string | null} [options.code] This is a server's copy of the code.
 * @param {(code: string) => unknown} [options.onSave] This sends the code there.
 * @param {(working: Working) => Promise<P>} options.prepare
 * @param {(data: Blob, run: Working & {code: string, prepared: P}) => Promise<Node[] | void>} options.handIn
 *   This gives the result to show.
 * @param {() => import("./local.js").Local} options.local
 */
export function createExercise({ kind, prepare, handIn, local, ...kept }) {
  const unsaved = el("p", { class: "error", role: "status" });
  /** @param {Error | null} error */
  const onSent = (error) => setText(unsaved, error ? _("Your code is not saved on the server. {reason}", { reason: error.message }) : "");
  const saving = createSaving(kept, onSent, (code) => {
    editor.show(code);
    onChange(code);
  });
  const editor = createEditor(saving.opening, { onEdit, onRun: run });
  const runner = button(_("Run"), press, { class: "primary exercise-run" });
  const again = button(_("Start again"), () => editor.set(kept.starter));
  const [bar, status] = [el("progress", { "aria-label": _("Progress"), hidden: true }), el("p", { class: "exercise-status", role: "status" })];
  const [problem, warnings] = ["error", "warnings"].map((part) => el("div", { class: `exercise-${part}`, role: "alert" }));
  const [result, pictures, advice] = ["result", "pictures", "local"].map((part) => el("div", { class: `exercise-${part}` }));
  const printed = el("pre", { class: "exercise-printed", role: "group", "aria-label": _("What your code printed"), tabindex: 0 });
  const outputs = [advice, problem, warnings, printed, result, pictures];
  const actions = el("div", { class: "exercise-actions" }, runner, bar, status, again);
  const node = onceStyled(el("div", { class: "exercise", "data-state": "idle" }, editor.node, actions, unsaved, outputs));
  /** @type {AbortController | null} */
  let work = null;
  let [startedAt, stoppedAt] = [0, -Infinity];

  /** @param {string} code */
  function onEdit(code) {
    saving.edited(code);
    onChange(code);
  }

  /** @param {string} code */
  function onChange(code) {
    again.hidden = code === kept.starter;
    const script = advice.querySelector("code");
    if (script) setText(script, localScript(code, kind, local()));
  }

  /**
   * @param {string} sentence
   * @param {number} [share] Without one, the bar only shows that something is going on.
   */
  function say(sentence, share) {
    setText(status, sentence);
    if (share === undefined) bar.removeAttribute("value");
    else bar.value = share;
  }

  /** @type {(state: string, sentence?: string) => void} */
  function enter(state, sentence = "") {
    node.dataset.state = state;
    node.style.minHeight = "";
    bar.hidden = state !== "working";
    setText(runner, state === "working" ? _("Stop") : _("Run"));
    say(sentence);
  }

  function clear() {
    for (const output of outputs) output.replaceChildren();
    editor.mark(null);
    if (!work) enter("idle");
  }

  /** @param {{message: string, line?: number | null, traceback?: string}} error */
  function showError({ message, line, traceback }) {
    const place = line && button(_("Line {line}", { line }), () => editor.goTo(line), { class: null });
    problem.append(el("div", { class: "notice" }, el("p", {}, place || null, withCode(message)), traceback ? el("pre", { tabindex: 0 }, traceback) : null));
  }

  /**
   * Gives the state in which the run ends.
   * @param {string} code
   * @param {AbortSignal} signal
   */
  async function attempt(code, signal) {
    const working = { signal, say: (/** @type {string} */ sentence) => void (signal.aborted || say(sentence)) };
    const stages = { server: _("The server is fetching Python, which it does only once…"), download: _("Downloading Python…"), start: _("Starting Python…") };
    await untilStarted(signal, (stage, share) => say(stages[stage], share));
    working.say(_("Fetching the data…"));
    const prepared = await prepare(working);
    signal.throwIfAborted();
    const { task, materials } = prepared;

    const running = _("Running your code…");
    say(running);
    const made = await runCode({ code, materials, words: task.words }, { signal, onPrint: (text) => printed.append(text), onProgress: (share) => say(running, share) });
    printed.scrollTop = printed.scrollHeight;
    warnings.append(...made.warnings.map((warning) => el("p", { class: "notice" }, withCode(warning))));
    pictures.append(...drawPictures(made.pictures));
    if (made.error) {
      showError(made.error);
      if (code === editor.box.value) editor.mark(made.error.line);
      return "failed";
    }
    say(_("Scoring…"));
    const shown = await handIn(made.handIn, { ...working, code, prepared });
    signal.throwIfAborted();
    result.append(...(shown ?? []));
    return "done";
  }

  async function run() {
    if (work) return;
    current?.abort();
    const { signal } = (current = work = new AbortController());
    signal.addEventListener("abort", () => {
      work = null;
      enter("stopped", _("Stopped."));
    });
    startedAt = performance.now();
    saving.flush();
    // The page must not shrink and move Stop from under the finger.
    const height = `${node.offsetHeight}px`;
    clear();
    enter("working");
    node.style.minHeight = height;
    let state = "failed";
    try {
      state = await attempt(editor.box.value, signal);
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Unavailable) {
        state = "unavailable";
        advice.append(...localAdvice(error, localScript(editor.box.value, kind, local())));
      } else {
        showError({ message: error instanceof Crash ? error.message : failureMessage(error) });
      }
    } finally {
      if (!signal.aborted) {
        current = work = null;
        enter(state, state === "done" ? _("Done.") : "");
      }
    }
  }

  function press() {
    const now = performance.now();
    if (now - (work ? startedAt : stoppedAt) <= DOUBLE_TAP) return;
    if (!work) return run();
    stoppedAt = now;
    work.abort();
  }

  onChange(saving.opening);
  // Python loads while the student thinks. If it cannot, Run says why.
  editor.box.addEventListener("focus", () => startPython().catch(() => {}), { once: true });

  return {
    node,
    clear,
    setCode: editor.set,
    stop() {
      work?.abort();
      saving.flush();
    },
  };
}
