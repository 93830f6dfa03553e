// This module draws the steps by which somebody tests a model of their own, and the model's scores.

import { Refusal, failureMessage } from "../core/api.js";
import { button, el, setText } from "../core/dom.js";
import { percent } from "../core/format.js";
import { _ } from "../core/page.js";

/** @param {number} share */
const points = (share) => {
  const tenths = Math.round(1000 * share);
  return `${tenths < 0 ? "−" : "+"}${(Math.abs(tenths) / 10).toFixed(1)}`;
};

/** @param {Api.Entry} entry */
export function scoreCards(entry) {
  /** @type {(column: Api.Score, label: string, written: (share: number) => string) => HTMLElement} */
  function card(column, label, written) {
    const [value, interval] = [entry[column], entry.intervals[column]];
    const range = interval && el("small", {}, _("95% interval: {low} to {high}", { low: written(interval[0]), high: written(interval[1]) }));
    return el("div", {}, el("dt", {}, label), el("dd", {}, el("b", {}, value === null ? "–" : written(value)), range));
  }
  const cards = [
    card("id_accuracy", _("ID accuracy"), percent),
    card("ood_accuracy", _("OOD accuracy"), percent),
    card("effective_robustness", _("Points above the line"), points),
  ];
  return [el("dl", { class: "entry-scores" }, cards), ...entry.warnings.map((warning) => el("p", { class: "note" }, warning))];
}

/**
 * A file that is read now can be sent again and again, whatever becomes of it on the disk.
 * @param {File} file
 */
async function read(file) {
  try {
    return new Blob([await file.arrayBuffer()]);
  } catch {
    throw new Refusal({ detail: _("{filename} is not a file that can be read.", { filename: file.name }) });
  }
}

/**
 * @param {object} actions
 * @param {() => Promise<unknown>} actions.saveData
 * @param {(file: Blob, onWait: (sentence: string) => unknown) => Promise<unknown>} actions.send
 * @param {HTMLElement} [field] This stands before the choice of a file.
 */
export function entrySteps({ saveData, send }, field) {
  const [status, problem] = [el("p", { class: "note", role: "status" }), el("p", { class: "error", role: "alert" })];
  const file = el("input", { type: "file", accept: ".csv,.tsv,.txt", required: true });
  const submit = el("button", { class: "primary" }, _("Score my model"));

  /** @type {(note: string, work: () => Promise<unknown>) => Promise<void>} */
  async function attempt(note, work) {
    setText(status, note);
    setText(problem, "");
    try {
      await work();
    } catch (error) {
      setText(problem, failureMessage(error));
    } finally {
      setText(status, "");
    }
  }

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    const chosen = file.files?.[0];
    if (!chosen || submit.ariaDisabled === "true") return;
    submit.ariaDisabled = "true";
    await attempt(_("Scoring…"), async () => send(await read(chosen), (sentence) => setText(status, sentence)));
    // A browser cannot read a chosen file again once it has been edited, so it is chosen anew.
    [file.value, submit.ariaDisabled] = ["", "false"];
  }

  const data = button(_("Download the texts"), () => attempt(_("Fetching the data…"), saveData), { class: null });
  const steps = [
    [el("p", {}, _("Get train.csv, which has texts with their labels, and test.csv, which has both tests shuffled together.")), data],
    [el("p", {}, _("Train on the first, and predict a label for each row of the second. Save a CSV with the columns id and prediction."))],
    [el("form", { onsubmit }, field, el("label", {}, _("Your predictions"), file), submit)],
  ];
  return el("div", { class: "entry-steps" }, el("ol", {}, steps.map((parts) => el("li", {}, parts))), status, problem);
}
