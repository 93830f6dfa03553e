// These checks run before a value is sent, so that a mistake is named in the control's own units.

import { numberText, same } from "../../core/format.js";
import { _ } from "../../core/page.js";

/**
 * Gives the field with the range that suits the data, if that is known. A slider spans that range,
 * but only the server may refuse a value outside it.
 * @param {Api.Field} field
 * @param {Api.Limits} [limits]
 * @returns {Api.Field}
 */
export const bounded = (field, limits) => (limits ? { ...field, minimum: limits[0], maximum: limits[1] } : field);

/**
 * Says why these typed numbers are not values of `field`, or gives null if they all are.
 * @param {number[]} numbers
 * @param {Api.Field} field
 */
export function numberProblem(numbers, field) {
  const { minimum = -Infinity, maximum = Infinity, type } = field;
  /** @param {number} number */
  const fits = (number) => number >= minimum && number <= maximum && (type !== "integer" || Number.isInteger(number));
  if (numbers.every(fits)) return null;
  const range = { low: numberText(minimum, field), high: numberText(maximum, field) };
  return type === "integer"
    ? _("Enter a whole number from {low} to {high}.", range)
    : _("Enter a number from {low} to {high}.", range);
}

/**
 * Finds the first row that repeats an earlier one, and says so.
 * @param {unknown[]} rows
 */
export function repeatedRow(rows) {
  for (const [place, row] of rows.entries()) {
    const first = rows.findIndex((other) => same(other, row));
    if (first === place) continue;
    const numbers = { row: place + 1, first: first + 1 };
    return { place, message: _("Row {row} is the same as row {first}. Change it or remove it.", numbers) };
  }
  return null;
}
