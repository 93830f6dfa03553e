// A panel holds the controls for an experiment's settings. It stands beside the chart on a wide
// screen, and is a dock under it on a phone.

import { $$, el, setText } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { createDock } from "./dock.js";
import { createField } from "./field.js";

/** @typedef {Pick<Api.Resolution, "params" | "choices" | "labels" | "limits" | "unused">} Shown */

const MOST_OPEN_GROUPS = 6; // Past this, each group of settings is folded under its heading.

/**
 * Puts the main settings first. Those that every lab inherits (the repeats and the seed) lead the
 * schema but matter least to a newcomer, so they go last.
 * @param {Api.Schema} schema
 * @param {string[] | null} names
 */
function ordered({ properties }, names) {
  const all = Object.entries(properties);
  if (names) return all.filter(([name]) => names.includes(name));
  const [first, ...rest] = new Set(all.filter(([, field]) => !field["x-main"]).map(([, field]) => field["x-group"]));
  /** @param {Api.Field} field */
  const rank = (field) => (field["x-main"] ? -1 : [...rest, first].indexOf(field["x-group"]));
  return all.sort(([, a], [, b]) => rank(a) - rank(b));
}

/**
 * Adds the controls to `form`, which is the `.panel` of a `.workbench`.
 * @param {HTMLElement} form
 * @param {object} options
 * @param {Api.Schema} options.schema
 * @param {string[] | null} [options.names] If given, only these settings get a control, and none is
 *   folded away.
 * @param {(name: string, value: Api.Value) => void} options.onChange
 * @param {(name: string) => HTMLElement | undefined} [options.extraFor] This gives what to put under
 *   a control.
 */
export function createPanel(form, { schema, names = null, onChange, extraFor }) {
  const controls = ordered(schema, names).map(([name, property]) => {
    /** @param {Api.Value} value */
    const report = (value) => {
      onChange(name, value);
      dock.choose(name);
      dock.revealChart();
    };
    const field = createField(`setting-${name}`, property, report, extraFor?.(name));
    const isMain = Boolean(names || property["x-main"]);
    return { name, field, isMain, node: field.node, title: property.title ?? name, group: property["x-group"] ?? "" };
  });
  const folded = controls.filter(({ isMain }) => !isMain);
  const titles = [...new Set(folded.map(({ group }) => group))];
  const groups = titles.map((title) => {
    const nodes = folded.filter(({ group }) => group === title).map(({ node }) => node);
    if (title && titles.length > MOST_OPEN_GROUPS) return el("details", {}, el("summary", {}, title), el("div", { class: "fields" }, nodes));
    return el("div", { class: "fields" }, title && el("h3", { class: "eyebrow" }, title), nodes);
  });
  const main = el("div", { class: "fields" }, controls.filter(({ isMain }) => isMain).map(({ node }) => node));
  const more = el("details", { id: "more" }, el("summary", {}, _("More settings")), groups);
  const error = el("p", { id: "settings-error", class: "error", role: "alert" });
  const dock = createDock(form, controls);
  form.append(dock.node, el("div", { class: "panel-body" }, error, main, more));
  form.hidden = !controls.length;
  form.onsubmit = (event) => event.preventDefault();

  return {
    /**
     * Shows the settings as the server resolved them.
     * @param {Shown} resolution
     */
    show({ params, choices, labels, limits, unused }) {
      for (const { name, field, node } of controls) {
        node.hidden = unused.includes(name);
        if (!node.hidden) field.set(params[name], { choices: choices[name], labels: labels[name], limits: limits[name] });
      }
      for (const group of groups) group.hidden = !group.querySelector(".field:not([hidden])");
      more.hidden = groups.every((group) => group.hidden);
      setText(error, "");
      dock.refresh();
    },

    /**
     * Puts each of the server's objections beside its control, or above them all if it has none.
     * @param {Api.Refused} problem
     */
    showProblem({ detail, errors = [] }) {
      const unplaced = new Set(errors.length ? [] : [detail]);
      for (const { name, field } of controls) {
        if (!errors.some(({ setting }) => setting === name) && !field.isDraft()) field.showError();
      }
      for (const { setting, explanation, index, key } of [...errors].reverse()) {
        const control = controls.find(({ name, node }) => name === setting && !node.hidden);
        control?.field.showError(explanation, index, key);
        if (control) dock.choose(setting);
        else unplaced.add(explanation);
      }
      setText(error, [...unplaced].join(" "));
    },

    /** Makes text that is still being typed the setting's value, as Enter would. */
    commitTyping() {
      const box = document.activeElement;
      if (box instanceof HTMLInputElement && box.type === "text" && form.contains(box)) box.blur();
    },

    /** Throws away whatever was typed or left unfinished. */
    revert() {
      for (const { field } of controls) field.revert();
    },

    /** Moves the focus to a control that holds no usable value. Tells whether there was one. */
    focusUnfinished() {
      const control = controls.find(({ field, node }) => !node.hidden && field.isUnfinished());
      if (!control) return false;
      dock.choose(control.name);
      [...$$(".wrong", control.node), ...$$("input, select, textarea, button", control.node)][0]?.focus();
      return true;
    },
  };
}
