// This module runs a lesson's page: it turns the steps, and keeps the address in line with them.

import { $, $$ } from "../core/dom.js";
import { addressOf, lesson, placeLinks, remember, work } from "../teaching/lesson/page.js";
import { focusStep } from "../teaching/lesson/stage.js";
import { showStep } from "../teaching/lesson/step.js";
import { isForThePage, listenForTurns, markStep, next, previous } from "../teaching/lesson/turning.js";
import { _ } from "../core/page.js";

const modes = document.documentElement.classList;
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
  markStep(index);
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
  focusStep(index);
}

/** @param {number} place */
function turnTo(place) {
  if (!lesson.steps[place] || place === index) return;
  history.pushState(null, "", stepAddress(place));
  arrive();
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
function leaveOnEscape(event) {
  if (event.key === "Escape" && isForThePage(event) && modes.contains("present") && !$$(".menu[open]").length) present(false);
}

listenForTurns(turnTo);
document.addEventListener("keydown", leaveOnEscape, { capture: true });
addEventListener("popstate", () => {
  arrive();
  // Back turns the step, and leaves the presentation mode as it is.
  history.replaceState(null, "", stepAddress(index));
});
$("#present").addEventListener("click", () => present(!modes.contains("present")));
if (!lesson.exported) {
  $("#share-open").addEventListener("click", async () => (await import("../teaching/lesson/share.js")).openShare(index));
  for (const opener of $$(".class-open")) {
    opener.addEventListener("click", async () => {
      $("dialog#start").showModal();
      (await import("../teaching/classroom/start.js")).offerToStart(lesson.id);
    });
  }
  $("#prepare-open").addEventListener("click", async () => {
    $("dialog#prepare").showModal();
    (await import("../teaching/lesson/prepare.js")).offerToPrepare(lesson.id);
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
