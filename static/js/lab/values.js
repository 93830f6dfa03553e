// This module says which settings a grid may vary, and suggests values for them.

import { shapeOf } from "../components/controls/field.js";
import { numberText } from "../core/format.js";
import { isOffered } from "./address.js";
import { lab } from "./page.js";

const { schema } = lab.experiment;

/** @param {string} name */
export const fieldOf = (name) => shapeOf(schema.properties[name]);

/**
 * Gives the settings that the visitor may vary, those beside the chart first.
 * @param {string[]} unused
 */
export function variable(unused) {
  /** @param {string} name */
  const main = (name) => Number(fieldOf(name)["x-main"] ?? false);
  const names = Object.keys(schema.properties).filter((name) => isOffered(name) && !unused.includes(name));
  return names.sort((a, b) => main(b) - main(a));
}

/**
 * Suggests five round values about the present one.
 * @param {Api.Field} field
 * @param {number} now
 */
export function suggestions(field, now) {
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
