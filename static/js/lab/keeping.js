// A change keeps every earlier choice that still applies. These functions find out which do, by
// asking the server, and name the ones that had to go.

import { isInvalid } from "../core/api.js";
import { same } from "../core/format.js";
import { _ } from "../core/page.js";
import { resolveSettings } from "../core/runs.js";
import { isOffered } from "./address.js";
import { lab } from "./page.js";
import { settingsOf } from "./presets.js";
import { settingText, titleOf } from "./settings.js";

/** @import { Waiting } from "../core/api.js" */

const { id: experiment, presets, schema } = lab.experiment;

/** @type {(settings: Api.Settings, keep: (name: string) => boolean) => Api.Settings} */
export const only = (settings, keep) => Object.fromEntries(Object.entries(settings).filter(([name]) => keep(name)));

/**
 * Leaves out the settings whose values mean something else once the `changed` ones have changed.
 * @param {Api.Settings} settings
 * @param {string[]} changed
 */
export function withoutDependents(settings, changed) {
  const dependents = changed.flatMap((name) => schema.properties[name]["x-resets"] ?? []);
  return only(settings, (name) => !dependents.includes(name));
}

/**
 * Resolves `asked` together with as much of `earlier` as the server accepts beside it.
 * @param {Api.Settings} asked
 * @param {Api.Settings} earlier
 * @param {Waiting} options
 * @returns {Promise<Api.Resolution>}
 */
async function resolveKeeping(asked, earlier, options) {
  try {
    return await resolveSettings(experiment, { ...earlier, ...asked }, options);
  } catch (error) {
    const blamed = isInvalid(error) ? Object.keys(error.errors) : [];
    if (blamed.some((name) => name in asked) || !blamed.some((name) => name in earlier)) throw error;
    return resolveKeeping(asked, only(earlier, (name) => !blamed.includes(name)), options);
  }
}

/**
 * Resolves the settings after some controls have changed.
 * @param {Api.Settings} asked
 * @param {Api.Resolution} before
 * @param {Waiting} options
 */
export function resolveChange(asked, before, options) {
  const changed = Object.keys(asked).filter((name) => !same(asked[name], before.params[name]));
  return resolveKeeping(asked, withoutDependents(before.overrides, changed), options);
}

/**
 * Gives the settings that describe a model of the visitor's own. A preset's example is not theirs.
 * @param {Api.Resolution} resolution
 */
function ownModel({ overrides }) {
  /** @param {string} name */
  const isOwn = (name) => Boolean(schema.properties[name]?.["x-own"]);
  const own = only(overrides, isOwn);
  return presets.some(({ settings }) => same(only(settings, isOwn), own)) ? {} : own;
}

/**
 * Resolves a preset. It starts afresh, except for the visitor's own table and model, and the
 * settings that the link fixed. Those stay unless the preset's question cannot be asked with them.
 * @param {Api.Preset} preset
 * @param {Api.Resolution} before
 * @param {Api.Settings} fixed
 * @param {Waiting} options
 */
export async function resolvePreset(preset, before, fixed, options) {
  const { overrides, choices, params } = before;
  /** @param {string} name */
  const isUpload = (name) => {
    const { "x-upload": kind, "x-labels": builtIn = {} } = schema.properties[name] ?? {};
    return Boolean(kind) && !(overrides[name] in builtIn);
  };
  // The sources and columns that were chosen from an uploaded table belong with it.
  /** @param {string} name */
  const isFromTable = (name) => isOffered(name) && name in choices && !schema.properties[name]["x-labels"];
  const hasUpload = Object.keys(overrides).some(isUpload);
  const table = only(overrides, (name) => hasUpload && (isUpload(name) || isFromTable(name)));
  const settings = settingsOf(preset, before);
  const keepsData = before.presets[preset.id] !== null && !Object.keys(table).some((name) => isUpload(name) && name in settings);

  /** @type {(asked: Api.Settings, earlier: Api.Settings) => Promise<Api.Resolution | null>} */
  async function attempt(asked, earlier) {
    try {
      const resolution = await resolveKeeping(asked, earlier, options);
      return resolution.unused.some((name) => name in asked) ? null : resolution;
    } catch (error) {
      if (isInvalid(error)) return null;
      throw error;
    }
  }

  const next =
    (keepsData ? await attempt(settings, { ...fixed, ...table }) : null) ??
    (await attempt(preset.settings, only(fixed, (name) => !isUpload(name)))) ??
    (await resolveSettings(experiment, preset.settings, options));
  // A model's accuracies belong to their tests, which the preset may have changed.
  const changed = Object.keys(params).filter((name) => !same(next.params[name], params[name]));
  const own = withoutDependents(ownModel(before), changed);
  return Object.keys(own).length ? resolveSettings(experiment, { ...next.overrides, ...own }, options) : next;
}

/**
 * Says, for each of the `chosen` settings that did not survive a change, what became of it.
 * @param {string[]} chosen
 * @param {Api.Resolution} before
 * @param {Api.Resolution} after
 */
export function lostChoices(chosen, before, after) {
  return chosen.flatMap((name) => {
    if (before.unused.includes(name) || !(name in schema.properties)) return [];
    const values = { setting: titleOf(name), value: settingText(name, before) };
    if (after.unused.includes(name)) return _("“{setting}” ({value}) does not apply here.", values);
    return same(before.params[name], after.params[name]) ? [] : _("“{setting}” is no longer {value}.", values);
  });
}
