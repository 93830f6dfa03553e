// This module holds what a course's pages share: who is asking, staying up to date, and failures.

import { Refusal, Unreachable, apiWithRetry, failureMessage, request } from "../../core/api.js";
import { copy } from "../../core/clipboard.js";
import { $, $$, setText } from "../../core/dom.js";
import { _, page } from "../../core/page.js";
import { paced } from "../../core/timing.js";
import { keepInTab, linkedSecret, tabSecret, unlessBlocked } from "../classroom/secrets.js";

export const course = /** @type {Courses.Page} */ (page);
const REFRESH_MILLISECONDS = 20_000;
const NOTICE_MILLISECONDS = 8000;
let hiding = 0;

/** @param {string} [rest] */
export const pathOf = (rest) => ["courses", course.course, rest].filter(Boolean).join("/");

/** @type {(path: string, query?: Record<string, string>) => string} */
export const addressOf = (path, query = {}) => `${course.root}/${path}?${new URLSearchParams({ ...query, lang: course.lang })}`;

/** @param {string} words */
export function tell(words) {
  const notice = $("#refused");
  setText(notice, words);
  notice.hidden = false;
  clearTimeout(hiding);
  hiding = setTimeout(() => (notice.hidden = true), NOTICE_MILLISECONDS);
}

/**
 * Does something that was asked for, and tells whether it was done. The reason for a refusal goes
 * to the error line `within` a form or a dialog, or else to the top of the page.
 * @param {() => Promise<unknown>} work
 * @param {Element} [within]
 */
export async function act(work, within) {
  if (within) setText($(".error", within), "");
  try {
    await work();
    return true;
  } catch (error) {
    if (within) setText($(".error", within), failureMessage(error));
    else tell(failureMessage(error));
    return false;
  }
}

/**
 * A second tap does nothing while the first is under way.
 * @param {HTMLFormElement} form
 * @param {() => Promise<unknown>} work
 */
export function onSubmit(form, work) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.hasAttribute("aria-busy")) return;
    form.setAttribute("aria-busy", "true");
    await act(work, form.querySelector(".error") ? form : undefined);
    form.removeAttribute("aria-busy");
  });
}

/**
 * Finds this browser's secret for the course, or takes the link's.
 * @param {"student" | "assistant"} role
 * @param {{own?: string, joining?: boolean, replace?: boolean}} [offer]
 * @returns {Promise<Classes.Recalled & {linked?: string}>}
 */
export async function recall(role, offer = {}) {
  const linked = linkedSecret();
  const json = { own: linked ?? tabSecret(role, course.course), ...offer };
  const recalled = await apiWithRetry(pathOf(`cookies/${role}`), { json, signal: new AbortController().signal, onWait: tell });
  if (linked) history.replaceState(null, "", location.pathname + location.search);
  if (recalled.secret) keepInTab(role, course.course, recalled.secret);
  return { ...recalled, linked };
}

/**
 * @param {"student" | "assistant"} role
 * @param {string} own
 */
export async function forget(role, own) {
  await request(pathOf(`cookies/${role}`), { method: "DELETE", json: { own } });
  unlessBlocked(() => sessionStorage.clear());
  // The code that a student typed in any class is kept under the start of their token.
  unlessBlocked(() => Object.keys(localStorage).forEach((name) => own && name.endsWith(`/${own.slice(0, 8)}`) && localStorage.removeItem(name)));
  location.reload();
}

/**
 * Takes everything off the page for good, since whoever is looking may no longer see it.
 * @param {string} reason
 */
export function showClosed(reason) {
  for (const part of [$("#course"), ...$$("dialog")]) part.remove();
  setText($("#closed p"), reason);
  $("#closed").hidden = false;
}

/**
 * Calls `load` now, and again and again while the page is in view, until the server refuses it.
 * Gives a function that calls it once more.
 * @param {() => Promise<unknown>} load
 * @param {(refusal: Refusal) => unknown} onRefused
 */
export function keepFresh(load, onRefused) {
  const refresh = paced(async () => {
    if (!$("#closed").hidden) return;
    try {
      await load();
    } catch (error) {
      if (error instanceof Refusal && [403, 404].includes(error.problem.status ?? 0)) onRefused(error);
      else if ($("#course").hidden || !(error instanceof Unreachable)) tell(failureMessage(error));
    }
  }, 0);
  const ifSeen = () => document.hidden || refresh();
  setInterval(ifSeen, REFRESH_MILLISECONDS);
  document.addEventListener("visibilitychange", ifSeen);
  refresh();
  return refresh;
}

/** @param {string} time */
export const when = (time) =>
  new Date(time).toLocaleString(course.lang, {
    ...(new Date(time).getFullYear() === new Date().getFullYear() ? { weekday: "short" } : { year: "numeric" }),
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });

/** @param {Api.ClassTally | Api.ClassReport} one */
export function datesOf({ mode, status, opens, deadline }) {
  const due = deadline && (status === "closed" ? _("Was due {time}", { time: when(deadline) }) : _("Due {time}", { time: when(deadline) }));
  const parts = [mode === "live" ? _("Live class") : _("Homework"), status === "coming" && opens && _("Opens {time}", { time: when(opens) }), due];
  return parts.filter(Boolean).join(" · ");
}

/** @type {(points: number | null, possible: number) => string} */
export const outOf = (points, possible) => `${points ?? "–"} / ${possible}`;

/**
 * Leaves equal children alone, so that a button stays under the pointer and keeps the focus.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function update(parent, children) {
  children.forEach((now, at) => {
    const before = parent.children[at];
    if (!before) parent.append(now);
    else if (!before.isEqualNode(now)) before.replaceWith(now);
  });
  while (parent.children.length > children.length) parent.lastElementChild?.remove();
}

for (const button of $$("button[data-copies]")) button.addEventListener("click", () => copy($(`input#${button.dataset.copies}`), button));
