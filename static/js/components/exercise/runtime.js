// This module downloads Python's files from our own server, once for a page.

import { Unreachable } from "../../core/api.js";
import { _, page } from "../../core/page.js";

/** Python cannot run in this page. The message is for the student, and `detail` for whoever helps. */
export class Unavailable extends Error {
  constructor(/** @type {string} */ message, detail = "") {
    super(message);
    this.detail = detail;
  }
}

/** @typedef {(stage: "server" | "download" | "start", share?: number) => void} OnLoading */

/** @type {Record<string, Blob>} Each file that has come, by its address. */
const files = {};

/**
 * The server gets the runtime when it is first asked, and answers 202 until it has it.
 * @param {OnLoading} onLoading
 * @returns {Promise<{name: string, url: string, size: number}[]>}
 */
async function listFiles(onLoading) {
  const waiting = setTimeout(onLoading, 1500, "server");
  try {
    for (;;) {
      const response = await fetch(`${page.root}/static/sandbox/files.json?lang=${page.lang}`);
      if (response.status === 202) continue;
      const answer = await response.json();
      if (!response.ok) throw new Unavailable(_("This server could not get Python for the page."), answer.detail);
      return answer;
    }
  } finally {
    clearTimeout(waiting);
  }
}

/**
 * @param {string} url
 * @param {(bytes: number) => void} onBytes
 */
async function download(url, onBytes) {
  const { ok, body } = await fetch(url);
  if (!ok || !body) throw new Unreachable();
  const reader = body.getReader();
  const chunks = [];
  for (let chunk; (chunk = (await reader.read()).value); ) {
    chunks.push(chunk);
    onBytes(chunk.length);
  }
  return new Blob(chunks);
}

/**
 * Gives a new copy of each file, by name.
 * @param {OnLoading} onLoading
 * @returns {Promise<Record<string, ArrayBuffer>>}
 */
export async function runtimeFiles(onLoading) {
  try {
    const listed = await listFiles(onLoading);
    const missing = listed.filter(({ url }) => !files[url]);
    const total = missing.reduce((sum, { size }) => sum + size, 0);
    let arrived = 0;
    /** @param {number} bytes */
    const count = (bytes) => onLoading("download", (arrived += bytes) / total);
    await Promise.all(missing.map(async ({ url }) => (files[url] = await download(url, count))));
    return Object.fromEntries(await Promise.all(listed.map(async ({ name, url }) => [name, await files[url].arrayBuffer()])));
  } catch (error) {
    throw error instanceof Unavailable ? error : new Unreachable();
  }
}
