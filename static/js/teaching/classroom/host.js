// This module holds what the lecturer has on the projector and on the homework page alike.

import { api, apiFile, request } from "../../core/api.js";
import { copy } from "../../core/clipboard.js";
import { $, $$ } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { save } from "../../core/save.js";
import { act, course, followClass, ownSecret, pathOf, showEnd, takePart } from "./member.js";
import { keepInTab, noteDeleted, noteStarted } from "./secrets.js";
import { openClass } from "./start.js";

/** @param {Record<string, unknown>} json */
export const change = (json) => act(() => request(pathOf(), { method: "PATCH", json }));

/**
 * Has a box switch one of the class's settings. It goes back if the server did not take that.
 * @param {HTMLInputElement} box
 * @param {"locked" | "roam"} name
 */
export function switchWith(box, name) {
  box.addEventListener("change", async () => {
    const isOn = box.checked;
    if (!(await change({ [name]: isOn }))) box.checked = !isOn;
  });
}

/** @param {string | null} key Whoever is signed in as the server's lecturer may have none. */
function offerTools(key) {
  $("input#secret-link").value = key ? `${course.base}/host/${course.code}#${key}` : "";
  $("#secret-copy").addEventListener("click", () => copy($("input#secret-link"), $("#secret-copy")));
  for (const opener of $$(".secret-open")) {
    opener.hidden = !key;
    opener.addEventListener("click", () => $("dialog#secret").showModal());
  }
  switchWith($("input#lock"), "locked");
  $("#grades").addEventListener("click", () => act(async () => save(await apiFile(pathOf("grades.csv")), `shiftlab-class-${course.code}.csv`)));
  $("#again").addEventListener("click", () => act(async () => openClass(await api(pathOf("again"), { method: "POST" }))));
  $("#delete").addEventListener("click", async () => {
    if (!confirm(_("Delete this class with all its students and answers? This cannot be undone."))) return;
    if (!(await act(() => request(pathOf(), { method: "DELETE" })))) return;
    noteDeleted(course.code);
    showEnd(_("This class has been deleted."));
    $("#ended button").hidden = true;
  });
}

/**
 * Follows the class as its lecturer, and runs the tools that every class has.
 * @param {(state: Classes.HostState) => unknown} onState
 */
export const host = (onState) =>
  takePart(async () => {
    const { secret } = await ownSecret("host");
    if (secret) keepInTab("host", course.code, secret);
    offerTools(secret);
    let isNoted = false;
    await followClass(secret ? { "Shiftlab-Host": secret } : {}, (/** @type {Classes.HostState} */ state) => {
      if (!isNoted) noteStarted({ code: course.code, title: course.title, day: Date.now() });
      isNoted = true;
      $("input#lock").checked = state.locked;
      onState(state);
    });
    showEnd(_("This page is the lecturer's. Open it with the class's secret link."));
  });
