// @ts-nocheck
// The pinned run: its button, and how the settings on screen differ from it.

import { shapeOf } from "../controls/field.js";
import { $, el } from "../dom.js";
import { same, valueText } from "../format.js";
import { _, page } from "../page.js";

/** Both are resolutions; `pinned` is null without a pin. */
export function showComparison(pinned, current) {
  $("#pin").ariaPressed = Boolean(pinned);
  $("#pin").textContent = pinned ? _("Unpin") : _("Pin");
  $("#comparison").hidden = !pinned;
  if (!pinned) return;

  const matters = (name) => ![pinned, current].every(({ unused }) => unused.includes(name));
  const changes = Object.entries(page.experiment.schema.properties)
    .filter(([name]) => matters(name) && !same(pinned.params[name], current.params[name]))
    .map(([name, field]) => {
      const text = ({ params, labels }) => valueText(params[name] ?? null, shapeOf(field), labels[name]);
      const change = _("pinned {before} → now {after}", { before: text(pinned), after: text(current) });
      return el("li", {}, el("strong", {}, field.title), " ", change);
    });
  $("#comparison ul").replaceChildren(...changes);
  $("#comparison p").textContent = changes.length
    ? _("Changed since the pinned run:")
    : _("This run is pinned. Change a setting to see both on one chart.");
}
