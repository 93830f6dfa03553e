// This module runs the tab in which a visitor puts a model of their own on the chart.

import { Refusal, api, apiFile, apiWithRetry } from "../core/api.js";
import { copy } from "../core/clipboard.js";
import { $, button, el } from "../core/dom.js";
import { entrySteps, scoreCards } from "../components/own-model.js";
import { _ } from "../core/page.js";
import { save } from "../core/save.js";
import { shareLink } from "./address.js";
import { lab } from "./page.js";
import { reportDropped } from "./undo.js";

/** @import { Screen } from "./address.js" */

const MAX_NAME = 120;
const result = el("div", { class: "entry-result", role: "status" });

/** @param {Api.Entry} entry */
function resultOf(entry) {
  const screen = { given: {}, query: "", pin: null, grid: null, preset: null, run: entry.run, entry };
  const link = el("input", { id: "entry-link", type: "text", readonly: true, value: shareLink(screen) });
  /** @type {HTMLElement} */
  const copier = button(_("Copy"), () => copy(link, copier), { class: null });
  const label = el("label", { for: link.id }, _("The link to the chart with this model"));
  return [el("h3", {}, entry.name), ...scoreCards(entry), el("div", { class: "copyable" }, label, link, copier)];
}

/**
 * Shows the scores of a screen's entry on its finished run. Gives its id, unless it cannot be drawn.
 * @param {Screen["entry"]} wanted
 * @param {string} run
 * @param {import("../core/api.js").Waiting} options
 */
export async function findEntry(wanted, run, options) {
  result.replaceChildren();
  if (!wanted) return undefined;
  try {
    /** @type {Api.Entry} */
    const entry = await apiWithRetry(`entries/${encodeURIComponent(wanted.id)}`, { ...options, query: { run } });
    if (entry.kind === "model") result.replaceChildren(...resultOf(entry));
    return entry.id;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    reportDropped([error.problem.status === 422 ? _("Your entry was scored on another test, so it has left the chart.") : error.message]);
    return undefined;
  }
}

/**
 * @param {() => Promise<{run: string} | null>} finished This gives the run on screen once it is done.
 * @param {(entry: Screen["entry"]) => unknown} draw
 */
export function offerEntries(finished, draw) {
  if (!lab.experiment.has_entries) return;
  const name = el("input", { type: "text", maxlength: MAX_NAME, placeholder: _("My model"), autocomplete: "off" });

  async function runId() {
    const runs = await finished();
    if (!runs) throw new Refusal({ detail: _("There is no finished run on screen to test a model on.") });
    return runs.run;
  }

  async function saveData() {
    const run = await runId();
    save(await apiFile(`runs/${run}/data.zip`), `${lab.experiment.id}-${run.slice(0, 8)}.zip`);
  }

  /** @param {Blob} body */
  async function send(body) {
    const { id } = await api(`runs/${await runId()}/entries`, { method: "POST", body, query: { name: name.value } });
    await draw({ id });
  }

  const remove = button(_("Take it off the chart"), () => draw(null), { class: "quiet entry-remove" });
  const script = el("p", { class: "note" }, _("In Python, run.evaluate(model) does all three steps."));
  const steps = entrySteps({ saveData, send }, el("label", {}, _("Its name"), name));
  $("#entry > div").append(steps, script, result, remove);
}
