// This module holds what the lecturer has on the projector and on the homework page alike.

import { api, apiFile, failureMessage, request } from "../api.js";
import { copy } from "../clipboard.js";
import { $, $$, setText } from "../dom.js";
import { _ } from "../page.js";
import { save } from "../save.js";
import { course, followClass, ownSecret, pathOf, showEnd } from "./member.js";
import { forget, noteStarted } from "./secrets.js";
import { openClass } from "./start.js";

const NOTICE_MILLISECONDS = 8000;
let hiding = 0;

/**
 * Does something as the lecturer, and shows the reason if it is refused.
 * @param {() => Promise<unknown>} work
 */
export async function act(work) {
  const notice = $("#refused");
  try {
    await work();
  } catch (error) {
    setText(notice, failureMessage(error));
    notice.hidden = false;
    clearTimeout(hiding);
    hiding = setTimeout(() => (notice.hidden = true), NOTICE_MILLISECONDS);
  }
}

/** @param {Record<string, unknown>} json */
export const change = (json) => act(() => request(pathOf(), { method: "PATCH", json }));

/**
 * Follows the class with the lecturer's key, and runs the tools that every class has.
 * @param {(state: Classes.HostState) => unknown} onState
 */
export async function host(onState) {
  const key = ownSecret("host");
  const needsLink = _("This page is the lecturer's. Open it with the class's secret link.");
  if (!key) return showEnd(needsLink);
  const lock = $("input#lock");
  $("input#secret-link").value = `${course.base}/host/${course.code}#${key}`;
  $("#secret-copy").addEventListener("click", () => copy($("input#secret-link"), $("#secret-copy")));
  for (const opener of $$(".secret-open")) opener.addEventListener("click", () => $("dialog#secret").showModal());
  lock.addEventListener("change", () => change({ locked: lock.checked }));
  $("#grades").addEventListener("click", () => act(async () => save(await apiFile(pathOf("grades.csv")), `shiftlab-class-${course.code}.csv`)));
  $("#again").addEventListener("click", () => act(async () => openClass(await api(pathOf("again"), { method: "POST" }))));
  $("#delete").addEventListener("click", () => {
    if (confirm(_("Delete this class with all its students and answers? This cannot be undone."))) act(() => request(pathOf(), { method: "DELETE" }));
  });

  let isNoted = false;
  const refusal = await followClass({ "Shiftlab-Host": key }, (/** @type {Classes.HostState} */ state) => {
    if (!isNoted) noteStarted({ code: course.code, title: course.title, day: Date.now() });
    isNoted = true;
    lock.checked = state.locked;
    onState(state);
  });
  forget("host", course.code, key);
  showEnd(refusal.problem.status === 404 ? _("This class has been deleted.") : needsLink);
}
