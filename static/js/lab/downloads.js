// @ts-nocheck
// The Download menu.

import { apiFile, failureMessage } from "../api.js";
import { $ } from "../dom.js";
import { page } from "../page.js";
import { save } from "../save.js";
import { saveLeadChart } from "./results.js";
import { showFailure } from "./status.js";

const PATHS = { csv: "/rows.csv", json: "", html: "/report.html" };
const buttons = $("#downloads").querySelectorAll("button");

async function download(runId, format) {
  if (!(format in PATHS)) return saveLeadChart(format);
  try {
    const file = await apiFile(`runs/${runId}${PATHS[format]}`);
    save(file, `${page.experiment.id}-${runId.slice(0, 8)}.${format}`);
  } catch (error) {
    showFailure(failureMessage(error), () => download(runId, format));
  }
}

/** `runId` is null while no finished run is on screen. */
export function offerDownloads(runId) {
  for (const button of buttons) {
    button.disabled = !runId;
    button.onclick = () => {
      $("#downloads summary").focus();
      download(runId, button.dataset.format);
    };
  }
}
