// @ts-nocheck
// "Use from a script": the commands for the settings on screen.

import { copy } from "../clipboard.js";
import { $, button, el } from "../dom.js";
import { _, page } from "../page.js";

function snippet(kind, title, text) {
  const code = el("code", {}, text);
  const copier = button(_("Copy"), () => copy(code, copier));
  return el(
    "div",
    { class: "snippet", "data-snippet": kind },
    el("div", { class: "section-head" }, el("h3", { class: "eyebrow" }, title), copier),
    el("pre", { tabindex: 0 }, code),
  );
}

export function showSnippets({ python, curl, cli }) {
  $("#script > div").replaceChildren(
    snippet("python", "Python", python),
    snippet("curl", "curl", curl),
    snippet("cli", _("Command line"), cli),
  );
}

/** A stored run is read by its id, since its settings might now give another run, or none. */
export function showStoredSnippet(id) {
  const key = page.key ? ' -H "Authorization: Bearer $SHIFTLAB_ACCESS_KEY"' : "";
  $("#script > div").replaceChildren(snippet("curl", "curl", `curl${key} ${page.base}/api/v1/runs/${id}`));
}
