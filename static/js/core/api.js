// This module makes requests to the JSON API.

import { _, page } from "./page.js";
import { sleep } from "./timing.js";

/**
 * `query` is added to the address. `json` becomes the body, by default of a POST.
 * @typedef {RequestInit & {query?: Record<string, string> | [string, string][], json?: unknown}} RequestOptions
 */

/**
 * Slow work takes a signal that abandons it, and a function that tells the user why it waits.
 * @typedef {{signal: AbortSignal, onWait: (sentence: string) => unknown}} Waiting
 */

// crypto.randomUUID is missing on plain http, which is how a class reaches a laptop.
const client = crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @type {Record<string, string>} A class's page puts its member's secret here, as a header. */
export const credentials = {};

/** The server said no. `errors` maps each refused setting to what is wrong with it. */
export class Refusal extends Error {
  /**
   * @param {Api.Refused} problem
   * @param {number | null} [retryAfter]
   */
  constructor(problem, retryAfter = null) {
    const { detail, errors = [] } = problem;
    // The detail speaks to scripts, in the API's names, wherever there are explanations for people.
    super([...new Set(errors.map(({ explanation }) => explanation))].join(" ") || detail);
    this.problem = problem;
    this.retryAfter = retryAfter;
    this.errors = Object.fromEntries(errors.map(({ setting, explanation }) => [setting, explanation]));
  }
}

/**
 * Tells whether the server refused the settings themselves, so that asking again would not help.
 * @param {unknown} error
 * @returns {error is Refusal}
 */
export const isInvalid = (error) => error instanceof Refusal && error.problem.status === 422;

export class Unreachable extends Error {
  constructor() {
    super(_("The server cannot be reached."));
  }
}

/**
 * Gives the message of a failure that a person can act on. Anything else is a bug, and is rethrown.
 * @param {unknown} error
 */
export function failureMessage(error) {
  if (error instanceof Refusal || error instanceof Unreachable) return error.message;
  throw error;
}

/**
 * @template T
 * @param {Promise<T>} work
 * @param {AbortSignal | null} [signal]
 */
async function orUnreachable(work, signal) {
  try {
    return await work;
  } catch {
    signal?.throwIfAborted();
    throw new Unreachable();
  }
}

/**
 * A static site has no server. Its page lists what it can ask, each with a file or a refusal.
 * @param {string | Api.Refused | undefined} answer
 * @param {AbortSignal | null} [signal]
 */
async function fromFile(answer, signal) {
  if (typeof answer !== "string") throw new Refusal(answer ?? { detail: _("This site does not hold that result. It needs a Shiftlab server.") });
  const response = await orUnreachable(fetch(answer, { signal }), signal);
  if (!response.ok) throw new Refusal({ detail: _("The server answered with error {status}.", response) });
  return response;
}

/**
 * Gives the Response, once it is known to be a success.
 * @param {string} path
 * @param {RequestOptions} [options]
 */
export async function request(path, { query, json, ...options } = {}) {
  if (page.exported) return fromFile(page.exported.files[`${path}?${new URLSearchParams(query)}`], options.signal);
  /** @type {Record<string, string>} */
  const headers = { "Shiftlab-Client": client, ...credentials };
  // An embedded page gets no cookie.
  if (page.key) headers.Authorization = `Bearer ${page.key}`;
  if (json !== undefined) {
    headers["Content-Type"] = "application/json";
    Object.assign(options, { method: options.method ?? "POST", body: JSON.stringify(json) });
  }
  const search = new URLSearchParams(query);
  search.set("lang", page.lang);
  const url = `${page.root}/api/v1/${path}?${search}`;
  const response = await orUnreachable(fetch(url, { headers, ...options }), options.signal);
  if (response.ok) return response;

  const problem = await response.json().catch(() => null);
  options.signal?.throwIfAborted();
  if (problem?.detail) throw new Refusal(problem, Number(response.headers.get("Retry-After")));
  // No problem document: a proxy answered in the server's place.
  if (response.status > 500) throw new Unreachable();
  throw new Refusal({ detail: _("The server answered with error {status}.", response) });
}

/**
 * @param {"json" | "blob"} form
 * @param {string} path
 * @param {RequestOptions} [options]
 */
async function read(form, path, options = {}) {
  const body = await orUnreachable((await request(path, options))[form](), options.signal);
  options.signal?.throwIfAborted();
  return body;
}

/** @type {(path: string, options?: RequestOptions) => Promise<any>} */
export const api = (path, options) => read("json", path, options);
/** @type {(path: string, options?: RequestOptions) => Promise<Blob>} */
export const apiFile = (path, options) => read("blob", path, options);

/**
 * Works like `api`, but waits out a lost connection and obeys Retry-After.
 * @param {string} path
 * @param {RequestOptions & Waiting} options
 */
export async function apiWithRetry(path, { onWait, ...options }) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await api(path, options);
    } catch (error) {
      const retryAfter = error instanceof Refusal && error.retryAfter;
      if (!(error instanceof Unreachable || retryAfter)) throw error;
      // The server's own sentence tells a script when to try again, which the countdown does here.
      const reason = retryAfter ? _("The server is busy.") : failureMessage(error);
      for (let seconds = retryAfter || Math.min(attempt, 5); seconds > 0; seconds--) {
        onWait(_("{reason} Trying again in {seconds} s.", { reason, seconds }));
        await sleep(1000, options.signal);
      }
      // A whole class is told to wait at the same moment, and should not return as one.
      await sleep(Math.random() * 500, options.signal);
    }
  }
}
