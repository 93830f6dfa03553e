// A sweep runs the experiment for each value of one numeric setting, and draws one curve.

import { apiFile, apiWithRetry, failureMessage, isInvalid } from "../api.js";
import { createFigures } from "../charts/figures.js";
import { isNumeric } from "../controls/field.js";
import { bounded, numberProblem } from "../controls/validation.js";
import { $, el, setText } from "../dom.js";
import { numberText, typedNumbers } from "../format.js";
import { _ } from "../page.js";
import { resolveSettings } from "../runs.js";
import { save } from "../save.js";
import { lab } from "./page.js";
import { fieldOf, followEach, suggestions, variable } from "./values.js";

/** @import { Sweep } from "./address.js" */

const MOST = 12;
const { id: experiment, schema } = lab.experiment;
const numeric = Object.keys(schema.properties).filter((name) => isNumeric(fieldOf(name)));
const section = $("#sweep");
const figures = createFigures($("#sweep-charts"), { name: experiment });
const csvButton = $("button#sweep-csv");
/** @param {string} text */
const say = (text) => setText($("#sweep-status"), text);

/**
 * A lab that trains nothing has no curve to draw, so it offers no sweep.
 * @param {string[]} unused
 */
export const sweepable = (unused) => ("repeats" in schema.properties ? variable(unused).filter((name) => numeric.includes(name)) : []);

/** @type {(name: string, values: number[]) => Sweep} */
function sweepOf(name, values) {
  return { name, values: [...new Set(values)].sort((a, b) => a - b) };
}

/**
 * Says why this is no sweep, or gives null if it is one.
 * @param {Sweep} sweep
 */
function objection({ name, values }) {
  if (!numeric.includes(name)) return _("Only a numeric setting can be swept, and {name} is not one.", { name });
  const count = values.length < 2 || values.length > MOST;
  return (
    numberProblem(values, fieldOf(name)) ??
    (count ? _("A sweep takes from 2 to {most} different values.", { most: MOST }) : null)
  );
}

/**
 * Reads `name=1,2` from a link. If that is no sweep, the page says why and goes on without.
 * @param {string | null} text
 */
export function readSweep(text) {
  if (text === null) return null;
  const [name, values = ""] = text.split("=");
  // In a link, every comma separates two values.
  const sweep = sweepOf(name, typedNumbers(values.replace(/[,，]/g, " "), {}));
  const why = objection(sweep);
  if (!why) return sweep;
  $(".headline").before(el("p", { class: "notice ignored" }, _("The sweep in this link was ignored. {why}", { why })));
  return null;
}

/** @type {(sweep: Sweep, given: Api.Settings, options: import("../api.js").Waiting) => Promise<Api.Resolution[]>} */
const resolveEach = ({ name, values }, given, options) =>
  Promise.all(values.map((value) => resolveSettings(experiment, { ...given, [name]: value }, options)));

/**
 * Opens the dialog, and calls `onSweep` once the server has accepted every value.
 * @param {Api.Resolution} resolution
 * @param {Sweep | null} present
 * @param {(sweep: Sweep) => void} onSweep
 */
export function openSweep({ params, overrides, limits, unused }, present, onSweep) {
  const [dialog, form] = [$("dialog#sweep-dialog"), $("#sweep-form")];
  const [setting, values] = [$("select", form), $("input", form)];
  /** @param {string} text */
  const refuse = (text) => setText($("#sweep-error"), text);
  const names = sweepable(unused);
  setting.replaceChildren(...names.map((value) => el("option", { value }, fieldOf(value).title)));
  const fillValues = () => {
    const [name, field] = [setting.value, fieldOf(setting.value)];
    values.value =
      present?.name === name
        ? present.values.map((value) => numberText(value, field)).join(", ")
        : suggestions(bounded(field, limits[name]), params[name]);
    refuse("");
  };
  if (present && names.includes(present.name)) setting.value = present.name;
  setting.onchange = fillValues;
  fillValues();

  const opening = new AbortController();
  dialog.onclose = () => opening.abort();
  form.onsubmit = async (event) => {
    event.preventDefault();
    const sweep = sweepOf(setting.value, typedNumbers(values.value, fieldOf(setting.value)));
    refuse(objection(sweep) ?? "");
    if (objection(sweep)) return;
    try {
      await resolveEach(sweep, overrides, { signal: opening.signal, onWait: refuse });
    } catch (error) {
      return opening.signal.aborted || refuse(failureMessage(error));
    }
    dialog.close();
    onSweep(sweep);
    expectSweep(sweep);
    section.scrollIntoView();
    $("#sweep-title").focus({ preventScroll: true });
  };
  dialog.showModal();
}

/**
 * Makes room for `sweep`, or takes the section away if there is none.
 * @param {Sweep | null} sweep
 */
export function expectSweep(sweep) {
  section.hidden = !sweep;
  section.ariaBusy = "true";
  csvButton.disabled = true;
  say(sweep ? _("Waiting for the run above…") : "");
  if (!sweep) figures.show([]);
}

/**
 * Runs and draws the sweep. Gives the query that names it in the API.
 * @param {Sweep} sweep
 * @param {Api.Settings} given
 * @param {AbortSignal} signal
 */
export async function runSweep(sweep, given, signal) {
  const options = { signal, onWait: say };
  /** @param {string} runs */
  async function draw(runs) {
    const query = { setting: sweep.name, runs };
    await figures.show(await apiWithRetry("sweeps/figures", { ...options, query }), sweep.name);
    signal.throwIfAborted();
    section.ariaBusy = "false";
  }
  try {
    const planned = (await resolveEach(sweep, given, options)).map(({ run, overrides }) => ({ run, settings: overrides }));
    const runs = await followEach(planned, draw, (place) => _("Value {number} of {count}. {progress}", place), options);
    const query = { setting: sweep.name, runs };
    csvButton.disabled = false;
    csvButton.onclick = () =>
      apiFile("sweeps/rows.csv", { query }).then(
        (file) => save(file, `${experiment}-${sweep.name}.csv`),
        (error) => say(failureMessage(error)),
      );
    return query;
  } catch (error) {
    signal.throwIfAborted();
    say(failureMessage(error));
    // Values that these settings rule out are the sweep's fault alone, and would be refused again.
    if (!isInvalid(error)) throw error;
    await figures.show([]);
  }
}
