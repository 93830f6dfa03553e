// This module shows the pinned run's button, and how the settings on screen differ from that run's.

import { $, el } from "../core/dom.js";
import { same } from "../core/format.js";
import { _ } from "../core/page.js";
import { lab } from "./page.js";
import { settingText, titleOf } from "./settings.js";

/**
 * @param {Api.Resolution | null} pinned
 * @param {Api.Resolution} current
 */
export function showComparison(pinned, current) {
  $("#pin").ariaPressed = String(Boolean(pinned));
  $("#pin").textContent = pinned ? _("Unpin") : _("Pin");
  $("#comparison").hidden = !pinned;
  if (!pinned) return;

  const changes = Object.keys(lab.experiment.schema.properties)
    .filter((name) => ![pinned, current].every(({ unused }) => unused.includes(name)))
    .filter((name) => !same(pinned.params[name], current.params[name]))
    .map((name) => {
      const values = { before: settingText(name, pinned), after: settingText(name, current) };
      return el("li", {}, el("strong", {}, titleOf(name)), " ", _("pinned {before} → now {after}", values));
    });
  $("#comparison ul").replaceChildren(...changes);
  $("#comparison p").textContent = changes.length
    ? _("Changed since the pinned run:")
    : _("This run is pinned. Change a setting to see both on one chart.");
}
