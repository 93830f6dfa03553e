// This module holds what a step is shown in, for a lesson's own page and for a class's pages.

import { loadPlotly } from "../../components/charts/plot.js";
import { $, $$ } from "../../core/dom.js";
import { say, setState, showFailure } from "../../lab/status.js";
import { unlessAborted } from "../../core/timing.js";
import { hideExercise } from "./exercise.js";
import { lesson, studentMessage } from "./page.js";
import { clearPicture } from "./picture.js";
import { hideSubject } from "./subject.js";

/** @import { Waiting } from "../../core/api.js" */

export const [question, verdict, panel] = [$("#question"), $("#verdict"), $("#controls")];
export const sections = $$("#words > section");
let drawing = new AbortController();

/**
 * Shows a step's words, and empties the rest.
 * @param {number} index
 */
export function openStep(index) {
  sections.forEach((section, place) => (section.hidden = place !== index));
  $(".lesson").classList.toggle("words-alone", !lesson.steps[index].experiment);
  $(".lesson").classList.toggle("with-exercise", Boolean(lesson.steps[index].exercise) && !lesson.exported);
  hideExercise();
  clearPicture(lesson.steps[index].shows);
  for (const part of [question, verdict]) part.replaceChildren();
  hideSubject();
  $("#words").scrollTop = 0;
}

/**
 * A screen reader starts on the new step, and the focus is not left on a control that has gone.
 * @param {number} index
 */
export function focusStep(index) {
  $("h2", sections[index]).focus({ preventScroll: true });
  scrollTo({ top: 0, behavior: "instant" });
}

/** Drawing a chart asks for Plotly again, and reports a failure then. */
export const fetchPlotly = () => loadPlotly().catch(() => {});

/**
 * Abandons whatever was being drawn, and calls `draw`. Tells whether it came to its end.
 * @param {(waiting: Waiting) => Promise<unknown>} draw
 * @param {() => unknown} retry
 */
export async function attempt(draw, retry) {
  drawing.abort();
  const { signal } = (drawing = new AbortController());
  setState("working");
  try {
    await draw({ signal, onWait: say });
    signal.throwIfAborted();
    setState("done");
    if (lesson.steps.some(({ shows }) => shows === "chart")) fetchPlotly();
    return true;
  } catch (error) {
    if (signal.aborted) {
      unlessAborted(/** @type {Error} */ (error));
    } else {
      setState("failed");
      showFailure(studentMessage(error), retry);
    }
    return false;
  }
}

/**
 * @param {HTMLElement} card
 * @param {boolean} bringIntoView
 */
export function showVerdict(card, bringIntoView) {
  verdict.replaceChildren(card);
  if (bringIntoView) requestAnimationFrame(() => card.scrollIntoView({ block: "nearest" }));
}

/** Abandons whatever was being drawn. */
export const leaveSteps = () => attempt(async () => hideExercise(), () => {});
