// This module fills the lab's panel, and lists the settings that the link has fixed.

import { createPanel } from "../components/controls/panel.js";
import { $, button, el } from "../core/dom.js";
import { _ } from "../core/page.js";
import { isOffered, view } from "./address.js";
import { lab } from "./page.js";

const { schema } = lab.experiment;
/** @type {Record<string, Api.Labels>} A table that has been open stays in its setting's list. */
const tables = {};

/** @param {string} name */
export const titleOf = (name) => schema.properties[name].title ?? name;

/**
 * Gives a setting's value as its control would show it.
 * @param {string} name
 * @param {Api.Resolution} resolution
 */
export const settingText = (name, { params, labels, texts }) =>
  (name in tables && tableNames(name, labels)[params[name]]) || texts[name];

/**
 * Builds the button that opens the upload dialog. Files dropped anywhere on the page open it too.
 * @param {Api.UploadKind[]} kinds
 * @param {(id: string) => void} onUse
 */
function uploadButton(kinds, onUse) {
  /** @param {File[]} [files] */
  const open = async (files) => (await import("./upload.js")).openUpload(kinds, onUse, files);
  for (const type of /** @type {const} */ (["dragover", "drop"])) {
    document.addEventListener(type, (event) => {
      if (event.defaultPrevented || !event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (type === "drop") open([...event.dataTransfer.files]);
    });
  }
  return button(_("Use your own data…"), () => open());
}

/** @param {Api.Resolution} resolution */
function listFixed(resolution) {
  const names = Object.keys(resolution.overrides).filter(
    (name) => name in schema.properties && !isOffered(name) && !resolution.unused.includes(name),
  );
  const items = names.map((name) => el("li", {}, titleOf(name), " ", el("strong", {}, settingText(name, resolution))));
  $("#fixed ul").replaceChildren(...items);
  $("#fixed").hidden = !names.length;
}

/**
 * One file that is read in two ways, or edited and sent again, gives tables with one name. They are numbered.
 * @param {Api.Labels} labels
 */
function toldApart(labels) {
  const names = Object.values(labels);
  const numbered = Object.entries(labels).map(([id, name], place) => {
    const copy = names.slice(0, place + 1).filter((other) => other === name).length;
    return [id, copy > 1 ? `${name} (${copy})` : name];
  });
  return Object.fromEntries(numbered);
}

/** @type {(name: string, labels: Api.Resolution["labels"]) => Api.Labels} */
const tableNames = (name, labels) => toldApart(Object.assign(tables[name], labels[name]));

/** @param {(name: string, value: Api.Value) => void} onChange */
export function createSettings(onChange) {
  /** @param {string} name */
  function extraFor(name) {
    const kinds = schema.properties[name]["x-uploads"];
    if (kinds) tables[name] = {};
    return kinds && uploadButton(kinds, (id) => onChange(name, id));
  }
  const panel = createPanel($("#settings"), { schema, names: view.controls, onChange, extraFor });

  return {
    ...panel,
    /** @param {Api.Resolution} resolution */
    show(resolution) {
      const [choices, labels] = [{ ...resolution.choices }, { ...resolution.labels }];
      for (const [name, known] of Object.entries(tables)) {
        labels[name] = tableNames(name, resolution.labels);
        choices[name] = [...new Set([...Object.keys(known), ...(choices[name] ?? [])])];
      }
      panel.show({ ...resolution, choices, labels });
      listFixed(resolution);
    },
  };
}
