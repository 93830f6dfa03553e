// This module runs the lecturer's list of classes on the home page.

import { api, failureMessage } from "../core/api.js";
import { copy } from "../core/clipboard.js";
import { $, $$, el } from "../core/dom.js";
import { _, page } from "../core/page.js";

/**
 * The link stays covered, since this screen may be the projector.
 * @param {string} url
 */
function offered(url) {
  const link = el("input", { type: "text", readonly: true, value: url, "aria-label": _("The class's new secret link") });
  const button = el("button", { type: "button", class: "button primary" }, _("Copy"));
  button.addEventListener("click", () => copy(link, button));
  return [el("p", { class: "note" }, _("The old link has stopped working. Copy the new one, which is shown only now.")), link, button];
}

for (const time of $$("#classes time")) time.textContent = new Date(time.getAttribute("datetime") ?? "").toLocaleDateString(page.lang, { dateStyle: "medium" });

for (const row of $$("#classes li")) {
  const outcome = el("div", { class: "issued", role: "status" });
  row.append(outcome);
  $("button", row).addEventListener("click", async () => {
    if (!confirm(_("Issue a new secret link for this class? It lets another person lead the class and read its grades. The old one stops working, and students notice nothing."))) return;
    try {
      outcome.replaceChildren(...offered((await api(`classes/${row.dataset.code}/host-key`, { method: "POST" })).host_url));
    } catch (error) {
      outcome.replaceChildren(el("p", { class: "error" }, failureMessage(error)));
    }
  });
}
