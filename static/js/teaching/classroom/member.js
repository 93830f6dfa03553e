// This module speaks to a class as one of its members, and follows where the class stands.

import { Refusal, Unreachable, credentials, request } from "../../core/api.js";
import { $, setText } from "../../core/dom.js";
import { _, page } from "../../core/page.js";
import { events } from "../../core/runs.js";
import { sleep, untilVisible } from "../../core/timing.js";
import { studentMessage } from "../lesson/page.js";
import { linkedSecret, recall } from "./secrets.js";

export const course = /** @type {Classes.Page} */ (page);
const NOTICE_MILLISECONDS = 8000;
let hiding = 0;

/** @type {{picture?: Classes.StepPicture}} The server sends a step's own picture as the lecturer turns to it. */
export const sent = {};

/** @param {string} [rest] */
export const pathOf = (rest) => ["classes", course.code, rest].filter(Boolean).join("/");

/**
 * Finds the member's secret: that of the link, where others could read it, or else the browser's.
 * @param {import("./secrets.js").Role} role
 */
export async function ownSecret(role) {
  const linked = linkedSecret();
  const recalled = await recall(role, course.code, { own: linked }, () => ($("#offline").hidden = false));
  $("#offline").hidden = true;
  if (linked) history.replaceState(null, "", location.pathname + location.search);
  return { ...recalled, linked };
}

/**
 * Shows one of the page's scenes, and hides the others. A page that has ended stays so.
 * @param {"door" | "lobby" | "step" | "ending" | "ended"} name
 */
export function showScene(name) {
  const { dataset } = document.documentElement;
  if (dataset.scene !== "ended") dataset.scene = name;
}

/** @param {string} reason */
export function showEnd(reason) {
  if (document.documentElement.dataset.scene === "ended") return;
  $("#ended p").textContent = reason;
  $("#ended button").onclick = () => location.reload();
  $("#offline").hidden = true;
  for (const dialog of document.querySelectorAll("dialog")) if (dialog.hasAttribute("open")) dialog.close();
  showScene("ended");
}

/**
 * Runs a member's page, and ends it with the reason if the server refuses the class itself.
 * @param {() => Promise<unknown>} attend
 */
export async function takePart(attend) {
  try {
    await attend();
  } catch (error) {
    const isGone = error instanceof Refusal && error.problem.status === 404;
    showEnd(isGone ? _("The server does not have this class. It may have been deleted.") : studentMessage(error));
  }
}

/**
 * Does something that was asked for, and shows the reason if it is refused. Tells whether it was done.
 * @param {() => Promise<unknown>} work
 */
export async function act(work) {
  const notice = $("#refused");
  try {
    await work();
    return true;
  } catch (error) {
    setText(notice, studentMessage(error));
    notice.hidden = false;
    clearTimeout(hiding);
    hiding = setTimeout(() => (notice.hidden = true), NOTICE_MILLISECONDS);
    return false;
  }
}

/**
 * @param {string} deadline
 * @param {boolean} isLate
 */
export function dueText(deadline, isLate) {
  const time = new Date(deadline).toLocaleString(course.lang, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  return isLate ? _("Was due {time}", { time }) : _("Due {time}", { time });
}

/**
 * Calls `onState` with each state of the class, through lost connections and a locked phone, until
 * the server refuses this member. If it does not have the class, that refusal is thrown.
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
      if (error instanceof Refusal && error.problem.status === 403) return;
      if (error instanceof Refusal && error.problem.status === 404) throw error;
      if (!(error instanceof Refusal || error instanceof Unreachable || stream.signal.aborted)) throw error;
    } finally {
      close();
    }
    if (!isLost || document.hidden) continue;
    $("#offline").hidden = failures === 0;
    // A whole class loses a server at the same moment, and should not return as one.
    const online = new Promise((resolve) => addEventListener("online", resolve, { once: true }));
    await Promise.race([online, sleep(Math.min(failures++, 3) * 1000 + Math.random() * 400)]);
  }
}
