// @ts-nocheck
// The settings panel, and the presets that fill it.

import { createField } from "../controls/field.js";
import { $, button, el, setText } from "../dom.js";
import { same } from "../format.js";
import { _, page } from "../page.js";
import { view } from "./address.js";

const { schema, presets, question } = page.experiment;

export const isOffered = (name) => !view.controls || view.controls.includes(name);

/** Without a resolution, as for a stored run whose upload is gone, nothing else is on offer. */
function offersFor(name, params, resolution) {
  if (resolution) {
    const { choices, labels, limits } = resolution;
    return { choices: choices[name], labels: labels[name], limits: limits[name] };
  }
  const { items, "x-labels": labels } = schema.properties[name];
  if (labels && !items) return { choices: Object.keys(labels) };
  return items?.additionalProperties ? { choices: [...new Set(params[name].flatMap(Object.keys))] } : {};
}

function markPreset(params, overrides) {
  const matches = ({ settings }) =>
    Object.keys(overrides).every((name) => name in settings) &&
    Object.entries(settings).every(([name, value]) => same(value, params[name]));
  const preset = presets.find(matches);
  for (const link of document.querySelectorAll("[data-preset]")) {
    link.ariaCurrent = link.dataset.preset === preset?.id ? "true" : null;
  }
  // The finding answers the preset's question, so that question stands above it.
  const asked = preset && Object.keys(overrides).length ? preset.title : question;
  setText($("h1"), view.title || asked);
  document.title = `${view.title || asked} · Shiftlab`;
}

/** `onChange(name, value)` is for one control; `onReplace(settings)`, for all of them at once. */
export function createSettings({ onChange, onReplace }) {
  const fields = new Map();
  const groups = new Map();

  function place(property) {
    // A lecturer's few chosen controls all stand beside the chart.
    if (view.controls || property["x-main"]) return $("#main-settings");
    const title = property["x-group"] ?? "";
    if (!groups.has(title)) {
      groups.set(title, el("div", { class: "fields" }, title && el("h3", { class: "eyebrow" }, title)));
    }
    return groups.get(title);
  }

  function uploadButton(name, kind) {
    const open = async (file) => {
      const { openUpload } = await import("./upload.js");
      openUpload(kind, (id) => onChange(name, id), file);
    };
    // A file dropped anywhere on the page is meant for the lab, not for the browser to open.
    for (const type of ["dragover", "drop"]) {
      document.addEventListener(type, (event) => {
        if (event.defaultPrevented || !event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        if (type === "drop") open(event.dataTransfer.files[0]);
      });
    }
    return button(_("Use your own data…"), () => open());
  }

  for (const [name, property] of Object.entries(schema.properties)) {
    if (!isOffered(name)) continue;
    const extra = property["x-upload"] && uploadButton(name, property["x-upload"]);
    fields.set(name, createField(`setting-${name}`, property, (value) => onChange(name, value), extra));
    place(property).append(fields.get(name).node);
  }
  // Inherited settings (repeats and the seed) lead the schema, but matter least to a newcomer.
  const [first, ...rest] = groups.values();
  if (first) $("#more-settings").append(...rest, first);
  $("#settings").hidden = !fields.size;
  $("#settings").addEventListener("submit", (event) => event.preventDefault());

  // Settings that the lecturer fixed stay as they are.
  const fixed = ([name]) => !isOffered(name);
  let overridden = {};
  $("#reset").addEventListener("click", () => {
    onReplace(Object.fromEntries(Object.entries(overridden).filter(fixed)));
    $("#settings").querySelector("select, input")?.focus({ preventScroll: true });
  });

  document.addEventListener("click", (event) => {
    const link = event.target.closest("[data-preset]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    onReplace(presets.find(({ id }) => id === link.dataset.preset).settings);
    $(".opening").scrollIntoView();
  });

  function showErrors(errors, otherwise = "") {
    const homeless = new Set();
    for (const [name, field] of fields) field.showError(errors[name]);
    for (const [name, message] of Object.entries(errors)) {
      const node = fields.get(name)?.node;
      if (!node || node.hidden || !node.firstChild) homeless.add(message);
      else if ($("#more").contains(node)) $("#more").open = true;
    }
    setText($("#settings-error"), Object.keys(errors).length ? [...homeless].join(" ") : otherwise);
    if (otherwise) $("#reset").hidden = false;
  }

  return {
    showErrors,
    show(params, resolution) {
      for (const [name, field] of fields) {
        // A run stored by an earlier release may lack a setting.
        field.node.hidden = !(name in params) || Boolean(resolution?.unused.includes(name));
        if (!field.node.hidden) field.set(params[name], offersFor(name, params, resolution));
      }
      for (const group of groups.values()) group.hidden = !group.querySelector(".field:not([hidden])");
      $("#more").hidden = [...groups.values()].every((group) => group.hidden);
      overridden = resolution?.overrides ?? params;
      $("#reset").hidden = Object.entries(overridden).every(fixed);
      markPreset(params, overridden);
      showErrors({});
    },
  };
}
