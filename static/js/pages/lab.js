// This module starts the lab page, and connects its buttons to the screen.

import { loadPlotly } from "../components/charts/plot.js";
import { $, $$ } from "../core/dom.js";
import { onTravel, openedQuery } from "../lab/address.js";
import { download } from "../lab/downloads.js";
import { offerEntries } from "../lab/entry.js";
import { expectGrid, readGrid } from "../lab/grid.js";
import { onPreset } from "../lab/presets.js";
import { finished, reset, settled, showPresetScreen, showScreen, start } from "../lab/screen.js";
import { stored } from "../lab/stored.js";
import { isTabOpen } from "../lab/tabs.js";
import "../lab/tools.js";

/**
 * Makes a button act on the screen, once that holds every value that has been typed.
 * @param {string} selector
 * @param {(shown: import("../lab/screen.js").Shown) => unknown} act
 */
function onTool(selector, act) {
  $(selector).addEventListener("click", async () => {
    const shown = await settled();
    if (shown) await act(shown);
  });
}

onTool("#pin", ({ screen }) => {
  const { given, query, pin } = screen;
  showScreen({ ...screen, pin: pin ? null : { given, query } });
});
onTool("#open-grid", async ({ screen, resolution }) =>
  (await import("../lab/grid-dialog.js")).openGrid(resolution, screen.grid, (grid) => {
    showScreen({ ...screen, grid });
    expectGrid(grid);
    $("#grid").scrollIntoView();
    $("#grid-title").focus({ preventScroll: true });
  }),
);
onTool("#grid-close", ({ screen }) => {
  showScreen({ ...screen, grid: null });
  $("#finding").focus();
});
$("#grid-score").addEventListener("change", async () => {
  const score = $("select#grid-score").value;
  const screen = (await settled())?.screen;
  if (screen?.grid) showScreen({ ...screen, grid: { ...screen.grid, score } });
});
onTool("#open-share", async (shown) => (await import("../lab/share.js")).openShare(shown));

for (const button of $$("#downloads button")) {
  button.addEventListener("click", async () => {
    $("#downloads summary").focus();
    await download(await finished(), button.dataset.format ?? "");
  });
}

$("#reset").addEventListener("click", () => {
  reset();
  $("#finding").focus({ preventScroll: true });
});
offerEntries(finished, async (entry) => {
  const shown = await settled();
  if (shown) showScreen({ ...shown.screen, entry });
});
onPreset(showPresetScreen);
onTravel((screen) => {
  // An open dialog would go on describing the screen that was left.
  for (const dialog of $$("dialog[open]")) dialog.close();
  // After a reload elsewhere in the history, this page may not hold that entry's stored run.
  if (screen.run && screen.run !== stored?.run) location.reload();
  else showScreen(screen, false);
});

loadPlotly().catch(() => {}); // Drawing asks for Plotly again, and reports a failure then.
start({ grid: readGrid(), preset: openedQuery.get("view.preset") }, openedQuery.get("view.entry"));

const offerMethod = () => isTabOpen("method") && !$("#method").hidden && import("../lab/method.js");
$("#tabs").addEventListener("change", offerMethod);
offerMethod();
