// The probe asks trained models about one input, and shows their answers side by side.

import { Refusal, apiFile, apiWithRetry, failureMessage } from "../core/api.js";
import { gallery } from "../components/cards.js";
import { createField } from "../components/controls/field.js";
import { $, button, el, setText, watchNearness } from "../core/dom.js";
import { same } from "../core/format.js";
import { _ } from "../core/page.js";
import { save } from "../core/save.js";
import { lab } from "./page.js";
import { reportDropped } from "./undo.js";
import { paced, unlessAborted } from "../core/timing.js";

const MOST = 4;
const section = $("#probe");
const aboutExample = el("span");

/**
 * @typedef {object} AnswerColumn
 * @property {HTMLElement} node
 * @property {HTMLSelectElement} select
 * @property {HTMLElement} remove
 * @property {number | string} wish This is the name of a model that the student chose, or else a place in the form's `rows`.
 * @property {(signal: AbortSignal) => Promise<void>} answer
 */

/** @type {string | null} */
let runId = null;
/** @type {Api.ProbeForm} */
let probeForm;
/** @type {Api.Settings} */
let input = {};
/** Once the student has changed the input or the models, they outlive a change of settings. */
let [isOwnInput, areOwnModels] = [false, false];
/** @type {AnswerColumn[]} */
let columns = [];
/** @type {Map<string, ReturnType<typeof createField>>} */
let fields = new Map();
let asking = new AbortController();
let near = false;

// Answers cost the server a worker's time, so nobody asks until the section is looked at.
const ask = paced(async () => {
  if (!runId || !near) return;
  const { signal } = asking;
  await Promise.all(columns.map((column) => column.answer(signal).catch(unlessAborted)));
}, 100);

watchNearness(section, (now) => (near = now) && ask());

/**
 * @param {number | string} row
 * @param {AnswerColumn["wish"]} wish
 * @returns {AnswerColumn}
 */
function createColumn(row, wish) {
  /** @type {unknown} */
  let answered = null;
  const models = Object.entries(probeForm.models).map(([value, name]) => el("option", { value }, name));
  /** @type {HTMLSelectElement} */
  const select = el("select", { "aria-label": _("Model to ask"), onchange: () => choose(column, select.value) }, models);
  select.value = String(row);
  const remove = button("×", () => {
    areOwnModels = true;
    setColumns(columns.filter((other) => other !== column));
    $("#probe-add").focus();
  }, { "aria-label": _("Remove this model") });
  const weights = button(_("Download its weights"), saveWeights, { class: "quiet weights" });
  const [note, body] = [el("p", { class: "note", role: "status" }), el("div")];
  const node = el("div", { class: "answer" }, el("div", { class: "answer-head" }, select, remove), note, body, weights);

  async function saveWeights() {
    const name = `${lab.experiment.id}-${runId?.slice(0, 8)}-row-${select.value}.npz`;
    try {
      save(await apiFile(`runs/${runId}/weights.npz`, { query: { row: select.value } }), name);
    } catch (error) {
      setText(note, failureMessage(error));
    }
  }

  /** @param {AbortSignal} signal */
  async function answer(signal) {
    const json = { row: Number(select.value), input: { ...input, ...probeForm.fixed } };
    if (same(json, answered)) return;
    node.ariaBusy = "true";
    try {
      /** @param {string} text */
      const onWait = (text) => setText(note, text);
      const { galleries, warning } = await apiWithRetry(`runs/${runId}/probe`, { json, signal, onWait });
      body.replaceChildren(...galleries.map(gallery));
      $("#probe-answers").classList.toggle("wordless", !body.querySelector(".passage"));
      answered = json;
      setText(note, warning ?? "");
    } catch (error) {
      setText(note, failureMessage(error));
      answered = null;
      body.replaceChildren();
      if (!(error instanceof Refusal)) return;
      for (const [name, message] of Object.entries(error.errors)) fields.get(name)?.showError(message);
    } finally {
      node.ariaBusy = "false";
    }
  }

  /** @type {AnswerColumn} */
  const column = { node, select, remove, wish, answer };
  return column;
}

/**
 * @param {AnswerColumn} column
 * @param {number | string} row
 */
function choose(column, row) {
  [column.select.value, column.wish, areOwnModels] = [String(row), probeForm.models[row], true];
  ask();
}

/** Gives the columns for a new run. A model that the student chose is found again by its name. */
function keptColumns() {
  const stock = probeForm.rows.map(createColumn);
  if (!areOwnModels) return stock;
  /** @param {AnswerColumn["wish"]} wish */
  const rowOf = (wish) =>
    typeof wish === "number" ? probeForm.rows[wish] : Object.keys(probeForm.models).find((row) => probeForm.models[row] === wish);
  const wishes = columns.map(({ wish }) => wish);
  const gone = wishes.filter((wish) => typeof wish === "string" && rowOf(wish) === undefined);
  const before = columns;
  const told = gone.map((name) => _("This run has no “{name}”, so you can no longer try it.", { name }));
  reportDropped(told, () => (columns = before));
  const kept = wishes.flatMap((wish) => {
    const row = rowOf(wish);
    return row === undefined ? [] : [createColumn(row, wish)];
  });
  // Where a chosen model is gone, one of the run's own takes its place.
  const spare = stock.filter(({ select }) => !kept.some((column) => column.select.value === select.value));
  return [...kept, ...spare].slice(0, wishes.length);
}

/**
 * Gives the input for the `next` run's form. An input that is also a setting, such as ε, follows
 * that setting when it changes.
 * @param {Api.ProbeForm} next
 */
function keptInput(next) {
  /** @param {string} name */
  const follows = (name) => name in lab.experiment.defaults && !same(next.input[name], probeForm.input[name]);
  const own = Object.entries(isOwnInput ? input : {}).filter(([name]) => name in next.input && !follows(name));
  return { ...next.input, ...Object.fromEntries(own) };
}

/** @param {Api.Settings} next */
function setInput(next) {
  input = next;
  isOwnInput = !same(input, probeForm.input);
  $("#probe-reset").hidden = !isOwnInput;
  // It keeps its room, or the grid would move under the finger that draws on it.
  aboutExample.style.visibility = isOwnInput ? "hidden" : "";
  for (const [name, field] of fields) {
    field.set(input[name], { limits: probeForm.limits[name], labels: probeForm.labels[name] });
  }
  ask();
}

/** @param {AnswerColumn[]} next */
function setColumns(next) {
  columns = next;
  $("#probe-answers").replaceChildren(...columns.map(({ node }) => node));
  for (const { remove } of columns) remove.hidden = columns.length === 1;
  $("#probe-add").hidden = columns.length >= Math.min(MOST, Object.keys(probeForm.models).length);
  ask();
}

/**
 * @param {string} name
 * @returns {[string, ReturnType<typeof createField>]}
 */
function createInput(name) {
  const property = lab.experiment.probe_schema?.properties[name] ?? {};
  return [name, createField(`probe-${name}`, property, (value) => setInput({ ...input, [name]: value }))];
}

/**
 * Offers a finished run's probe. Without a run, the old probe rests until there is one.
 * @param {string | null} id
 * @param {Api.ProbeForm | null} [next]
 */
export function offerProbe(id, next) {
  if (id === runId) return;
  asking.abort();
  asking = new AbortController();
  runId = next ? id : null;
  section.toggleAttribute("inert", !runId);
  if (!id) return;
  section.hidden = !next;
  if (!next) return;
  const kept = keptInput(next);
  probeForm = next;
  $("#probe-title").textContent = probeForm.title;
  setText(aboutExample, probeForm.example);
  $("#probe-prompt").replaceChildren(probeForm.prompt, " ", aboutExample);
  fields = new Map(Object.keys(probeForm.input).map(createInput));
  $("#probe-input").replaceChildren(...[...fields.values()].map(({ node }) => node));
  $("#probe-input").classList.toggle("drawn", "pixels" in kept);
  setInput(kept);
  setColumns(keptColumns());
}

/**
 * A clicked point takes the last column, so that the first stays to compare it with.
 * @param {number} row
 */
export function askRow(row) {
  if (!runId || !(row in probeForm.models)) return;
  section.classList.add("called"); // an embed shows the section only now
  if (!columns.some(({ select }) => Number(select.value) === row)) choose(columns[columns.length - 1], row);
  $("#probe-title").focus({ preventScroll: true });
  section.scrollIntoView();
  ask();
}

$("#probe-input").addEventListener("submit", (event) => event.preventDefault());

$("#probe-add").addEventListener("click", () => {
  /** @param {string} row */
  const unasked = (row) => !columns.some(({ select }) => select.value === row);
  const [row] = Object.keys(probeForm.models).filter(unasked);
  const added = createColumn(row, probeForm.models[row]);
  areOwnModels = true;
  setColumns([...columns, added]);
  added.select.focus();
});

$("#probe-reset").addEventListener("click", () => {
  setInput(probeForm.input);
  $("#probe-title").focus({ preventScroll: true });
});

$("#probe-answers").addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement && target.matches(".offer"))) return;
  setInput({ ...input, text: `${input.text.trimEnd()} ${target.textContent}` });
  $("#probe-title").focus({ preventScroll: true });
});
