// The editor shows a draft's own page in a frame as wide as a phone.

import { $, $$, el } from "../../core/dom.js";
import { page } from "../../core/page.js";

export const phone = $("#phone");
let shown = "";

/**
 * Shows the step that holds `line`. While it has a mistake in its text, the last picture stays, dimmed.
 * @param {Lessons.Draft} draft
 * @param {number} line
 * @param {boolean} isEnding
 */
export function preview({ id, steps, mistakes, is_readable }, line, isEnding) {
  const number = Math.max(steps.filter((step) => step.line <= line).length, 1);
  const isBroken = !id || (!is_readable && mistakes.some(({ step }) => step === number));
  phone.classList.toggle("stale", isBroken);
  // The page trains a step that is not `ready` only at the press of a button.
  const ready = steps.flatMap(({ can_open }, place) => (can_open ? place + 1 : [])).join();
  const place = `${page.root}/lesson/${id}?lang=${page.lang}&step=${isEnding ? "end" : number}`;
  if (isBroken || place === shown) return;
  shown = place;
  // The new page loads behind the old one, so that nothing flashes.
  $$("iframe + iframe", phone)[0]?.remove();
  const frame = el("iframe", { src: `${place}&ready=${ready}`, title: phone.dataset.title });
  frame.addEventListener("load", () => frame.previousElementSibling?.remove());
  phone.append(frame);
}
