// These functions write numbers and values as people read them, and read what people type.

import { _ } from "./page.js";

/**
 * Removes the noise of binary fractions, so that 0.07 * 100 is 7.
 * @param {number} number
 */
export const tidy = (number) => Number(number.toPrecision(12));

/** @param {number} share */
export const percent = (share, digits = 1) => `${(share * 100).toFixed(digits)}%`;

/**
 * Writes a time as a datetime-local field takes it, which is in the browser's own zone.
 * @param {string} time
 */
export const localTime = (time) => new Date(Date.parse(time) - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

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

const THOUSANDS = /^[1-9]\d{0,2}(,\d{3})+(\.\d+)?%?$/;

/**
 * Turns the full-width forms of a Chinese keyboard into plain ones.
 * @param {string} text
 */
const halfWidth = (text) => text.normalize("NFKC").replaceAll("。", ".").trim();

/**
 * Reverses `numberText`, or gives NaN. A comma marks thousands in "2,048" and decimals in "0,5".
 * @param {string} text
 * @param {Api.Field} field
 */
export function typedNumber(text, field) {
  const typed = halfWidth(text);
  const digits = (THOUSANDS.test(typed) ? typed.replaceAll(",", "") : typed.replace(",", ".")).replace("%", "").trim();
  const number = digits && Number.isFinite(Number(digits)) ? Number(digits) : NaN;
  return field["x-scale"] === "percent" ? tidy(number / 100) : number;
}

/**
 * Reads a list of numbers. A comma separates them, except where it marks thousands: "2,048" is one
 * number, and "128,256" is two if 128256 is more than the field allows.
 * @param {string} text
 * @param {Api.Field} field
 */
export function typedNumbers(text, field) {
  /** @param {string} word */
  const isOneNumber = (word) => THOUSANDS.test(word) && typedNumber(word, field) <= (field.maximum ?? Infinity);
  return halfWidth(text)
    .split(/,?[、;\s]+/)
    // No number is written as "048", so a comma before such digits never separates two.
    .flatMap((word) => (isOneNumber(word) ? word : word.split(/,(?!0\d\d\b)/)))
    .filter(Boolean)
    .map((word) => typedNumber(word, field));
}

/** @type {(value: string, labels: Api.Labels) => string} */
export const choiceLabel = (value, labels) =>
  Object.hasOwn(labels, value) ? labels[value] : String(value);

/**
 * Gives a number or a choice as its control shows it. The server words every other value.
 * @param {Api.Value} value
 * @param {Api.Field} field
 * @param {Api.Labels} [labels]
 * @returns {string}
 */
export function valueText(value, field, labels = {}) {
  if (value === null || value === "") return _("None");
  if (typeof value === "boolean") return value ? _("Yes") : _("No");
  if (typeof value === "number") return numberText(value, field);
  return choiceLabel(String(value), { ...field["x-labels"], ...labels });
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
