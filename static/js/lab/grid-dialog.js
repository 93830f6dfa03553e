// In this dialog, the visitor chooses a grid's settings and their values.

import { failureMessage } from "../core/api.js";
import { createField, isNumeric } from "../components/controls/field.js";
import { bounded, numberProblem } from "../components/controls/validation.js";
import { $, $$, button, el, setText } from "../core/dom.js";
import { numberText, same, typedNumbers, valueText } from "../core/format.js";
import { _ } from "../core/page.js";
import { lastValues, resolveGrid } from "./grid.js";
import { fieldOf, suggestions, variable } from "./values.js";

/** @import { Grid } from "./address.js" */

/**
 * An editor takes several values of one setting. `read` gives them, or says what is wrong.
 * @typedef {{node: HTMLElement, read: () => Api.Value[] | string}} Editor
 * @typedef {(name: string, resolution: Api.Resolution, values?: Api.Value[]) => Editor} EditorFactory
 */

/** @type {EditorFactory} */
function numbers(name, { params, limits }, values) {
  const field = fieldOf(name);
  const value = values?.map((one) => numberText(one, field)).join(", ") ?? suggestions(bounded(field, limits[name]), params[name]);
  const box = el("input", { type: "text", autocomplete: "off", "aria-describedby": "grid-error", value });
  return {
    node: el("label", {}, _("Numbers, with commas between them"), box),
    read() {
      const typed = typedNumbers(box.value, field);
      return numberProblem(typed, field) ?? typed;
    },
  };
}

/** @type {EditorFactory} */
function ticks(name, { params, choices, labels }, values) {
  const field = fieldOf(name);
  /** @type {Api.Value[]} */
  const all = choices[name] ?? field.enum ?? [false, true];
  const ticked = values ?? [...new Set([params[name], ...all])].slice(0, 2);
  const boxes = all.map((one) => el("input", { type: "checkbox", checked: ticked.includes(one) }));
  const chips = all.map((one, place) => el("label", {}, boxes[place], valueText(one, field, labels[name])));
  return {
    node: el("div", { class: "chips", role: "group", "aria-label": field.title }, chips),
    read: () => all.filter((_one, place) => boxes[place].checked),
  };
}

let controlsMade = 0;

/**
 * Any other setting gets its own control once for each value.
 * @type {EditorFactory}
 */
function controls(name, { params, choices, labels, limits }, values = [params[name], params[name]]) {
  const list = el("div", { class: "fields" });
  /** @type {Set<{value: Api.Value, isUnfinished: () => boolean}>} */
  const chosen = new Set();
  /** @param {Api.Value} value */
  function add(value) {
    const remove = button(_("Remove this value"), () => {
      chosen.delete(choice);
      control.node.remove();
      more.focus();
    });
    const control = createField(`grid${++controlsMade}-${name}`, fieldOf(name), change, remove);
    const choice = { value, isUnfinished: control.isUnfinished };
    /** @param {Api.Value} next */
    function change(next) {
      control.set((choice.value = next), { choices: choices[name], labels: labels[name], limits: limits[name] });
    }
    change(value);
    chosen.add(choice);
    list.append(control.node);
  }
  const more = button(_("Add a value"), () => add([...chosen].pop()?.value ?? params[name]));
  values.forEach(add);
  return {
    node: el("div", { class: "grid-values" }, list, more),
    read: () => ([...chosen].some((one) => one.isUnfinished()) ? _("One of the values is unfinished.") : [...chosen].map(({ value }) => value)),
  };
}

/** @type {EditorFactory} */
function editorFor(name, resolution, values) {
  const field = fieldOf(name);
  const isChoice = field.type === "boolean" || (field.type !== "array" && (field.enum || resolution.choices[name]));
  return (isChoice ? ticks : isNumeric(field) ? numbers : controls)(name, resolution, values);
}

/**
 * Gives each chosen setting's values, or says what is wrong with them.
 * @param {{name: string, editor: Editor | null}[]} axes
 */
function chosenValues(axes) {
  /** @type {Api.Settings} */
  const vary = {};
  for (const { name, editor } of axes) {
    if (!editor) continue;
    if (name in vary) return _("Choose two different settings.");
    const values = editor.read();
    const isSingle = typeof values !== "string" && values.every((one) => same(one, values[0]));
    const problem = isSingle ? _("Give at least two different values.") : values;
    if (typeof problem === "string") return _("“{setting}”: {problem}", { setting: fieldOf(name).title ?? name, problem });
    vary[name] = values;
  }
  return vary;
}

/**
 * Opens the dialog, and calls `onGrid` once the server has accepted the whole grid.
 * @param {Api.Resolution} resolution
 * @param {Grid | null} present
 * @param {(grid: Grid) => void} onGrid
 */
export function openGrid(resolution, present, onGrid) {
  const [dialog, form] = [$("dialog#grid-dialog"), $("#grid-form")];
  /** @param {string} text */
  const refuse = (text) => setText($("#grid-error"), text);
  const names = variable(resolution.unused);
  const varied = Object.keys(present?.vary ?? {}).filter((name) => names.includes(name));

  const axes = $$(".grid-axis", form).map((part, place) => {
    const select = $("select", part);
    /** @type {{name: string, editor: Editor | null}} */
    const axis = { name: "", editor: null };
    const options = names.map((value) => el("option", { value }, fieldOf(value).title));
    select.replaceChildren(...(place ? [el("option", { value: "" }, _("None"))] : []), ...options);
    if (varied[place]) select.value = varied[place];
    function fill() {
      const name = (axis.name = select.value);
      axis.editor = name ? editorFor(name, resolution, varied.includes(name) ? lastValues[name] : undefined) : null;
      $(".grid-editor", part).replaceChildren(axis.editor?.node ?? "");
      refuse("");
    }
    select.onchange = fill;
    fill();
    return axis;
  });

  const opening = new AbortController();
  dialog.onclose = () => opening.abort();
  form.onsubmit = async (event) => {
    event.preventDefault();
    const vary = chosenValues(axes);
    if (typeof vary === "string") return refuse(vary);
    refuse("");
    try {
      const { texts } = await resolveGrid(vary, resolution.overrides, { signal: opening.signal, onWait: refuse });
      dialog.close();
      onGrid({ vary: texts, score: present?.score ?? null });
    } catch (error) {
      if (!opening.signal.aborted) refuse(failureMessage(error));
    }
  };
  dialog.showModal();
}
