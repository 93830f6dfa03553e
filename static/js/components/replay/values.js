// These functions read a recording between its frames, and write its numbers.

import { percent } from "../../core/format.js";

/** @type {(from: number, to: number, share: number) => number} */
export const blend = (from, to, share) => from + (to - from) * share;

/**
 * Gives the items on either side of a position, and how far it lies from the first to the second.
 * @template T
 * @param {T[]} items
 * @param {number} position
 * @returns {[T, T, number]}
 */
export const around = (items, position) => [items[Math.floor(position)], items[Math.ceil(position)], position % 1];

/** @type {(value: number | null | undefined, format: Replay.Format) => string} */
export const valueText = (value, format) =>
  typeof value !== "number" ? "–" : format === "percent" ? percent(value) : value.toFixed(2);

/**
 * Gives evenly spaced round numbers from 0 to the end of an axis that holds all the values.
 * @param {(number | null)[]} values
 * @param {Replay.Format} format
 */
export function axisTicks(values, format) {
  if (format === "percent") return [0, 0.25, 0.5, 0.75, 1].map((value) => ({ value, text: percent(value, 0) }));
  const most = values.map(Number).reduce((a, b) => Math.max(a, b), 0.01);
  const unit = 10 ** Math.floor(Math.log10(most / 4));
  const gap = unit * ([1, 2, 5].find((times) => 4 * times * unit >= most) ?? 10);
  return Array.from({ length: Math.ceil(most / gap) + 1 }, (_item, i) => {
    const value = Number((i * gap).toPrecision(6));
    return { value, text: String(value) };
  });
}
