// @ts-nocheck
// Sweeping one numeric setting: a run for each value, and one curve through them.

import { apiFile, apiWithRetry, failureMessage } from "../api.js";
import { createFigures } from "../charts/figures.js";
import { isNumeric, shapeOf } from "../controls/field.js";
import { complaint } from "../controls/simple.js";
import { $, el, setText } from "../dom.js";
import { numberText, typedNumbers } from "../format.js";
import { _, page } from "../page.js";
import { follow, progressText, resolveSettings } from "../runs.js";
import { save } from "../save.js";
import { paced } from "../timing.js";
import { isOffered } from "./settings.js";

const MOST = 12;
const { id: experiment, schema } = page.experiment;
const numeric = new Map(
  Object.entries(schema.properties)
    .map(([name, field]) => [name, shapeOf(field)])
    .filter(([, field]) => isNumeric(field)),
);
const section = $("#sweep");
const figures = createFigures($("#sweep-charts"), { name: experiment });
const say = (text) => setText($("#sweep-status"), text);

export const sweepable = (unused) =>
  [...numeric.keys()].filter((name) => isOffered(name) && !unused.includes(name));

function sweepOf(name, values) {
  return { name, values: [...new Set(values)].sort((a, b) => a - b) };
}

function objection({ name, values }) {
  if (!numeric.has(name)) return _("Only a numeric setting can be swept, and {name} is not one.", { name });
  const count = values.length < 2 || values.length > MOST;
  return (
    complaint(values, numeric.get(name)) ??
    (count ? _("A sweep takes from 2 to {most} different values.", { most: MOST }) : null)
  );
}

/** Reads `name=1,2` from a link. If that is no sweep, the page says why and goes on without. */
export function readSweep(text) {
  if (text === null) return null;
  const [name, values = ""] = text.split("=");
  const sweep = sweepOf(name, typedNumbers(values, {}));
  const why = objection(sweep);
  if (!why) return sweep;
  $("#finding").before(el("p", { class: "notice" }, _("The sweep in this link was ignored. {why}", { why })));
  return null;
}

/** Five round values about the present one. */
function suggestions(field, now, [low, high] = [field.minimum, field.maximum]) {
  const around = now > 0 ? [now / 4, now / 2, now, now * 2, now * 4] : [];
  const inside = around.filter((value) => value >= low && value <= high);
  const step = high - low > 100_000 ? 1 : (high - low) / 4;
  const spread = [0, 1, 2, 3, 4].map((place) => low + place * step);
  const round = (value) => (field.type === "integer" ? Math.round(value) : Number(value.toPrecision(2)));
  const enough = field["x-scale"] === "percent" ? 5 : 4;
  const values = (inside.length >= enough ? inside : spread).map((value) => (value === now ? now : round(value)));
  return [...new Set(values)].map((value) => numberText(value, field)).join(", ");
}

const resolveEach = ({ name, values }, given, options) =>
  Promise.all(values.map((value) => resolveSettings(experiment, { ...given, [name]: value }, options)));

/** Calls `onSweep` once the server has accepted every value. */
export function openSweep({ params, overrides, limits, unused }, present, onSweep) {
  const [dialog, form] = [$("#sweep-dialog"), $("#sweep-form")];
  const { setting, values } = form.elements;
  const refuse = (text) => setText($("#sweep-error"), text);
  const main = (name) => Number(Boolean(numeric.get(name)["x-main"]));
  const names = sweepable(unused).sort((a, b) => main(b) - main(a));
  setting.replaceChildren(...names.map((value) => el("option", { value }, numeric.get(value).title)));
  setting.onchange = () => {
    const [name, field] = [setting.value, numeric.get(setting.value)];
    values.value =
      present?.name === name
        ? present.values.map((value) => numberText(value, field)).join(", ")
        : suggestions(field, params[name], limits[name]);
    refuse("");
  };
  if (names.includes(present?.name)) setting.value = present.name;
  setting.onchange();

  const opening = new AbortController();
  dialog.onclose = () => opening.abort();
  form.onsubmit = async (event) => {
    event.preventDefault();
    const sweep = sweepOf(setting.value, typedNumbers(values.value, numeric.get(setting.value)));
    refuse(objection(sweep) ?? "");
    if (objection(sweep)) return;
    try {
      await resolveEach(sweep, overrides, { signal: opening.signal, onWait: refuse });
    } catch (error) {
      return opening.signal.aborted || refuse(failureMessage(error));
    }
    dialog.close();
    onSweep(sweep);
    section.scrollIntoView();
    $("#sweep-title").focus({ preventScroll: true });
  };
  dialog.showModal();
}

/** Makes room for `sweep`, or takes the section away if there is none. */
export function expectSweep(sweep) {
  section.hidden = !sweep;
  section.ariaBusy = true;
  $("#sweep-csv").disabled = true;
  say(sweep ? _("Waiting for the run above…") : "");
  if (!sweep) figures.show([]);
}

/** One run at a time: each already fills the workers, and a page may hold few connections. */
export async function runSweep(sweep, given, signal) {
  const options = { signal, onWait: say };
  const ids = [];
  const query = () => ({ setting: sweep.name, runs: ids.join(",") });
  const refresh = paced(async () => {
    await figures.show(await apiWithRetry("sweeps/figures", { ...options, query: query() }), sweep.name);
    signal.throwIfAborted();
    section.ariaBusy = false;
  }, 1000);
  try {
    const planned = await resolveEach(sweep, given, options);
    for (const { run: id, overrides: settings } of planned) {
      const place = { number: ids.length + 1, count: planned.length };
      const onRun = (run) => say(_("Value {number} of {count}. {progress}", { ...place, progress: progressText(run) }));
      await follow({ experiment, settings, id }, { ...options, onRun });
      if (!ids.includes(id)) ids.push(id);
      refresh().catch(() => {}); // the last refresh, below, reports any fault that lasts
    }
    await refresh({ urgent: true });
    say("");
    $("#sweep-csv").disabled = false;
    $("#sweep-csv").onclick = () =>
      apiFile("sweeps/rows.csv", { query: query() }).then(
        (file) => save(file, `${experiment}-${sweep.name}.csv`),
        (error) => say(failureMessage(error)),
      );
  } catch (error) {
    signal.throwIfAborted();
    say(failureMessage(error));
    // Values that these settings rule out are the sweep's fault alone, and would be refused again.
    if (error.problem?.status !== 422) throw error;
    await figures.show([]);
  }
}
