// This module runs a lesson's page: it turns the steps, and keeps the address in line with them.

import { $, $$ } from "./dom.js";
import { addressOf, lesson, placeLinks, remember, work } from "./lesson/page.js";
import { sections, showStep } from "./lesson/step.js";
import { _ } from "./page.js";

// A presenter's clicker sends either the arrows or the page keys.
/** @type {Record<string, number | undefined>} */
const TURNS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

const modes = document.documentElement.classList;
const marks = $$("#progress a");
const [previous, next] = [$("a#previous"), $("a#next")];
let index = 0;

/** @param {number} place */
function stepAddress(place) {
  if (!lesson.steps[place]) return lesson.root + addressOf("/", "");
  const query = `step=${place + 1}${modes.contains("present") ? "&view.present=1" : ""}`;
  return lesson.exported ? `?${query}` : lesson.root + addressOf(`/lesson/${lesson.id}`, query);
}

function showAddressedStep() {
  const asked = Number(new URLSearchParams(location.search).get("step")) - 1;
  index = lesson.steps[asked] ? asked : 0;
  document.title = `${lesson.steps[index].title} · ${lesson.title} · Shiftlab`;
  marks.forEach((mark, place) => mark.setAttribute("aria-current", place === index ? "step" : "false"));
  [previous.href, next.href] = [stepAddress(index - 1), stepAddress(index + 1)];
  next.textContent = lesson.steps[index + 1] ? _("Next") : _("Finish");
  if (lesson.exported) {
    // A static site has no home page to go back to, and a page for each language.
    [previous.hidden, next.hidden] = [!lesson.steps[index - 1], !lesson.steps[index + 1]];
    for (const link of $$("a[data-translation]")) link.search = `step=${index + 1}`;
  }
  showStep(index);
}

function arrive() {
  showAddressedStep();
  // A screen reader starts on the new step, and the focus is not left on a control that has gone.
  $("h2", sections[index]).focus({ preventScroll: true });
  scrollTo({ top: 0, behavior: "instant" });
}

/** @param {number} place */
function turnTo(place) {
  if (!lesson.steps[place] || place === index) return;
  history.pushState(null, "", stepAddress(place));
  arrive();
}

/**
 * @param {HTMLElement} link
 * @param {() => number} place
 */
function turnOnClick(link, place) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || !lesson.steps[place()]) return;
    event.preventDefault();
    turnTo(place());
  });
}

/** @param {boolean} isOn */
function markPresenting(isOn) {
  modes.toggle("present", isOn);
  $("#present").setAttribute("aria-pressed", String(isOn));
}

/** @param {boolean} isOn */
function present(isOn) {
  markPresenting(isOn);
  history.replaceState(null, "", stepAddress(index));
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || $$("dialog[open]").length) return;
  if (key === "Escape" && modes.contains("present") && !$$(".menu[open]").length) present(false);
  const turn = TURNS[key];
  // A slider keeps its arrows, but a clicker that sends the page keys works wherever the focus is.
  if (!turn || (key.startsWith("Arrow") && target instanceof Element && target.matches("input, select"))) return;
  event.preventDefault();
  event.stopPropagation();
  turnTo(index + turn);
}

marks.forEach((mark, place) => turnOnClick(mark, () => place));
turnOnClick(previous, () => index - 1);
turnOnClick(next, () => index + 1);
document.addEventListener("keydown", onKey, { capture: true });
addEventListener("popstate", () => {
  arrive();
  // Back turns the step, and leaves the presentation mode as it is.
  history.replaceState(null, "", stepAddress(index));
});
$("#present").addEventListener("click", () => present(!modes.contains("present")));
if (!lesson.exported) {
  $("#share-open").addEventListener("click", async () => (await import("./lesson/share.js")).openShare(index));
  $("#prepare-open").addEventListener("click", async () => {
    $("dialog#prepare").showModal();
    (await import("./lesson/prepare.js")).offerToPrepare(lesson.id);
  });
}
$("#restart").addEventListener("click", () => {
  work.forEach((_work, place) => (work[place] = { chosen: {} }));
  remember();
  arrive();
});

placeLinks($("#words"));
// A static site's page is the same for every address.
if (lesson.exported && new URLSearchParams(location.search).get("view.present") === "1") markPresenting(true);
showAddressedStep();
