// This notice says what the last change had to drop, and offers to undo the change.

import { $, $$, el } from "../core/dom.js";

const notice = $("#dropped");
/** @type {(() => void)[]} */
let steps = [];

/**
 * Empties the notice at the start of a change. `undo` takes that change back, if anything can.
 * @param {(() => void) | null} undo
 */
export function startChange(undo) {
  steps = undo ? [undo] : [];
  notice.hidden = true;
  $("ul", notice).replaceChildren();
}

/**
 * Adds to the notice. `restore` brings back what undoing the change would not.
 * @param {string[]} sentences
 * @param {() => void} [restore]
 */
export function reportDropped(sentences, restore) {
  if (!sentences.length) return;
  $("#undo").hidden = !steps.length;
  if (restore) steps.push(restore);
  notice.hidden = false;
  const said = $$("li", notice).map(({ textContent }) => textContent);
  $("ul", notice).append(...sentences.filter((sentence) => !said.includes(sentence)).map((sentence) => el("li", {}, sentence)));
}

/** @param {(() => void)[]} actions */
function close(actions) {
  startChange(null);
  for (const action of actions) action();
  $("#finding").focus({ preventScroll: true });
}

$("#undo").addEventListener("click", () => close(steps));
$("#dropped-close").addEventListener("click", () => close([]));
