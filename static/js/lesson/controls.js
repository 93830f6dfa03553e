// A lesson's control is a row of buttons, one for each stop. They are not radio buttons, which
// would take the arrow keys that turn the steps.

import { $$, el } from "../dom.js";
import { same, valueText } from "../format.js";

/**
 * @param {Lessons.PageStep} step
 * @param {Api.Settings} chosen
 * @param {Record<string, Api.Labels>} labels These name the values that depend on the data.
 * @param {(name: string, value: Api.Value) => unknown} onChoose
 */
export function controls(step, chosen, labels, onChoose) {
  return step.controls.map((name) => {
    const field = step.fields[name];
    const now = { ...step.settings, ...chosen }[name];
    const row = el("div", { class: "stops" });
    for (const { value, label } of step.stops[name]) {
      /** @param {MouseEvent} event */
      const onclick = ({ currentTarget }) => {
        for (const stop of $$("button", row)) stop.setAttribute("aria-pressed", String(stop === currentTarget));
        onChoose(name, value);
      };
      const attributes = { type: "button", "aria-pressed": String(same(value, now)), onclick };
      row.append(el("button", attributes, label ?? valueText(value, field, labels[name])));
    }
    return el("fieldset", { "data-setting": name }, el("legend", {}, field.title), row);
  });
}
