// The probe asks trained models about one input, and shows their answers side by side.

import { Refusal, apiWithRetry, failureMessage } from "../api.js";
import { gallery } from "../cards.js";
import { createField } from "../controls/field.js";
import { $, button, el, setText, watchNearness } from "../dom.js";
import { same } from "../format.js";
import { _ } from "../page.js";
import { lab } from "./page.js";
import { paced, unlessAborted } from "../timing.js";

const MOST = 4;
const section = $("#probe");

/**
 * @typedef {object} AnswerColumn
 * @property {HTMLElement} node
 * @property {HTMLSelectElement} select
 * @property {HTMLElement} remove
 * @property {(signal: AbortSignal) => Promise<void>} answer
 */

/** @type {string | null} */
let runId = null;
/** @type {Api.ProbeForm} */
let probeForm;
/** @type {Api.Settings} */
let input = {};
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
 * @returns {AnswerColumn}
 */
function createColumn(row) {
  /** @type {unknown} */
  let answered = null;
  const models = Object.entries(probeForm.models).map(([value, name]) => el("option", { value }, name));
  const select = el("select", { "aria-label": _("Model to ask"), onchange: () => ask() }, models);
  select.value = String(row);
  const remove = button("×", () => {
    setColumns(columns.filter((other) => other.node !== node));
    $("#probe-add").focus();
  }, { "aria-label": _("Remove this model") });
  const [note, body] = [el("p", { class: "note", role: "status" }), el("div")];
  const node = el("div", { class: "answer" }, el("div", { class: "answer-head" }, select, remove), note, body);

  /** @param {AbortSignal} signal */
  async function answer(signal) {
    const json = { row: Number(select.value), input };
    if (same(json, answered)) return;
    node.ariaBusy = "true";
    try {
      /** @param {string} text */
      const onWait = (text) => setText(note, text);
      const { galleries } = await apiWithRetry(`runs/${runId}/probe`, { json, signal, onWait });
      body.replaceChildren(...galleries.map(gallery));
      answered = json;
      setText(note, "");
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

  return { node, select, remove, answer };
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
  const field = createField(`probe-${name}`, lab.experiment.probe_schema?.properties[name] ?? {}, (value) => {
    input = { ...input, [name]: value };
    ask();
  });
  field.set(input[name], { limits: probeForm.limits[name] });
  return [name, field];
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
  section.inert = !runId;
  if (!id) return;
  section.hidden = !next;
  if (!next) return;
  // A drawing or a typed review outlives a change of settings.
  if (!same(next.input, probeForm?.input)) input = next.input;
  probeForm = next;
  $("#probe-title").textContent = probeForm.title;
  $("#probe-prompt").textContent = probeForm.prompt;
  fields = new Map(Object.keys(probeForm.input).map(createInput));
  $("#probe-input").replaceChildren(...[...fields.values()].map(({ node }) => node));
  setColumns(probeForm.rows.map(createColumn));
}

/**
 * A clicked point takes the last column, so that the first stays to compare it with.
 * @param {number} row
 */
export function askRow(row) {
  if (!runId || !(row in probeForm.models)) return;
  section.classList.add("called"); // an embed shows the section only now
  if (!columns.some(({ select }) => Number(select.value) === row)) {
    columns[columns.length - 1].select.value = String(row);
  }
  $("#probe-title").focus({ preventScroll: true });
  section.scrollIntoView();
  ask();
}

$("#probe-input").addEventListener("submit", (event) => event.preventDefault());

$("#probe-add").addEventListener("click", () => {
  /** @param {string} row */
  const unasked = (row) => !columns.some(({ select }) => select.value === row);
  setColumns([...columns, createColumn(Object.keys(probeForm.models).filter(unasked)[0])]);
  columns.at(-1)?.select.focus();
});
