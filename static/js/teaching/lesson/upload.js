// This module uploads a lesson from the home page, and reports its mistakes by line.

import { Refusal, api, failureMessage } from "../../core/api.js";
import { $, el } from "../../core/dom.js";
import { _, page } from "../../core/page.js";
import { unlessAborted } from "../../core/timing.js";
import { fetchPicture, runStep } from "./steps.js";

const [input, link, status, list] = [$("input#lesson-file"), $("a.button", $("#uploaded")), $("#upload-status"), $("#upload-mistakes")];
const home = link.search;
let uploading = new AbortController();

/** @param {string[]} mistakes */
function report(mistakes) {
  list.append(...mistakes.map((mistake) => el("li", {}, mistake)));
  list.hidden = !list.children.length;
}

/**
 * Only a run shows whether a chart, a series or a model exists, so each step is tried once.
 * @param {Lessons.Lesson} lesson
 * @param {AbortSignal} signal
 */
async function tryEachStep({ id, steps }, signal) {
  const waiting = { signal, onWait: () => {} };
  for (const [index, step] of steps.entries()) {
    status.textContent = _("Trying step {number} of {count}…", { number: index + 1, count: steps.length });
    try {
      const run = await runStep(step, {}, { ...waiting, onRun: () => {} });
      report((await fetchPicture(id, index, { run, answered: true }, waiting)).mistakes);
    } catch (error) {
      report([`${step.title}: ${failureMessage(error)}`]);
    }
  }
  status.textContent = list.hidden ? _("Every step works.") : _("The lesson is stored, but mend these and upload it again:");
}

/**
 * @param {File} file
 * @param {AbortSignal} signal
 */
async function upload(file, signal) {
  list.replaceChildren();
  list.hidden = $("#uploaded").hidden = true;
  status.textContent = _("Reading {name}…", file);
  try {
    /** @type {Lessons.Lesson} */
    const lesson = await api("lessons", { method: "POST", body: file, signal });
    link.href = `${page.root}/lesson/${lesson.id}${home}`;
    link.textContent = _("Open “{title}”", lesson);
    $("#uploaded").hidden = false;
    await tryEachStep(lesson, signal);
  } catch (error) {
    const mistakes = error instanceof Refusal ? Object.values(error.errors) : [];
    report(mistakes.length ? mistakes : [failureMessage(error)]);
    status.textContent = _("{name} was not stored.", file);
  }
}

input.addEventListener("change", () => {
  const [file] = input.files ?? [];
  if (!file) return;
  uploading.abort();
  uploading = new AbortController();
  // Choosing the same file again, once it has been mended, must count as a change.
  upload(file, uploading.signal).catch(unlessAborted);
  input.value = "";
});
