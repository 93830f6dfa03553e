// This module draws what a student answers with, and keeps it in line with the server's record.

import { $$, button, el, setText } from "../../core/dom.js";
import { ladder } from "../lesson/exercise.js";
import { isAsked, remember, work } from "../lesson/page.js";
import { markGuess } from "../lesson/picture.js";
import { goalBanner, questionForm, writtenBanner } from "../lesson/question.js";
import { question } from "../lesson/stage.js";
import { _ } from "../../core/page.js";
import { course } from "./member.js";
import { ownModelButton } from "./own-model.js";
import { isUnclaimed, receiptOf } from "./receipt.js";
import { record, send } from "./record.js";
import { onScreen } from "./step.js";

/** @type {Classes.Asked} */
let asked;
let drawnKey = "";
/** The form is being set by the page, which makes no draft. */
let isFollowing = false;

/** @type {(value: unknown, final?: boolean) => void} */
const answerWith = (value, final) => send(asked.index, { value, round: asked.round, final });

/** Gives the answer that stands once all that is on its way has arrived. */
const given = () => work[asked.index].unsent?.filter(({ round }) => round === asked.round).at(-1)?.value ?? asked.answer?.value;

/** Gives the answer that the form shows. */
const inForm = () => (asked.closed ? asked.answer?.value : (work[asked.index].draft ?? given()));

const receipt = el("span", { role: "status" });
// What is marked for good is the answer on screen, whatever was sent before or from elsewhere.
const finish = button(_("Show the result"), () => answerWith(inForm() === "" ? given() : inForm(), true), { class: "primary" });
const claim = button(_("Send"), () => answerWith(onScreen.settings), { class: "primary" });
const foot = el("p", { class: "receipt" }, receipt, finish, claim);

/** @param {{target: HTMLInputElement | HTMLTextAreaElement}} event */
function noteDraft({ target }) {
  if (isFollowing) return;
  const value = target instanceof HTMLInputElement && target.value ? target.valueAsNumber : target.value;
  work[asked.index].draft = value === (given() ?? "") ? undefined : value;
  remember();
  record.onChange();
}

function writingForm() {
  const box = el("textarea", { rows: 2, maxlength: course.limits.written, required: true, "aria-labelledby": "prompt" });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    answerWith(box.value);
  };
  return el("form", { class: "writing", onsubmit }, box, el("button", { class: "primary" }, _("Send")));
}

/** Gives the step's form, or null if it has none. */
function form() {
  const step = course.steps[asked.index];
  if (step.exercise) return ladder(step, (asked.answer ?? asked.earlier)?.credit ?? 0);
  if (step.question?.kind === "goal") {
    const banner = goalBanner(step);
    if (step.entries) banner.append(ownModelButton(asked.index));
    return banner;
  }
  if (step.question && !asked.covered) return el("div", { class: "answered" });
  if (step.question) return questionForm(step, step.question, { onAnswer: (value) => answerWith(value), onSlide: markGuess, inClass: true });
  if (step.written) return writtenBanner(step, writingForm());
  if (course.mode === "live") return null;
  return el("details", { class: "asking noting" }, el("summary", { id: "prompt" }, _("Write a note for your lecturer")), writingForm());
}

function drawForm() {
  const drawn = form();
  question.replaceChildren(drawn ?? "");
  if (!drawn) return;
  for (const field of asked.closed ? $$("input, textarea, button", drawn) : []) field.toggleAttribute("disabled", true);
  drawn.addEventListener("input", /** @type {any} */ (noteDraft));
  drawn.append(foot);
}

/** Puts the answer into the form, also one that came from another device. */
function fillForm() {
  const value = inForm();
  $$(".options button", question).forEach((option, place) => option.setAttribute("aria-pressed", String(place === value)));
  const [field] = [...$$("input", question), ...$$("textarea", question)];
  if (!field || value === undefined || field.value === String(value)) return;
  // “1.0” on the way to “1.05” must not become “1”.
  if (field instanceof HTMLInputElement && field.valueAsNumber === value) return;
  field.value = String(value);
  field.closest("details")?.toggleAttribute("open", true);
  isFollowing = true;
  field.dispatchEvent(new Event("input"));
  isFollowing = false;
}

/** @param {Classes.Asked} now */
export function showAnswering(now) {
  asked = now;
  const { index, round, covered, closed } = now;
  const key = [index, round, covered, closed, course.steps[index].exercise && now.answer?.credit].join();
  if (key !== drawnKey) drawForm();
  drawnKey = key;
  fillForm();
  const { words, tone } = receiptOf(now);
  setText(receipt, words);
  [foot.hidden, foot.dataset.tone] = [!words, tone];
  finish.hidden = !(course.mode === "homework" && isAsked(course.steps[index]) && covered && (closed ? now.answer : given() !== undefined));
  finish.disabled = Boolean(work[index].unsent?.some(({ final }) => final));
  claim.hidden = Boolean(closed) || !isUnclaimed(now);
}
