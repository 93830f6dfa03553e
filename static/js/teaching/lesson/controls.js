// A lesson's control is a row of buttons, one for each stop. They are not radio buttons, which
// would take the arrow keys that turn the steps. An exported link may have too many stops for that.

import { $$, el } from "../../core/dom.js";
import { same } from "../../core/format.js";
import { stopText } from "./subject.js";

const MOST_BUTTONS = 8;
const MOST_LETTERS = 60; // Stops without labels of the author's must fit in a row this long.

/**
 * A Chinese character is as wide as two letters.
 * @param {string[]} names
 */
const width = (names) => names.join("").replace(/\p{Script=Han}/gu, "..").length;

/**
 * Each takes the names of the stops and the place of the present one, and reports a new place.
 * @typedef {(names: string[], now: number, choose: (place: number) => unknown, title: string) => HTMLElement} Chooser
 */

/** @type {Chooser} */
function buttons(names, now, choose) {
  const row = el("div", { class: "stops" });
  names.forEach((name, place) => {
    const onclick = () => {
      $$("button", row).forEach((stop, at) => stop.setAttribute("aria-pressed", String(at === place)));
      choose(place);
    };
    row.append(el("button", { type: "button", "aria-pressed": String(place === now), onclick }, name));
  });
  return row;
}

/** @type {Chooser} */
function slider(names, now, choose, title) {
  const input = el("input", { type: "range", max: names.length - 1, value: now, "aria-label": title, "aria-valuetext": names[now] });
  const shown = el("b", { "aria-hidden": "true" }, names[now]);
  input.addEventListener("input", () => {
    input.setAttribute("aria-valuetext", (shown.textContent = names[input.valueAsNumber]));
    choose(input.valueAsNumber);
  });
  return el("div", { class: "sliding" }, input, shown);
}

/** @type {Chooser} */
function menu(names, now, choose, title) {
  const options = names.map((name, place) => el("option", { selected: place === now }, name));
  const select = el("select", { "aria-label": title }, options);
  select.addEventListener("change", () => choose(select.selectedIndex));
  return select;
}

/**
 * @param {Lessons.PageStep} step
 * @param {Api.Settings} chosen
 * @param {Record<string, Api.Labels>} labels These name the values that depend on the data.
 * @param {(name: string, value: Api.Value) => unknown} onChoose
 */
export function controls(step, chosen, labels, onChoose) {
  return step.controls.map((name) => {
    const [field, stops] = [step.fields[name], step.stops[name]];
    const names = stops.map(({ value }) => stopText(step, name, value, labels));
    const now = stops.findIndex(({ value }) => same(value, { ...step.settings, ...chosen }[name]));
    const fits = stops.length <= MOST_BUTTONS && (stops.some(({ label }) => label) || width(names) <= MOST_LETTERS);
    const chooser = fits ? buttons : typeof stops[0].value === "number" ? slider : menu;
    const drawn = chooser(names, now, (place) => onChoose(name, stops[place].value), field.title ?? name);
    return el("fieldset", { "data-setting": name }, el("legend", {}, field.title), drawn);
  });
}
