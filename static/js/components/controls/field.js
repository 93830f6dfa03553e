// A field is a labelled control for one property of a JSON Schema, with its help and its error.

import { $$, el } from "../../core/dom.js";
import { same } from "../../core/format.js";
import { _ } from "../../core/page.js";
import * as lists from "./lists.js";
import { pixels } from "./pixels.js";
import * as simple from "./simple.js";

/**
 * These depend on the data, so they arrive with each value instead of with the schema.
 * @typedef {{choices?: string[], labels?: Api.Labels, limits?: Api.Limits}} Offers
 */

/** @param {Api.Field} field */
export const isNumeric = ({ type }) => type === "integer" || type === "number";

/**
 * A property that may also be null is shown as its other shape.
 * @param {Api.Field} field
 * @returns {Api.Field}
 */
export const shapeOf = (field) => ({ ...field.anyOf?.find(({ type }) => type !== "null"), ...field });

/**
 * @param {Api.Field} field
 * @param {boolean} hasChoices
 * @returns {simple.ControlFactory}
 */
function controlFor(field, hasChoices) {
  const { type, items = {} } = field;
  if (field["x-widget"] === "pixels") return pixels;
  if (type === "boolean") return simple.toggle;
  if (type !== "array") {
    if (hasChoices) return simple.choice;
    if (isNumeric(field)) return simple.number;
    return type === "string" ? simple.text : simple.json;
  }
  if (isNumeric(items)) return lists.numbers;
  if (items.type === "string" && hasChoices) return lists.manyChoices;
  if (items.properties) return Object.values(items.properties).every(isNumeric) ? lists.objects : simple.json;
  return items.type === "object" && hasChoices ? lists.mixtures : simple.json;
}

/**
 * Builds the field for one setting. `extra` is put under it.
 * @param {string} id
 * @param {Api.Field} property
 * @param {(value: Api.Value) => void} onChange
 * @param {HTMLElement} [extra]
 */
export function createField(id, property, onChange, extra) {
  const field = shapeOf(property);
  const node = el("div", { class: "field", "data-setting": id.slice(id.indexOf("-") + 1) });
  const error = el("p", { id: `${id}-error`, class: "error", role: "alert" });
  const prompt = el("p", { class: "note prompt", role: "status" });
  const help = el("p", { id: `${id}-help`, class: "note help" }, field.description);
  /** @type {simple.Control | undefined} */
  let control;
  /** @type {Offers | null} */
  let builtFor = null;
  /** @type {{value: Api.Value, offers: Offers} | null} This is what `set` was last given. */
  let latest = null;
  /** @type {Api.Value} This is the last value that the control was given or reported. */
  let held;
  // The control shows a draft when what it holds cannot be sent, such as an empty list.
  let isDraft = false;
  let isTyping = false;

  /**
   * Shows `message`, or clears it. `item` is the list index or the input that is at fault.
   * @param {string} [message]
   * @param {number | HTMLElement | null} [item]
   * @param {string | null} [key] This names the item's member that is at fault.
   */
  function showError(message = "", item = null, key = null) {
    error.textContent = message;
    prompt.textContent = "";
    const whole = (typeof item === "number" ? $$(`[data-item="${item}"]`, node)[0] : item) ?? node;
    const culprit = $$("[data-key]", whole).find((cell) => cell.dataset.key === key) ?? whole;
    for (const part of $$("input, select, textarea, button[data-item]", node)) {
      const isWrong = Boolean(message) && culprit.contains(part);
      part.classList.toggle("wrong", isWrong);
      if (part.tagName !== "BUTTON") part.setAttribute("aria-invalid", String(isWrong));
    }
  }

  /** @type {simple.ControlSpec["change"]} */
  function change(value) {
    showError();
    // Removing the only item is a step on the way to entering another, and no mistake.
    isDraft = Array.isArray(value) && value.length < (field.minItems ?? 0);
    if (isDraft) {
      prompt.textContent = _("Add at least one, and the chart will follow.");
      return;
    }
    held = value;
    onChange(value);
  }

  /** @type {simple.ControlSpec["refuse"]} */
  function refuse(message, item) {
    isDraft = true;
    showError(message, item);
  }

  /** @param {Offers} offers */
  function build({ choices = field.enum ?? field.items?.enum, labels, limits }) {
    const wasFocused = node.contains(document.activeElement);
    const spec = { id, field, limits, change, refuse, choices: choices ?? [], labels: { ...field["x-labels"], ...labels } };
    const built = controlFor(field, Boolean(choices))(spec);
    const described = `${help.id} ${error.id}`;
    const name = el(built.group ? "legend" : "label", { id: `${id}-label`, for: !built.group && id }, field.title);
    const parts = built.group ? [el("fieldset", { "aria-describedby": described }, name, built.node)] : [name, built.node];
    node.replaceChildren(...parts, error, prompt, help, extra ?? "");
    node.classList.toggle("switch", field.type === "boolean");
    const [input] = $$(`#${id}`, node);
    input?.setAttribute("aria-describedby", described);
    if (wasFocused) input?.focus({ preventScroll: true });
    return built;
  }

  /** Makes the control show the latest value, unless someone is in the middle of editing it. */
  function refresh() {
    if (!latest || isTyping || (isDraft && node.contains(document.activeElement))) return;
    const { value, offers } = latest;
    const isStale = !same(offers, builtFor);
    if (isStale) control = build((builtFor = offers));
    // An echo of the control's own value is left alone, so that a slider does not jump in the hand.
    if (isStale || isDraft || !same(value, held)) control?.set((held = value));
    isDraft = false;
    showError();
  }

  node.addEventListener("input", ({ target }) => {
    isTyping = target instanceof HTMLInputElement && target.type === "text";
  });
  node.addEventListener("change", () => (isTyping = false), true);
  node.addEventListener("focusout", () => {
    // Typing that ended where it began sends no change, so a value that it held back is shown now.
    if (!isTyping) return;
    isTyping = false;
    refresh();
  });

  return {
    node,
    showError,
    isDraft: () => isDraft,
    /** Tells whether the control shows something that has not become the setting's value. */
    isUnfinished: () => isDraft || Boolean(error.textContent),
    /**
     * @param {Api.Value} value
     * @param {Offers} [offers]
     */
    set(value, offers = {}) {
      latest = { value, offers };
      refresh();
    },
    /** Throws away whatever was typed or left unfinished, and shows the latest value again. */
    revert() {
      if (!latest) return;
      isTyping = isDraft = false;
      for (const box of $$("input[type=text]", node)) box.value = "";
      control?.set((held = latest.value));
      showError();
    },
  };
}
