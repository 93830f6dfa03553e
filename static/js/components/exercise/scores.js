// This module draws the scores of what a student handed in.

import { el } from "../../core/dom.js";
import { cellText } from "../../core/format.js";
import { _ } from "../../core/page.js";

/**
 * @param {Record<string, any>} entry
 * @param {{columns: {id: string, label: string, format: string}[]}} task
 */
export function scoresOf(entry, { columns }) {
  const cards = columns.map((column) => {
    /** @param {number | null} value */
    const written = (value) => cellText(value, /** @type {any} */ (column));
    const [low, high] = entry.intervals?.[column.id]?.map(written) ?? [];
    const range = low !== high && el("small", {}, _("95% interval: {low} to {high}", { low, high }));
    return el("div", {}, el("dt", {}, column.label), el("dd", {}, el("b", {}, written(entry[column.id])), range));
  });
  /** @type {string[]} */
  const warnings = entry.warnings ?? [];
  return el("div", {}, el("dl", { class: "entry-scores" }, cards), warnings.map((warning) => el("p", { class: "note" }, warning)));
}
