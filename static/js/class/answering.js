// This module draws what a student answers with, sends the answer, and says whether it was saved.

import { apiWithRetry, failureMessage } from "../api.js";
import { $$, button, el, setText } from "../dom.js";
import { remember, work } from "../lesson/page.js";
import { markGuess } from "../lesson/picture.js";
import { amount, goalBanner, questionForm, writtenBanner } from "../lesson/question.js";
import { _ } from "../page.js";
import { course, pathOf } from "./member.js";
import { ownModelButton } from "./own-model.js";

/**
 * @typedef {object} Asked
 * @property {number} index
 * @property {number} round
 * @property {Classes.OwnAnswer} [answer]
 * @property {string} closed This says why no answer is taken. It is empty while one is.
 */

/**
 * An answer on its way keeps trying when the step turns, until a later one takes its place.
 * @type {Map<number, {sending: AbortController, note: string, failed?: boolean}>}
 */
const unsaved = new Map();
const receipt = el("span", { role: "status" });
const finish = button(_("Show the result"), () => makeFinal(), { class: "primary" });
const foot = el("p", { class: "receipt" }, receipt, finish);
/** @type {Asked} */
let asked;
/** @type {(answer: Classes.OwnAnswer) => unknown} */
let report;

/** @param {(answer: Classes.OwnAnswer) => unknown} listener */
export const onSaved = (listener) => (report = listener);

/**
 * @param {number} index
 * @param {(options: import("../api.js").Waiting) => Promise<Classes.OwnAnswer>} request
 * @param {boolean} [replaces] Every try at a goal is sent, since an earlier one may be the best.
 */
async function save(index, request, replaces = true) {
  if (replaces) unsaved.get(index)?.sending.abort();
  const mine = { sending: new AbortController(), note: _("Sending…"), failed: false };
  unsaved.set(index, mine);
  /** @param {string} note */
  const onWait = (note) => {
    mine.note = `${_("Not saved yet.")} ${note}`;
    showReceipt(asked);
  };
  showReceipt(asked);
  try {
    const answer = await request({ signal: mine.sending.signal, onWait });
    if (unsaved.get(index) === mine) unsaved.delete(index);
    report(answer);
  } catch (error) {
    if (mine.sending.signal.aborted) return;
    Object.assign(mine, { note: failureMessage(error), failed: true });
    showReceipt(asked);
  }
}

/**
 * @param {Asked} to
 * @param {unknown} value
 */
export function send({ index, round }, value) {
  const path = pathOf(`answers/${index + 1}`);
  const isGoal = course.steps[index].question?.kind === "goal";
  /** @param {import("../api.js").Waiting} waiting */
  async function put(waiting) {
    const answer = await apiWithRetry(path, { ...waiting, method: "PUT", json: { value, round } });
    if (work[index].draft === value) delete work[index].draft;
    remember();
    return answer;
  }
  save(index, put, !isGoal);
}

function makeFinal() {
  const { index, answer } = asked;
  if (!answer) return;
  save(index, async (waiting) => {
    await apiWithRetry(pathOf(`steps/${index + 1}/check`), { ...waiting, method: "POST" });
    return { ...answer, final: true };
  });
}

/** @param {Asked} now */
function savedText({ index, round, answer, closed }) {
  const { question } = course.steps[index];
  if (!answer) return closed || (round > 1 ? _("Asked again. What do you think now?") : "");
  if (question?.kind === "goal") return closed || _("Your best run so far is saved.");
  const saved = question?.kind === "guess" ? _("Saved: {value}.", { value: amount(answer.value, question) }) : _("Saved.");
  return `${saved} ${closed || (question ? _("You can change it until the result is shown.") : "")}`.trim();
}

/**
 * Brings the form in line with what the server holds, and leaves what is being typed alone.
 * @param {Asked} now
 */
export function showReceipt(now) {
  asked = now;
  const [waiting, kind] = [unsaved.get(now.index), course.steps[now.index].question?.kind];
  const isDraft = Boolean(work[now.index].draft) && !now.closed;
  setText(receipt, waiting?.note ?? (isDraft ? _("Not saved yet.") : savedText(now)));
  foot.dataset.tone = waiting?.failed ? "failed" : now.answer && !waiting && !isDraft ? "saved" : "waiting";
  finish.hidden = !(course.mode === "homework" && now.answer && (kind === "guess" || kind === "choice"));
  finish.disabled = Boolean(waiting && !waiting.failed);
  foot.hidden = !receipt.textContent;
  $$("#question .options button").forEach((option, place) => option.setAttribute("aria-pressed", String(place === now.answer?.value)));
}

/** @param {Asked} now */
function writingForm(now) {
  const words = (!now.closed && work[now.index].draft) || now.answer?.value;
  const box = el("textarea", { rows: 2, maxlength: course.limits.written, required: true, "aria-labelledby": "prompt" }, words);
  box.addEventListener("input", () => {
    work[now.index].draft = box.value;
    remember();
    showReceipt(asked);
  });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    send(now, box.value);
  };
  return el("form", { class: "writing", onsubmit }, box, el("button", { class: "primary" }, _("Send")));
}

/** @param {Asked} now */
function form(now) {
  const step = course.steps[now.index];
  if (step.question?.kind === "goal") {
    const banner = goalBanner(step);
    if (step.entries) banner.append(ownModelButton(now.index, report));
    return banner;
  }
  if (step.question) {
    const listeners = { onAnswer: (/** @type {unknown} */ value) => send(now, value), onSlide: markGuess };
    return questionForm(step, step.question, { ...listeners, inClass: true, start: now.answer?.value });
  }
  if (step.written) return writtenBanner(step, writingForm(now));
  if (course.mode === "live") return null;
  const summary = el("summary", { id: "prompt" }, _("Write a note for your lecturer"));
  return el("details", { class: "asking noting", open: Boolean(now.answer || work[now.index].draft) }, summary, writingForm(now));
}

/**
 * Gives the step's form, or null if it has none.
 * @param {Asked} now
 */
export function answerForm(now) {
  if (unsaved.get(now.index)?.failed) unsaved.delete(now.index);
  const drawn = form(now);
  if (!drawn) return null;
  for (const field of now.closed ? $$("input, textarea, button", drawn) : []) field.toggleAttribute("disabled", true);
  drawn.append(foot);
  return drawn;
}
