// This module saves what the Download menu offers.

import { apiFile, failureMessage } from "../core/api.js";
import { $ } from "../core/dom.js";
import { _ } from "../core/page.js";
import { save } from "../core/save.js";
import { view } from "./address.js";
import { lab } from "./page.js";
import { saveLeadChart } from "./results.js";
import { showFailure } from "./status.js";
import { reportDropped } from "./undo.js";

/**
 * These are the ids of the finished runs and the entry on screen, and the query that names its grid.
 * @typedef {{run: string, pin?: string, entry?: string, grid?: Record<string, string>}} Finished
 */

/** @type {Record<string, string>} */
const PATHS = { csv: "/rows.csv", json: "", html: "/report.html", ipynb: "/notebook.ipynb", "fit.csv": "/fit.csv", "suspects.csv": "/suspects.csv" };

/**
 * A report and a notebook hold all that is on screen, so they are told about more than the run.
 * @param {Finished} finished
 */
const screenQuery = ({ pin = "", entry = "", grid }) => ({ pin, entry, ...grid, title: $("h1").textContent ?? "", question: view.question });

/**
 * @param {Finished | null} finished
 * @param {string} format
 */
export async function download(finished, format) {
  if (!finished) return reportDropped([_("Nothing was downloaded, because these settings have no finished run.")]);
  if (!(format in PATHS)) return saveLeadChart(format);
  try {
    /** @type {Record<string, string>} */
    const own = format === "csv" ? { entry: finished.entry ?? "" } : {};
    const query = ["html", "ipynb"].includes(format) ? screenQuery(finished) : own;
    const file = await apiFile(`runs/${finished.run}${PATHS[format]}`, { query });
    save(file, `${lab.experiment.id}-${finished.run.slice(0, 8)}.${format}`);
  } catch (error) {
    showFailure(failureMessage(error), () => download(finished, format));
  }
}
