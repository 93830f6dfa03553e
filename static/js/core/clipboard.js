// This module copies text in the one way that works on plain http, which lacks navigator.clipboard.

import { _ } from "./page.js";

/**
 * Copies the text of `source`, which stays selected in case the browser refuses.
 * @param {HTMLElement} source
 * @param {HTMLElement} trigger
 */
export function copy(source, trigger) {
  if (source instanceof HTMLInputElement) {
    source.focus();
    source.select();
  } else {
    getSelection()?.selectAllChildren(source);
  }
  if (!document.execCommand("copy")) return;
  trigger.focus();
  trigger.textContent = _("Copied");
  setTimeout(() => (trigger.textContent = _("Copy")), 2000);
}
