// This module uploads a lesson from the home page, and reports its mistakes by line.

import { Refusal, api, failureMessage } from "../../core/api.js";
import { $, el } from "../../core/dom.js";
import { _, page } from "../../core/page.js";
import { unlessAborted } from "../../core/timing.js";
import { tryEveryStop } from "./trying.js";

const [input, link, status, list] = [$("input#lesson-file"), $("a.button", $("#uploaded")), $("#upload-status"), $("#upload-mistakes")];
const home = link.search;
let uploading = new AbortController();

/** @param {string[]} mistakes */
function report(mistakes) {
  list.append(...mistakes.map((mistake) => el("li", {}, mistake)));
  list.hidden = !list.children.length;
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
    const { mistakes, words } = await tryEveryStop(lesson.id, { signal, onWait: (sentence) => (status.textContent = sentence) });
    status.textContent = words;
    report(mistakes.map(({ message }) => message));
    if (mistakes.length) status.append(" ", el("a", { href: `${page.root}/write?lesson=${lesson.id}&lang=${page.lang}` }, _("Open the editor")));
  } catch (error) {
    const mistakes = error instanceof Refusal ? Object.values(error.errors) : [];
    report(mistakes.length ? mistakes : [failureMessage(error)]);
    status.textContent = $("#uploaded").hidden ? _("{name} was not stored.", file) : "";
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
