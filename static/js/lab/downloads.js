// This module saves what the Download menu offers.

import { apiFile, failureMessage } from "../api.js";
import { $ } from "../dom.js";
import { save } from "../save.js";
import { view } from "./address.js";
import { lab } from "./page.js";
import { saveLeadChart } from "./results.js";
import { showFailure } from "./status.js";

/**
 * These are the ids of the finished runs on screen, and the queries that name its sweep and its grid.
 * @typedef {{run: string, pin?: string, sweep?: {setting: string, runs: string}, grid?: Record<string, string>}} Finished
 */

/** @type {Record<string, string>} */
const PATHS = { csv: "/rows.csv", json: "", html: "/report.html" };

/**
 * A report holds all that is on screen, so it is told about more than the run.
 * @param {Finished} finished
 */
const reportQuery = ({ pin = "", sweep, grid }) => ({ pin, ...sweep, ...grid, title: $("h1").textContent ?? "", question: view.question });

/**
 * @param {Finished} finished
 * @param {string} format
 */
export async function download(finished, format) {
  if (!(format in PATHS)) return saveLeadChart(format);
  try {
    const query = format === "html" ? reportQuery(finished) : {};
    const file = await apiFile(`runs/${finished.run}${PATHS[format]}`, { query });
    save(file, `${lab.experiment.id}-${finished.run.slice(0, 8)}.${format}`);
  } catch (error) {
    showFailure(failureMessage(error), () => download(finished, format));
  }
}
