// A sweep runs the experiment for each value of one numeric setting, and draws one curve.

import { apiFile, apiWithRetry, failureMessage, isInvalid } from "../api.js";
import { createFigures } from "../charts/figures.js";
import { isNumeric, shapeOf } from "../controls/field.js";
import { bounded, numberProblem } from "../controls/validation.js";
import { $, el, setText } from "../dom.js";
import { numberText, typedNumbers } from "../format.js";
import { _ } from "../page.js";
import { follow, progressText, resolveSettings } from "../runs.js";
import { save } from "../save.js";
import { paced, untilVisible } from "../timing.js";
import { isOffered } from "./address.js";
import { lab } from "./page.js";

/** @import { Sweep } from "./address.js" */

const MOST = 12;
const { id: experiment, schema } = lab.experiment;
/** @param {string} name */
const fieldOf = (name) => shapeOf(schema.properties[name]);
const numeric = Object.keys(schema.properties).filter((name) => isNumeric(fieldOf(name)));
const section = $("#sweep");
const figures = createFigures($("#sweep-charts"), { name: experiment });
const csvButton = $("button#sweep-csv");
/** @param {string} text */
const say = (text) => setText($("#sweep-status"), text);

/** @param {string[]} unused */
export const sweepable = (unused) => numeric.filter((name) => isOffered(name) && !unused.includes(name));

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

/**
 * Suggests five round values about the present one.
 * @param {Api.Field} field
 * @param {number} now
 */
function suggestions(field, now) {
  const { minimum: low = 0, maximum: high = 1 } = field;
  const around = now > 0 ? [now / 4, now / 2, now, now * 2, now * 4] : [];
  const inside = around.filter((value) => value >= low && value <= high);
  const step = high - low > 100_000 ? 1 : (high - low) / 4;
  const spread = [0, 1, 2, 3, 4].map((place) => low + place * step);
  /** @param {number} value */
  const round = (value) => (field.type === "integer" ? Math.round(value) : Number(value.toPrecision(2)));
  const enough = field["x-scale"] === "percent" ? 5 : 4;
  const values = (inside.length >= enough ? inside : spread).map((value) => (value === now ? now : round(value)));
  return [...new Set(values)].map((value) => numberText(value, field)).join(", ");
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
  /** @param {string} name */
  const main = (name) => Number(fieldOf(name)["x-main"] ?? false);
  const names = sweepable(unused).sort((a, b) => main(b) - main(a));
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
 * Runs one value at a time, since each fills the workers and a page may hold few connections. Gives
 * the query that names the finished sweep in the API.
 * @param {Sweep} sweep
 * @param {Api.Settings} given
 * @param {AbortSignal} signal
 */
export async function runSweep(sweep, given, signal) {
  const options = { signal, onWait: say };
  /** @type {string[]} */
  const ids = [];
  const query = () => ({ setting: sweep.name, runs: ids.join(",") });
  const refresh = paced(async () => {
    await untilVisible(signal);
    await figures.show(await apiWithRetry("sweeps/figures", { ...options, query: query() }), sweep.name);
    signal.throwIfAborted();
    section.ariaBusy = "false";
  }, 1000);
  try {
    const planned = await resolveEach(sweep, given, options);
    for (const { run: id, overrides: settings } of planned) {
      const place = { number: ids.length + 1, count: planned.length };
      /** @param {Api.Run} run */
      const onRun = (run) => say(_("Value {number} of {count}. {progress}", { ...place, progress: progressText(run) }));
      await follow({ experiment, settings, id }, { ...options, onRun });
      if (!ids.includes(id)) ids.push(id);
      refresh().catch(() => {}); // The last refresh, below, reports any fault that lasts.
    }
    await refresh({ urgent: true });
    say("");
    csvButton.disabled = false;
    csvButton.onclick = () =>
      apiFile("sweeps/rows.csv", { query: query() }).then(
        (file) => save(file, `${experiment}-${sweep.name}.csv`),
        (error) => say(failureMessage(error)),
      );
    return query();
  } catch (error) {
    signal.throwIfAborted();
    say(failureMessage(error));
    // Values that these settings rule out are the sweep's fault alone, and would be refused again.
    if (!isInvalid(error)) throw error;
    await figures.show([]);
  }
}
