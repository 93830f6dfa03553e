// This module runs the lesson editor. Typing only asks the server to read: it never trains.

import { api, apiFile, apiWithRetry, failureMessage } from "../core/api.js";
import { $, setText } from "../core/dom.js";
import { _, page } from "../core/page.js";
import { save } from "../core/save.js";
import { load, store } from "../core/storage.js";
import { paced } from "../core/timing.js";
import { phone, preview } from "../teaching/editor/preview.js";
import { cursorLine, drawLines, showMistakes, source } from "../teaching/editor/sheet.js";
import { tryEveryStop } from "../teaching/lesson/trying.js";

const opened = /** @type {Api.Page & {source: string, lesson: string}} */ (page);
const KEY = `shiftlab editor ${page.lang} ${opened.lesson || new URLSearchParams(location.search).get("link") || ""}`;
const [standing, saved, picker] = [$("#standing"), $("a#saved"), $("input#image-file")];
const actions = [$("button#check"), $("button#save")];
/** @param {string} sentence */
const say = (sentence) => setText(standing, sentence);
const waiting = { signal: new AbortController().signal, onWait: say };

/**
 * The text outlasts the tab. Its images are on the server, with the last draft and the last saved lesson.
 * @type {{source: string, draft: string, lesson: string}}
 */
const kept = load(KEY) ?? { source: opened.source, draft: "", lesson: opened.lesson };
/** @type {Lessons.Draft | null} */
let draft = null;
/** @type {Record<string, string>} These images, in base64, have not been sent yet. */
let added = {};
let isTrying = false;

function follow() {
  const before = source.value.split("\n", cursorLine());
  if (draft) preview(draft, cursorLine(), before.some((line) => /^## .*`ending`\s*$/.test(line)));
}

/** @param {Lessons.Draft} found */
function summary({ mistakes, steps }) {
  const count = steps.reduce((sum, { untried }) => sum + untried, 0);
  if (mistakes.length) return _("Mistakes: {count}", { count: mistakes.length });
  return count ? _("No mistake so far. Runs not tried yet: {count}.", { count }) : _("Every step works.");
}

const check = paced(async () => {
  const json = { source: source.value, earlier: [kept.draft, kept.lesson].filter(Boolean), images: added };
  try {
    /** @type {Lessons.Draft} */
    const found = (draft = await apiWithRetry("lesson-drafts", { json, ...waiting }));
    if (found.id && added === json.images) added = {};
    kept.draft = found.id ?? kept.draft;
    if (kept.source !== opened.source) store(KEY, kept);
    showMistakes(found.mistakes);
    if (!isTrying) say(summary(found));
    follow();
  } catch (error) {
    [draft, added] = [null, {}];
    say(failureMessage(error));
  }
}, 700);

function onEdit() {
  kept.source = source.value;
  store(KEY, kept.source === opened.source ? null : kept);
  saved.hidden = true;
  drawLines();
  check();
}

/**
 * Does `work` with the id of the text as it stands, unless that cannot be read.
 * @param {(id: string) => Promise<unknown>} work
 */
async function withDraft(work) {
  for (const action of actions) action.disabled = true;
  try {
    await check({ urgent: true });
    if (draft?.id && draft.is_readable) await work(draft.id);
    else if (draft) say(_("Mend these mistakes first."));
  } catch (error) {
    say(failureMessage(error));
  } finally {
    for (const action of actions) action.disabled = false;
  }
}

/** @param {string} id */
async function tryAll(id) {
  isTrying = true;
  const { mistakes, words } = await tryEveryStop(id, waiting).finally(() => (isTrying = false));
  await check({ urgent: true });
  // Only the preparation knows of runs that failed. Its lines hold while the text is the same.
  if (draft?.id !== id) return;
  showMistakes(mistakes);
  say(words);
}

/** @param {string} id */
async function saveDraft(id) {
  /** @type {Lessons.Lesson} */
  const lesson = await api("lessons", { method: "POST", body: await apiFile(`lessons/${id}/source`) });
  kept.lesson = lesson.id;
  saved.href = `${page.root}/lesson/${lesson.id}?lang=${page.lang}`;
  saved.textContent = _("Open “{title}”", lesson);
  saved.hidden = false;
  await tryAll(id);
}

/** A text with mistakes can be taken away too, and so can one that the server has not got. */
async function download() {
  const text = new Blob([source.value], { type: "text/markdown" });
  const isSent = draft && (await check({ urgent: true }), draft?.id);
  const file = isSent ? await apiFile(`lessons/${isSent}/source`).catch(() => text) : text;
  save(file, file.type === "application/zip" ? "lesson.zip" : "lesson.md");
}

/** @param {File} file */
function addImage(file) {
  const reader = new FileReader();
  reader.addEventListener("load", () => {
    const name = file.name.replace(/[^\p{L}\p{N}._-]+/gu, "-");
    added = { ...added, [name]: String(reader.result).split(",")[1] ?? "" };
    const end = `${source.value}\n`.indexOf("\n", source.selectionEnd);
    source.setRangeText(`\n\n![${_("Say what the image shows")}](${name})\n`, end, end, "end");
    onEdit();
  });
  reader.readAsDataURL(file);
}

source.value = kept.source;
source.setSelectionRange(0, 0);
source.addEventListener("input", onEdit);
for (const type of ["keyup", "click", "focus"]) source.addEventListener(type, () => setTimeout(follow));
phone.addEventListener("trained", () => check());
$("#check").addEventListener("click", () => withDraft(tryAll));
$("#save").addEventListener("click", () => withDraft(saveDraft));
$("#download").addEventListener("click", download);
$("#image-add").addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  if (picker.files?.length) addImage(picker.files[0]);
  picker.value = "";
});
$("#discard").addEventListener("click", () => {
  if (!confirm(_("Discard every change that you made here?"))) return;
  store(KEY, null);
  location.reload();
});
drawLines();
check({ urgent: true });
