// @ts-nocheck
// Each of these controls edits one value.

import { el } from "../dom.js";
import { choiceLabel, numberText, shown, tidy, typedNumber } from "../format.js";
import { _ } from "../page.js";

/**
 * @typedef {object} ControlSpec
 * @property {string} id
 * @property {Api.Field} field
 * @property {string[]} choices
 * @property {Api.Labels} labels
 * @property {Api.Limits} [limits]
 * @property {(value: Api.Value) => void} change The control calls this with each new value.
 * @property {(why: string) => void} refuse It calls this when what was typed is no value.
 */

/**
 * A `group` holds several inputs, so it is named by a legend instead of a label.
 * @typedef {{node: HTMLElement, set: (value: Api.Value) => unknown, group?: boolean}} Control
 * @typedef {(spec: ControlSpec) => Control} ControlFactory
 */

const LOG_POSITIONS = 200;

/**
 * Why typed numbers cannot be sent, if so. The server judges ranges, but it speaks of fractions,
 * which would puzzle someone who typed a percentage.
 */
export function complaint(numbers, field) {
  const outside = (n) => field["x-scale"] === "percent" && (n < field.minimum || n > field.maximum);
  if (!numbers.some((number) => Number.isNaN(number) || outside(number))) return null;
  const [low, high] = [numberText(field.minimum, field), numberText(field.maximum, field)];
  return _("Enter a number from {low} to {high}.", { low, high });
}

/** A box that reports a number when Enter is pressed or the focus leaves. */
export function numberBox(field, { change, refuse }, attributes) {
  const box = el("input", { type: "text", inputmode: "decimal", autocomplete: "off", ...attributes });
  box.addEventListener("change", () => {
    const value = typedNumber(box.value, field);
    const why = complaint([value], field);
    if (why) refuse(why);
    else change(value);
  });
  return box;
}

/** How a slider's positions map to values and back. */
function track(field, [low, high]) {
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

export function number(spec) {
  const { id, field, limits = [field.minimum, field.maximum], change } = spec;
  const box = numberBox(field, spec, { id });
  const unit = field["x-scale"] === "percent" && el("span", { "aria-hidden": "true" }, "%");
  const scale = track(field, limits);
  const slider = el("input", { type: "range", "aria-labelledby": `${id}-label`, ...scale.range });
  const write = (value) => {
    box.value = value === null ? "" : shown(value, field);
    slider.ariaValueText = value === null ? null : numberText(value, field);
  };
  slider.addEventListener("input", () => {
    const value = scale.value(slider.valueAsNumber);
    write(value);
    change(value);
  });
  // Nobody slides through four billion seeds.
  const slides = (scale.range.max - scale.range.min) / scale.range.step <= 100_000;
  return {
    node: el("div", { class: slides ? "number" : "number alone" }, slides && slider, el("span", { class: "boxed" }, box, unit)),
    set(value) {
      write(value);
      slider.value = scale.position(value);
    },
  };
}

export function choice({ id, choices, labels, change }) {
  let values = [];
  const node = el("select", { id, onchange: () => change(values[node.selectedIndex]) });
  return {
    node,
    set(value) {
      values = choices.includes(value) ? choices : [value, ...choices];
      const name = (v) => choiceLabel(v ?? "", labels) || _("None");
      node.replaceChildren(...values.map((v) => el("option", { value: v ?? "" }, name(v))));
      node.selectedIndex = values.indexOf(value);
    },
  };
}

export function toggle({ id, change }) {
  const node = el("input", { id, type: "checkbox", onchange: () => change(node.checked) });
  return { node, set: (value) => (node.checked = value) };
}

export function text({ id, field, change }) {
  const free = field["x-widget"] === "text";
  const attributes = { id, maxlength: field.maxLength, ...(free ? { rows: 3 } : { type: "text" }) };
  const node = el(free ? "textarea" : "input", attributes);
  node.addEventListener(free ? "input" : "change", () => change(node.value));
  return { node, set: (value) => (node.value = value ?? "") };
}

/** For a shape that has no control of its own. */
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
