// This module runs the "Your method" tab, which is loaded when it is first opened. Each kind of
// exercise has its own editor, and works on the run that is on screen.

import { createFigures } from "../components/charts/figures.js";
import { createExercise } from "../components/exercise/exercise.js";
import { scoresOf } from "../components/exercise/scores.js";
import { Refusal, apiFile, apiWithRetry, failureMessage } from "../core/api.js";
import { $, button, el, setText } from "../core/dom.js";
import { _ } from "../core/page.js";
import { lab } from "./page.js";
import { finished, settled, showScreen } from "./screen.js";

/** @import { Waiting } from "../core/api.js" */

/** @type {Record<string, string>} */
const NAMES = { attack: _("An attack"), defence: _("A defence") };

/**
 * @param {string} kind
 * @param {Waiting} waiting
 */
async function findTask(kind, waiting) {
  waiting.onWait(_("Waiting for the run on screen to finish…"));
  const { run, entry } = (await finished()) ?? {};
  if (!run) throw new Refusal({ detail: _("There is no finished run on screen to test a method on.") });
  /** @type {Api.TaskDocument} */
  const task = await apiWithRetry(`runs/${run}/exercises/${kind}`, waiting);
  return { run, task, hasEntry: Boolean(entry), settings: (await settled())?.resolution.overrides ?? {} };
}

/**
 * The screen's entry is on its main chart, and in its link, table and downloads.
 * @param {Api.Entry | null} entry
 */
async function putOnScreen(entry) {
  const shown = await settled();
  if (shown) showScreen({ ...shown.screen, entry }, !entry);
}

/**
 * @param {string} kind
 * @param {Awaited<ReturnType<typeof findTask>>} found
 */
function createLabExercise(kind, found) {
  const chart = el("div");
  const figures = createFigures(chart, { name: lab.experiment.id });
  const exercise = createExercise({
    kind,
    starter: found.task.starter,
    key: `lab/${kind}`,
    local: () => ({ experiment: lab.experiment.id, settings: found.settings }),
    async prepare({ signal, say }) {
      const { run, task } = await findTask(kind, { signal, onWait: say });
      return { run, task, materials: await apiFile(`runs/${run}/exercises/${kind}/materials.npz`, { signal }) };
    },
    async handIn(body, { prepared: { run, task }, signal, say }) {
      const waiting = { signal, onWait: say };
      const entry = await apiWithRetry(`runs/${run}/entries`, { ...waiting, method: "POST", body, query: { kind, name: _("Your method") } });
      /** @type {Api.Figure[]} */
      const [beside] = await apiWithRetry(`runs/${run}/figures`, { ...waiting, query: { entry: entry.id } });
      // The chart has no place in the page yet, so it is drawn when it nears the screen.
      await figures.show([beside], entry.id, true);
      await putOnScreen(entry);
      return [scoresOf(entry, task), chart];
    },
  });
  return {
    ...exercise,
    /** A result belongs to the run that it was made on. */
    moveTo(/** @type {typeof found} */ next) {
      if (next.run !== found.run && exercise.node.dataset.state !== "working") exercise.clear();
      found = next;
    },
  };
}

const kinds = lab.experiment.exercises;
const [about, note, place] = [el("p"), el("p", { class: "note", role: "status" }), el("div")];
const remove = button(_("Take it off the chart"), takeOff, { hidden: true });
const choices = kinds.map((kind) => button(NAMES[kind] ?? kind, () => choose(kind), { class: null }));
/** @type {Record<string, ReturnType<typeof createLabExercise>>} */
const exercises = {};
let chosen = kinds[0];
let finding = new AbortController();

function takeOff() {
  exercises[chosen]?.clear();
  $("#method-tab").focus({ preventScroll: true });
  putOnScreen(null);
}

async function refresh() {
  finding.abort();
  const [kind, { signal }] = [chosen, (finding = new AbortController())];
  try {
    const found = await findTask(kind, { signal, onWait: (sentence) => exercises[kind] || setText(note, sentence) });
    signal.throwIfAborted();
    const exercise = (exercises[kind] ??= createLabExercise(kind, found));
    exercise.moveTo(found);
    remove.hidden = !found.hasEntry;
    setText(about, found.task.description);
    setText(note, found.task.too_slow ?? "");
    if (!exercise.node.isConnected) place.replaceChildren(exercise.node);
  } catch (error) {
    if (!signal.aborted) setText(note, failureMessage(error));
  }
}

/** @param {string} kind */
function choose(kind) {
  if (kind !== chosen) {
    exercises[chosen]?.stop();
    for (const part of [about, place]) part.replaceChildren();
  }
  chosen = kind;
  choices.forEach((choice, i) => choice.setAttribute("aria-pressed", String(kinds[i] === kind)));
  refresh();
}

const switcher = kinds.length > 1 && el("div", { class: "method-kinds", role: "group", "aria-label": _("What to write") }, choices);
$("#method > div").append(el("div", { class: "method-task" }, switcher, about, note, place, remove));
new MutationObserver(() => $("main").dataset.state === "done" && refresh()).observe($("main"), { attributeFilter: ["data-state"] });
choose(chosen);
