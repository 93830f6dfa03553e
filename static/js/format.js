// These functions write numbers and values as people read them, and read what people type.

import { _ } from "./page.js";

/**
 * Removes the noise of binary fractions, so that 0.07 * 100 is 7.
 * @param {number} number
 */
export const tidy = (number) => Number(number.toPrecision(12));

/** @param {number} share */
export const percent = (share, digits = 1) => `${(share * 100).toFixed(digits)}%`;

/** @type {(a: unknown, b: unknown) => boolean} */
export const same = (a, b) => canonical(a) === canonical(b);

/** @param {unknown} value */
const canonical = (value) =>
  JSON.stringify(value, (_name, part) =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort()) : part,
  );

/**
 * Gives a setting's number in the unit that its control shows.
 * @param {number} value
 * @param {Api.Field} field
 */
export const shown = (value, field) => (field["x-scale"] === "percent" ? tidy(value * 100) : value);

/** @type {(value: number, field: Api.Field) => string} */
export const numberText = (value, field) =>
  `${shown(value, field)}${field["x-scale"] === "percent" ? "%" : ""}`;

/**
 * Reverses `numberText`, or gives NaN. It accepts the full-width forms of a Chinese keyboard.
 * @param {string} text
 * @param {Api.Field} field
 */
export function typedNumber(text, field) {
  const digits = text.normalize("NFKC").replace("%", "").replace("。", ".").trim();
  const number = digits && Number.isFinite(Number(digits)) ? Number(digits) : NaN;
  return field["x-scale"] === "percent" ? tidy(number / 100) : number;
}

/** @type {(text: string, field: Api.Field) => number[]} */
export const typedNumbers = (text, field) =>
  text.split(/[,，、;\s]+/).filter(Boolean).map((part) => typedNumber(part, field));

/** @type {(value: string, labels: Api.Labels) => string} */
export const choiceLabel = (value, labels) =>
  Object.hasOwn(labels, value) ? labels[value] : String(value);

/**
 * Puts any setting's value into words.
 * @param {Api.Value} value
 * @param {Api.Field} field
 * @param {Api.Labels} [labels]
 * @returns {string}
 */
export function valueText(value, field, labels = {}) {
  if (value === null || value === "") return _("None");
  if (typeof value === "boolean") return value ? _("Yes") : _("No");
  if (typeof value === "number") return numberText(value, field);
  if (typeof value === "string") return choiceLabel(value, { ...field["x-labels"], ...labels });
  if (Array.isArray(value)) {
    const items = value.map((item) => valueText(item, field, labels));
    return items.join(typeof value[0] === "object" ? "; " : ", ") || _("None");
  }
  const parts = field.items?.properties;
  return Object.entries(value)
    .map(([name, part]) => (parts ? `${parts[name].title} ${part}` : `${name} ${percent(part, 0)}`))
    .join(parts ? ", " : " + ");
}

/**
 * @param {Api.Row[string] | undefined} value
 * @param {Api.Column} column
 */
export function cellText(value, { format, labels }) {
  if (value === null || value === undefined) return "–";
  if (typeof value === "boolean") return value ? _("Yes") : _("No");
  if (typeof value === "string") return choiceLabel(value, labels);
  if (format === "percent") return percent(value);
  if (format === "points") {
    const size = Math.abs(value * 100).toFixed(1);
    return `${Number(size) ? (value > 0 ? "+" : "−") : ""}${size}`;
  }
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(3)));
}
