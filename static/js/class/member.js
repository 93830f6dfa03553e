// This module speaks to a class as one of its members, and follows where the class stands.

import { Refusal, Unreachable, credentials, request } from "../api.js";
import { $ } from "../dom.js";
import { page } from "../page.js";
import { events } from "../runs.js";
import { sleep, untilVisible } from "../timing.js";
import { keep, kept } from "./secrets.js";

export const course = /** @type {Classes.Page} */ (page);

/** @type {{picture?: Classes.StepPicture}} The server sends a step's own picture as the lecturer turns to it. */
export const sent = {};

/** @param {string} [rest] */
export const pathOf = (rest) => `classes/${course.code}${rest ? `/${rest}` : ""}`;

/**
 * Takes the secret out of the link, where others could read it, or else from the browser's storage.
 * @param {import("./secrets.js").Role} role
 */
export function ownSecret(role) {
  const linked = location.hash.match(/^#([\w-]{32,64})$/)?.[1];
  if (linked) {
    keep(role, course.code, linked);
    history.replaceState(null, "", location.pathname + location.search);
  }
  // Pasting the link into a tab that has this page open already loads nothing by itself.
  addEventListener("hashchange", () => location.hash.length > 32 && location.reload());
  return linked ?? kept(role, course.code);
}

/**
 * Shows one of the page's scenes, and hides the others.
 * @param {"door" | "lobby" | "step" | "ended"} name
 */
export function showScene(name) {
  document.documentElement.dataset.scene = name;
}

/** @param {string} reason */
export function showEnd(reason) {
  $("#ended p").textContent = reason;
  for (const dialog of document.querySelectorAll("dialog")) if (dialog.hasAttribute("open")) dialog.close();
  showScene("ended");
}

/**
 * Calls `onState` with each state of the class, through lost connections and a locked phone, until
 * the server refuses this member. Gives that refusal.
 * @param {Record<string, string>} secret This is the header that names the member.
 * @param {(state: any) => unknown} onState
 */
export async function followClass(secret, onState) {
  Object.assign(credentials, secret);
  for (let failures = 0; ; ) {
    // A browser allows six connections a host, so a hidden tab must not hold one.
    await untilVisible();
    const stream = new AbortController();
    const close = () => stream.abort();
    document.addEventListener("visibilitychange", close, { signal: stream.signal });
    addEventListener("online", close, { signal: stream.signal });
    addEventListener("offline", close, { signal: stream.signal });
    let isLost = true;
    try {
      for await (const { event, data } of events(await request(pathOf("events"), { signal: stream.signal }), close)) {
        [failures, $("#offline").hidden] = [0, true];
        if (event === "picture") sent.picture = JSON.parse(data);
        if (event === "state") onState(JSON.parse(data));
        isLost = event !== "again";
      }
    } catch (error) {
      if (error instanceof Refusal && [403, 404].includes(error.problem.status ?? 0)) return error;
      if (!(error instanceof Refusal || error instanceof Unreachable || stream.signal.aborted)) throw error;
    } finally {
      close();
    }
    if (!isLost || document.hidden) continue;
    $("#offline").hidden = failures === 0;
    // A whole class loses a server at the same moment, and should not return as one.
    await sleep(Math.min(failures++, 3) * 1000 + Math.random() * 400);
  }
}
