// This module runs the editor's text, with its line numbers and the marks of its mistakes.

import { $, el, setText } from "../../core/dom.js";

export const source = $("textarea#source");
const [lines, list] = [$("#lines"), $("#found")];

/** The line that holds the cursor, from 1. */
export const cursorLine = () => source.value.slice(0, source.selectionStart).split("\n").length;

export function drawLines() {
  const texts = source.value.split("\n");
  while (lines.children.length > texts.length) lines.lastChild?.remove();
  texts.forEach((text, place) => setText(lines.children[place] ?? lines.appendChild(el("li")), text));
}

/** @param {number} line */
function goTo(line) {
  const start = source.value.split("\n", line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  source.focus({ preventScroll: true });
  source.setSelectionRange(start, start);
  lines.children[line - 1]?.scrollIntoView({ block: "center" });
}

/** @param {{line: number, message: string}[]} mistakes */
export function showMistakes(mistakes) {
  const marked = new Set(mistakes.map(({ line }) => line));
  [...lines.children].forEach((line, place) => line.classList.toggle("mistaken", marked.has(place + 1)));
  list.replaceChildren(...mistakes.map(({ line, message }) => el("li", {}, el("button", { type: "button", onclick: () => goTo(line) }, message))));
}
