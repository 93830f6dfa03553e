// This module runs what turns a step: the progress marks, Back and Next, and the keys.

import { $, $$ } from "../../core/dom.js";
import { lesson } from "./page.js";

// A presenter's clicker sends either the arrows or the page keys.
/** @type {Record<string, number | undefined>} */
const TURNS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

export const marks = $$("#progress a");
export const [previous, next] = [$("a#previous"), $("a#next")];
let index = 0;

/** @param {number} place */
export function markStep(place) {
  index = place;
  document.title = [lesson.steps[index]?.title, lesson.title, "Shiftlab"].filter(Boolean).join(" · ");
  marks.forEach((mark, at) => mark.setAttribute("aria-current", at === index ? "step" : "false"));
}

/**
 * A link whose step does not exist is left to the browser. The keys report any place.
 * @param {(place: number) => unknown} onClick
 * @param {(place: number) => unknown} [onKey]
 * @param {number} [last] This is the last place, which may be the ending.
 */
export function listenForTurns(onClick, onKey = onClick, last = lesson.steps.length - 1) {
  /**
   * @param {HTMLElement} link
   * @param {() => number} place
   */
  function turnOnClick(link, place) {
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey || place() < 0 || place() > last) return;
      event.preventDefault();
      onClick(place());
    });
  }

  /** @param {KeyboardEvent} event */
  function turnOnKey(event) {
    const { key, target } = event;
    const turn = TURNS[key];
    if (!turn || !isForThePage(event)) return;
    // A slider keeps its arrows, but a clicker that sends the page keys works wherever the focus is.
    if (key.startsWith("Arrow") && target instanceof Element && target.matches("input:not([type=checkbox]), select, textarea")) return;
    // Nobody who moves about in code means to turn the step.
    if (target instanceof Element && target.closest("#work textarea, #work pre")) return;
    event.preventDefault();
    event.stopPropagation();
    onKey(index + turn);
  }

  marks.forEach((mark, place) => turnOnClick(mark, () => place));
  turnOnClick(previous, () => index - 1);
  turnOnClick(next, () => index + 1);
  document.addEventListener("keydown", turnOnKey, { capture: true });
}

/** @param {KeyboardEvent} event */
export const isForThePage = (event) => !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || $$("dialog[open]").length);
