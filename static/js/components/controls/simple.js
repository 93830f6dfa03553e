// Each of these controls edits one value.

import { el } from "../../core/dom.js";
import { choiceLabel, numberText, shown, tidy, typedNumber } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { bounded, numberProblem } from "./validation.js";

/**
 * @typedef {object} ControlSpec
 * @property {string} id
 * @property {Api.Field} field
 * @property {string[]} choices
 * @property {Api.Labels} labels
 * @property {Api.Limits} [limits]
 * @property {(value: Api.Value) => void} change The control calls this with each new value.
 * @property {(why: string, item?: number | HTMLElement) => void} refuse It calls this when what
 *   was typed is no value, with the list index or the input that is at fault.
 */

/**
 * A `group` holds several inputs, so it is named by a legend instead of a label.
 * @typedef {{node: HTMLElement, set: (value: Api.Value) => unknown, group?: boolean}} Control
 * @typedef {(spec: ControlSpec) => Control} ControlFactory
 */

const LOG_POSITIONS = 200;
const MOST_POSITIONS = 100_000;

/**
 * Builds a box that reports its number when Enter is pressed or the focus leaves.
 * @param {Api.Field} field
 * @param {Pick<ControlSpec, "change" | "refuse">} handlers
 * @param {import("../../core/dom.js").Attributes} attributes
 */
export function numberBox(field, { change, refuse }, attributes) {
  const box = el("input", { type: "text", inputmode: "decimal", autocomplete: "off", ...attributes });
  box.addEventListener("change", () => {
    // A setting whose default is null goes back to that when its box is emptied.
    if (field.default === null && !box.value.trim()) return change(null);
    const value = typedNumber(box.value, field);
    const why = numberProblem([value], field);
    if (why) refuse(why, box);
    else change(value);
  });
  return box;
}

/**
 * Maps a slider's positions to values and back.
 * @param {Api.Field} field
 * @returns {{range: {min: number, max: number, step: number}, value: (position: number) => number,
 *   position: (value: number) => number}}
 */
function sliderScale(field) {
  const { minimum: low = 0, maximum: high = 1 } = field;
  const whole = field.type === "integer";
  if (field["x-scale"] !== "log") {
    const step = field["x-step"] ?? (whole ? 1 : 10 ** Math.floor(Math.log10((high - low) / 50)));
    return { range: { min: low, max: high, step }, value: tidy, position: (value) => value };
  }
  // Zero has no logarithm, so it takes the place of the smallest value.
  const least = low > 0 ? low : whole ? 1 : high / 1e4;
  const span = Math.log(high / least);
  return {
    range: { min: 0, max: LOG_POSITIONS, step: 1 },
    position: (value) => (Math.log(Math.max(value, least) / least) / span) * LOG_POSITIONS,
    value(position) {
      if (position === 0 || position === LOG_POSITIONS) return position ? high : low;
      const rounded = Number((least * Math.exp((span * position) / LOG_POSITIONS)).toPrecision(2));
      return Math.min(high, Math.max(low, whole ? Math.round(rounded) : rounded));
    },
  };
}

/** @type {ControlFactory} */
export function number({ id, field, limits, change, refuse }) {
  const scale = sliderScale(bounded(field, limits));
  const slider = el("input", { type: "range", "aria-labelledby": `${id}-label`, ...scale.range });
  /** @param {number | null} value */
  const onTyped = (value) => {
    set(value);
    change(value);
  };
  const box = numberBox(field, { change: onTyped, refuse }, { id });
  const unit = field["x-scale"] === "percent" && el("span", { "aria-hidden": "true" }, "%");

  /** @param {number | null} value */
  function write(value) {
    box.value = value === null ? "" : String(shown(value, field));
    slider.ariaValueText = value === null ? null : numberText(value, field);
  }

  /** @param {number | null} value */
  function set(value) {
    write(value);
    slider.value = String(scale.position(value ?? 0));
  }

  slider.addEventListener("input", () => {
    const value = scale.value(slider.valueAsNumber);
    write(value);
    change(value);
  });
  // A range as wide as the seed's is typed, and gets no slider.
  const slides = (scale.range.max - scale.range.min) / scale.range.step <= MOST_POSITIONS;
  const boxed = el("span", { class: "boxed" }, box, unit);
  return { node: el("div", { class: slides ? "number" : "number alone" }, slides && slider, boxed), set };
}

/** @type {ControlFactory} */
export function choice({ id, choices, labels, change }) {
  /** @type {(string | null)[]} */
  let values = [];
  const node = el("select", { id });
  node.addEventListener("change", () => change(values[node.selectedIndex]));
  /** @param {string | null} value */
  const option = (value) => el("option", { value: value ?? "" }, choiceLabel(value ?? "", labels) || _("None"));
  return {
    node,
    set(value) {
      values = choices.includes(value) ? choices : [value, ...choices];
      node.replaceChildren(...values.map(option));
      node.selectedIndex = values.indexOf(value);
    },
  };
}

/** @type {ControlFactory} */
export function toggle({ id, change }) {
  const node = el("input", { id, type: "checkbox" });
  node.addEventListener("change", () => change(node.checked));
  return { node, set: (value) => (node.checked = value) };
}

/** @type {ControlFactory} */
export function text({ id, field, change }) {
  const free = field["x-widget"] === "text";
  // A browser would cut a pasted text to `maxlength` in silence. The server says that it is too long.
  const attributes = { id, ...(free ? { rows: 3 } : { type: "text", maxlength: field.maxLength }) };
  const node = el(free ? "textarea" : "input", attributes);
  node.addEventListener(free ? "input" : "change", () => change(node.value));
  return { node, set: (value) => (node.value = value ?? "") };
}

/**
 * A shape that has no control of its own is edited as JSON.
 * @type {ControlFactory}
 */
export function json({ id, change, refuse }) {
  const node = el("textarea", { id, rows: 3, spellcheck: "false" });
  node.addEventListener("change", () => {
    try {
      change(JSON.parse(node.value));
    } catch {
      refuse(_("This is not valid JSON."));
    }
  });
  return { node, set: (value) => (node.value = JSON.stringify(value)) };
}
