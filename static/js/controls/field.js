// @ts-nocheck
// A labelled control for any property of a JSON Schema, with its help and its error.

import { el } from "../dom.js";
import { same } from "../format.js";
import * as lists from "./lists.js";
import { pixels } from "./pixels.js";
import * as simple from "./simple.js";

export const isNumeric = ({ type }) => type === "integer" || type === "number";

/** A property that may also be null is shown as its other shape. */
export const shapeOf = (field) => ({ ...field.anyOf?.find(({ type }) => type !== "null"), ...field });

function controlFor(field, choices) {
  const { type, items } = field;
  if (field["x-widget"] === "pixels") return pixels;
  if (type === "boolean") return simple.toggle;
  if (type !== "array") {
    if (choices) return simple.choice;
    if (isNumeric(field)) return simple.number;
    return type === "string" ? simple.text : simple.json;
  }
  if (isNumeric(items)) return lists.numbers;
  if (items.type === "string" && choices) return lists.manyChoices;
  if (items.properties) return Object.values(items.properties).every(isNumeric) ? lists.objects : simple.json;
  return items.type === "object" && choices ? lists.mixtures : simple.json;
}

/**
 * Builds the control for one setting. `extra` is put under it.
 * @param {string} id
 * @param {Api.Field} property
 * @param {(value: Api.Value) => void} onChange
 * @param {HTMLElement} [extra]
 */
export function createField(id, property, onChange, extra) {
  const field = shapeOf(property);
  const node = el("div", { class: "field", "data-setting": id.slice(id.indexOf("-") + 1) });
  const error = el("p", { id: `${id}-error`, class: "error", role: "alert" });
  const help = el("p", { id: `${id}-help`, class: "note help" }, field.description);
  let control = null;
  let builtFor = null;
  let held; // the value that the control shows, so that an echo of it disturbs nobody's typing

  function showError(message = "") {
    error.textContent = message;
    for (const input of node.querySelectorAll("input, select, textarea")) {
      input.ariaInvalid = message ? "true" : null;
    }
  }

  function change(value) {
    held = value;
    showError();
    onChange(value);
  }

  function refuse(message) {
    held = undefined;
    showError(message);
  }

  function build({ choices = field.enum ?? field.items?.enum, labels, limits }) {
    const focused = node.contains(document.activeElement);
    const spec = { id, field, choices, limits, change, refuse, labels: { ...field["x-labels"], ...labels } };
    control = controlFor(field, choices)(spec);
    const described = `${help.id} ${error.id}`;
    const name = el(control.group ? "legend" : "label", { id: `${id}-label`, for: !control.group && id }, field.title);
    const parts = control.group
      ? [el("fieldset", { "aria-describedby": described }, name, control.node)]
      : [name, control.node];
    node.replaceChildren(...parts, error, help, extra ?? "");
    node.classList.toggle("switch", field.type === "boolean");
    const input = node.querySelector(`#${id}`);
    input?.setAttribute("aria-describedby", described);
    if (focused) input?.focus();
    held = undefined;
  }

  return {
    node,
    showError,
    /** `offers` are the {choices, labels, limits} that depend on the data. */
    set(value, offers = {}) {
      if (!same(offers, builtFor)) build((builtFor = offers));
      // A slider may have put its own rounding of `held` on screen, so even that is left alone.
      if (held === undefined || !same(value, held)) control.set((held = value));
    },
  };
}
