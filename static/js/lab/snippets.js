// This module shows the commands that fetch the run on screen from a script.

import { copy } from "../core/clipboard.js";
import { $, button, el } from "../core/dom.js";
import { _ } from "../core/page.js";
import { lab } from "./page.js";

/** @type {(kind: string, title: string, text: string) => HTMLElement} */
function snippet(kind, title, text) {
  const code = el("code", {}, text);
  /** @type {HTMLElement} */
  const copier = button(_("Copy"), () => copy(code, copier));
  return el(
    "div",
    { class: "snippet", "data-snippet": kind },
    el("div", { class: "section-head" }, el("h3", { class: "eyebrow" }, title), copier),
    el("pre", { tabindex: 0 }, code),
  );
}

/** @param {Api.Resolution["snippets"]} snippets */
export function showSnippets({ python, curl, cli }) {
  $("#script > div").replaceChildren(
    snippet("python", "Python", python),
    snippet("curl", "curl", curl),
    snippet("cli", _("Command line"), cli),
  );
}

/**
 * A stored run is read by its id, since its settings might now give another run, or none.
 * @param {string} id
 */
export function showStoredSnippet(id) {
  const key = lab.key ? ' -H "Authorization: Bearer $SHIFTLAB_ACCESS_KEY"' : "";
  $("#script > div").replaceChildren(snippet("curl", "curl", `curl${key} ${lab.base}/api/v1/runs/${id}`));
}
