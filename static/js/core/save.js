// This module hands a file to the browser. It is fetched first, since a link cannot carry the key.

import { el } from "./dom.js";

/**
 * @param {Blob | string} content A Blob or a data: address.
 * @param {string} filename
 */
export function save(content, filename) {
  const href = content instanceof Blob ? URL.createObjectURL(content) : content;
  el("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
