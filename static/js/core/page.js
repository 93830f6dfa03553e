// This module holds what the server wrote into the page, and translates.

/** @type {Api.Page} */
export const page = JSON.parse(document.getElementById("page-data")?.textContent ?? "");

/**
 * Translates `text`, and fills each {name} in it from `values`.
 * @param {string} text
 * @param {Record<string, any>} [values]
 */
export function _(text, values = {}) {
  return (page.strings[text] ?? text).replace(/\{(\w+)\}/g, (_whole, name) => values[name]);
}
