// The heads of the player's columns, which name its models or let the viewer choose them.

import { el, setText } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { modelMark } from "./curves.js";

/** @type {(offer: Replay.Offer, row: number) => string} */
export const modelName = (offer, row) => offer.models[row] ?? _("Row {row}", { row });

/**
 * @param {Replay.Offer} offer
 * @param {number[]} rows
 * @param {((rows: number[]) => void) | null} onChoose is null if the models are fixed
 */
export function modelHeads(offer, rows, onChoose) {
  const choices = [...new Set([...Object.keys(offer.models).map(Number), ...rows])];
  const selects = [_("First model"), _("Second model")].map((label, model) => {
    const options = choices.map((row) => el("option", { value: row }, modelName(offer, row)));
    const none = model > 0 && el("option", { value: "" }, _("No second model"));
    const select = el("select", { "aria-label": label, onchange: chosen }, none, options);
    select.value = String(rows[model] ?? "");
    return select;
  });
  const note = el("p", { class: "note" });

  /** @param {number[]} shown */
  function sayHowTheyStart([first, second]) {
    if (second === undefined) setText(note, "");
    else if (offer.starts[first] === offer.starts[second]) setText(note, _("Both start from the same weights."));
    else setText(note, _("They start from different weights."));
  }

  function chosen() {
    const next = selects.filter(({ value }) => value).map(({ value }) => Number(value));
    sayHowTheyStart(next);
    onChoose?.(next);
  }

  sayHowTheyStart(rows);
  const heads = onChoose ? selects : rows.map((row) => el("strong", {}, modelName(offer, row)));
  const columns = heads.map((head, model) => el("div", {}, modelMark(model), head));
  return [el("div", { class: "replay-columns replay-heads" }, columns), note];
}
