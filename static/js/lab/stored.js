// A page at /r/ shows a stored run, whose settings need not resolve any more.

import { lab } from "./page.js";

/**
 * Gives the choices that can be told without the data, as when the run's upload is gone.
 * @param {Api.Settings} params
 */
function knownChoices(params) {
  /** @type {Record<string, string[]>} */
  const choices = {};
  for (const [name, { items, "x-labels": labels }] of Object.entries(lab.experiment.schema.properties)) {
    if (labels && !items) choices[name] = Object.keys(labels);
    if (items?.additionalProperties) choices[name] = [...new Set((params[name] ?? []).flatMap(Object.keys))];
  }
  return choices;
}

/**
 * @param {NonNullable<Api.LabPage["stored"]>} run
 * @returns {Api.Resolution}
 */
function resolutionOf({ id, params, texts, query }) {
  const unresolved = { choices: knownChoices(params), labels: {}, limits: {}, presets: {}, unused: [], overrides: params, query };
  const snippets = { python: "", curl: "", cli: "" };
  return { ...unresolved, snippets, cost: { trials: 0, seconds: 0, work: 0 }, ...lab.resolution, params, texts, run: id, downloads: [] };
}

/** This is what is known of the stored run's settings, or null if the page has no stored run. */
export const stored = lab.stored ? resolutionOf(lab.stored) : null;
