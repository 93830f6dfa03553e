// This module finds out which student a page is for, and lets a new one join.

import { apiWithRetry } from "../../core/api.js";
import { $, $$, setText } from "../../core/dom.js";
import { forgetCode } from "../lesson/exercise.js";
import { addressOf, remember, studentMessage, work } from "../lesson/page.js";
import { _ } from "../../core/page.js";
import { course, dueText, ownSecret, pathOf, showScene } from "./member.js";
import { confirmInstead, confirmLeaving, confirmNumber, forgetStudent, keepInTab, recall, rememberInstead, tabSecret } from "./secrets.js";

const door = $("form#door");
const problem = $(".error", door);

/** @type {(token: string, index: number) => string} Several students may share a browser. */
export const codeKey = (token, index) => `class/${course.code}/${index + 1}/${token.slice(0, 8)}`;

/** What one student did in this tab must not be shown to the next, or sent for them. */
function clearWork() {
  work.forEach((_done, index) => (work[index] = { chosen: {} }));
  remember();
}

/** @param {string} token */
function become(token) {
  if (token !== tabSecret("student", course.code)) clearWork();
  keepInTab("student", course.code, token);
  return token;
}

async function join() {
  /** @param {string} note */
  const onWait = (note) => setText(problem, note);
  // Another tab may have joined since this one opened, as when the QR code was scanned twice.
  const { secret } = await recall("student", course.code, { joining: true }, onWait);
  const json = { name: $$("input", door)[0]?.value, token: become(secret ?? "") };
  await apiWithRetry(pathOf("students"), { json, signal: new AbortController().signal, onWait });
  return json.token;
}

/**
 * Gives the student's token, once they have one.
 * @returns {Promise<string>}
 */
export async function enter() {
  const { secret, other, linked, deadline, late } = await ownSecret("student");
  if (secret && other && secret === linked && confirmInstead(other)) await rememberInstead(course.code, secret);
  if (secret) return become(secret);

  setText($("#door-due"), deadline ? [dueText(deadline, late), late && _("You can read the lesson, but no longer answer.")].filter(Boolean).join("\n") : "");
  if (linked) setText(problem, _("This link no longer opens the class. Join it, or ask your lecturer to let you back in."));
  showScene("door");
  return new Promise((resolve) =>
    door.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (course.course && !confirmNumber($("input", door).value.trim())) return;
      $("button", door).disabled = true;
      try {
        resolve(await join());
      } catch (error) {
        setText(problem, studentMessage(error));
        $("button", door).disabled = false;
      }
    }),
  );
}

/**
 * Lets the next person at a shared computer join as themselves.
 * @param {string} token
 */
export async function leave(token) {
  if (!confirmLeaving()) return;
  await forgetStudent(course.code, token);
  forgetCode((index) => codeKey(token, index));
  clearWork();
  location.replace(addressOf(location.pathname, ""));
}
