// A preset is a set of settings with a question, which heads the page while those settings hold.

import { $, $$, setText } from "../core/dom.js";
import { same } from "../core/format.js";
import { view } from "./address.js";
import { lab } from "./page.js";

const { presets, question } = lab.experiment;

/**
 * Gives the settings that ask a preset's question of the visitor's own table or model, if there is one.
 * @type {(preset: Api.Preset, resolution: Api.Resolution) => Api.Settings}
 */
export const settingsOf = (preset, resolution) => resolution.presets[preset.id] ?? preset.settings;

/** @type {(preset: Api.Preset, resolution: Api.Resolution) => boolean} */
const holds = (preset, resolution) =>
  Object.entries(settingsOf(preset, resolution)).every(([name, value]) => same(value, resolution.params[name]));

/** @type {(preset: Api.Preset, resolution: Api.Resolution) => boolean} */
export const isExactly = (preset, resolution) =>
  holds(preset, resolution) && Object.keys(resolution.overrides).every((name) => name in settingsOf(preset, resolution));

/**
 * Gives the preset that these settings are, or else the one called `id` if its settings still hold.
 * @param {Api.Resolution} resolution
 * @param {string | null} [id]
 */
export const presetOf = (resolution, id) =>
  presets.find((preset) => isExactly(preset, resolution)) ??
  presets.find((preset) => preset.id === id && holds(preset, resolution));

/**
 * Marks the preset's buttons. The finding answers its question, so that question becomes the heading.
 * @param {Api.Preset} [preset]
 */
export function showPreset(preset) {
  for (const link of $$("[data-preset]")) link.ariaCurrent = link.dataset.preset === preset?.id ? "true" : null;
  const heading = view.title || (preset?.title ?? question);
  setText($("h1"), heading);
  document.title = `${heading} · Shiftlab`;
}

/**
 * Calls `choose` when a preset is clicked, unless the click asks for a new window.
 * @param {(preset: Api.Preset) => void} choose
 */
export function onPreset(choose) {
  for (const link of $$("a[data-preset]")) {
    link.addEventListener("click", (event) => {
      const preset = presets.find(({ id }) => id === link.dataset.preset);
      if (!preset || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      choose(preset);
      scrollTo(0, 0);
      $("#finding").focus({ preventScroll: true });
    });
  }
}
