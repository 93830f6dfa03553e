// This module runs a lesson's page: it turns the steps, and keeps the address in line with them.

import { $, $$ } from "../core/dom.js";
import { drawEnding, ending } from "../teaching/lesson/ending.js";
import { forgetCode, hasCode } from "../teaching/lesson/exercise.js";
import { addressOf, lesson, placeLinks, progress, remember, work } from "../teaching/lesson/page.js";
import { codeKey } from "../teaching/lesson/solving.js";
import { focusStep, leaveSteps } from "../teaching/lesson/stage.js";
import { showStep } from "../teaching/lesson/step.js";
import { isForThePage, listenForTurns, markStep, next, previous } from "../teaching/lesson/turning.js";
import { _ } from "../core/page.js";

const modes = document.documentElement.classList;
let index = 0;

/** The ending stands at this place, after the last step. */
const END = lesson.steps.length;
// A shared link is no lesson to be finished.
const LAST = lesson.is_link ? END - 1 : END;

/** @param {number} place */
function stepAddress(place) {
  if (place < 0) return lesson.root + addressOf("/", "");
  const query = `step=${place === END ? "end" : place + 1}${modes.contains("present") ? "&view.present=1" : ""}`;
  return lesson.exported ? `?${query}` : lesson.root + addressOf(`/lesson/${lesson.id}`, query);
}

function showAddressedStep() {
  const named = new URLSearchParams(location.search).get("step");
  const asked = named === "end" ? LAST : Number(named) - 1;
  index = progress.place = lesson.steps[asked] || named === "end" ? asked : 0;
  progress.isFinished ||= index === END;
  remember();
  markStep(index);
  [$(".lesson").hidden, ending.hidden] = [index === END, index !== END];
  // A static site has a page for each language.
  for (const link of $$("a[data-translation]")) link.search = stepAddress(index);
  if (index === END) return leaveSteps().then(() => drawEnding(stepAddress));
  [previous.href, next.href] = [stepAddress(index - 1), stepAddress(index + 1)];
  next.textContent = lesson.steps[index + 1] ? _("Next") : _("Finish");
  // Neither a static site nor the editor's frame has a home page to go back to.
  [previous.hidden, next.hidden] = [!index && Boolean(lesson.exported || lesson.is_draft), index === LAST];
  return showStep(index);
}

function arrive() {
  showAddressedStep();
  if (index < END) return focusStep(index);
  $("h2", ending).focus({ preventScroll: true });
  scrollTo({ top: 0, behavior: "instant" });
}

/** @param {number} place */
function turnTo(place) {
  if (place < 0 || place > LAST || place === index) return;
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

listenForTurns(turnTo, turnTo, LAST);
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
for (const restart of $$("#restart, #again")) {
  restart.addEventListener("click", () => {
    if (hasCode(codeKey) && !confirm(_("This also deletes the code that you wrote in this lesson."))) return;
    work.forEach((_work, place) => (work[place] = { chosen: {} }));
    forgetCode(codeKey);
    progress.isFinished = false;
    if (index === END) turnTo(0);
    else arrive();
  });
}
$("a[data-place]", ending).href = stepAddress(END - 1);

placeLinks($("#words"));
// A static site's page is the same for every address.
if (lesson.exported && new URLSearchParams(location.search).get("view.present") === "1") markPresenting(true);
// A link that names no step carries on where the student stopped, but a presentation begins at the start.
const isResumed = progress.place && !new URLSearchParams(location.search).has("step") && !modes.contains("present");
if (isResumed) history.replaceState(null, "", stepAddress(progress.place));
showAddressedStep();
