// This module holds the lesson that the server wrote into the page, and what the student did in it.

import { Refusal, failureMessage } from "../../core/api.js";
import { $$, el } from "../../core/dom.js";
import { _, page } from "../../core/page.js";
import { load, store } from "../../core/storage.js";
import { LESSON } from "./progress.js";

export const lesson = /** @type {Lessons.Page} */ (page);

/**
 * @typedef {object} Work
 * @property {Api.Settings} chosen These are the values of the controls that have been moved.
 * @property {{value: number | null}} [answer] The value is null if the student asked to be told.
 * @property {{correct: boolean, answer: number | null, numbers: Record<string, string>, credit?: number}} [result] This is for the ending.
 * @property {string} [entry] This is the id of the latest hand-in for the step's exercise.
 * @property {number} [round] In a class, this is the round in which the controls were moved.
 * @property {number} [opening] In a class, this numbers the lecturer's settings that were last taken over.
 * @property {boolean} [isLent] In a class, this tells that `chosen` is the lecturer's and not the student's.
 * @property {string | number} [draft] In a class, these are words or a guess that the student has not sent.
 * @property {Classes.Sent[]} [unsent] In a class, these answers are on their way to the server.
 * @property {string} [refusal] In a class, this says why an answer was not saved.
 */

const KEY = LESSON + lesson.id;
// The server has a class's answers, so its page keeps only what belongs to the tab.
const WHERE = lesson.mode ? "sessionStorage" : "localStorage";

/** @returns {import("./progress.js").Progress | null} */
function remembered() {
  const kept = lesson.is_draft ? null : load(KEY, WHERE);
  return kept?.edition === lesson.edition ? kept : null;
}

export const progress = remembered() ?? {
  edition: lesson.edition,
  title: lesson.title,
  place: 0,
  isFinished: false,
  asked: lesson.steps.filter(({ question }) => question).length,
  work: lesson.steps.map(() => /** @type {Work} */ ({ chosen: {} })),
};
export const { work } = progress;

export function remember() {
  const isBegun = progress.place || progress.isFinished || work.some((done) => JSON.stringify(done) !== '{"chosen":{}}');
  if (!lesson.is_draft) store(KEY, isBegun || lesson.mode ? progress : null, WHERE);
}

// What another tab does in this lesson must not be overwritten by what this one remembers.
addEventListener("storage", ({ key }) => {
  const theirs = key === KEY && !lesson.mode && remembered();
  if (!theirs) return;
  progress.isFinished = theirs.isFinished;
  theirs.work.forEach((done, place) => {
    if (place !== progress.place) work[place] = done;
  });
});

/**
 * Gives the message of a failure. What the server lacks is for its operator to read and mend.
 * @param {unknown} error
 */
export function studentMessage(error) {
  const isServers = error instanceof Refusal && (error.problem.status ?? 0) >= 500;
  return isServers && !lesson.is_lecturer ? _("The server cannot do this at the moment. Tell your lecturer, and go on to the next step.") : failureMessage(error);
}

/** @param {Lessons.Step} step */
export const isAsked = ({ question }) => Boolean(question) && question?.kind !== "goal";

/**
 * Gives an address on this server, in the language that the page's own address asks for.
 * @param {string} path
 * @param {string} query
 */
export function addressOf(path, query) {
  const lang = new URLSearchParams(location.search).has("lang") && `lang=${lesson.lang}`;
  return `${path}?${[query, lang].filter(Boolean).join("&")}`.replace(/\?$/, "");
}

/**
 * A lesson writes a link within Shiftlab from the root, but the server may stand under a prefix.
 * A static site has nothing at such an address, and a student without the access key cannot open it,
 * so they get only the words. In a class, a link opens in a new tab, so that nobody leaves by it.
 * @param {ParentNode} within
 */
export function placeLinks(within) {
  for (const image of $$("img[data-image]", within)) image.src = `${lesson.images}/${image.dataset.image}`;
  for (const link of $$("a[href]", within)) {
    const written = link.getAttribute("href") ?? "";
    if ((lesson.mode || lesson.is_draft) && !written.startsWith("#")) link.target = "_blank";
    if (!/^\/(?!\/)/.test(written)) continue;
    // A paragraph that is only such a link is an invitation, which would lead nowhere.
    const block = link.closest("p, li");
    if (lesson.exported && block?.textContent?.trim().replace(/[.!。！]$/, "") === link.textContent?.replace(/[.!。！]$/, "")) block?.remove();
    else if (lesson.exported || lesson.confined) link.replaceWith(...link.childNodes);
    else link.href = lesson.root + addressOf(link.pathname, link.search.slice(1)) + link.hash;
  }
}

/**
 * Builds an element from a lesson's Markdown, which the server has turned into HTML that holds no
 * script and loads nothing.
 * @param {"span" | "div"} tag
 * @param {string} html
 */
export function rendered(tag, html) {
  const node = Object.assign(el(tag), { innerHTML: html });
  placeLinks(node);
  return node;
}

/**
 * Writes the run's numbers into the places that a text has left for them.
 * @param {Element} within
 * @param {Record<string, string>} numbers
 */
export function fillNumbers(within, numbers) {
  for (const place of $$("span[data-number]", within)) {
    const name = place.dataset.number ?? "";
    if (Object.hasOwn(numbers, name)) place.textContent = numbers[name];
  }
}
