// This module hands a file to the browser. It is fetched first, since a link cannot carry the key.

import { el } from "./dom.js";

/**
 * @param {Blob} content
 * @param {string} filename
 */
export function save(content, filename) {
  const href = URL.createObjectURL(content);
  el("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
