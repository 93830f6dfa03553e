// This control is an 8x8 drawing grid, for finger, mouse and keyboard.

import { button, el } from "../dom.js";
import { _ } from "../page.js";

const SIDE = 8;
/** @type {Record<string, [rows: number, columns: number]>} */
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/** @type {import("./simple.js").ControlFactory} */
export function pixels({ change }) {
  /** @type {number[]} */
  let values = Array(SIDE * SIDE).fill(0);
  /** @type {number | null} A stroke lays down this value. It erases if it began on a dark cell. */
  let ink = null;

  const cells = values.map((_value, place) => {
    const [row, column] = [Math.floor(place / SIDE) + 1, (place % SIDE) + 1];
    const label = _("Row {row}, column {column}", { row, column });
    return el("button", { type: "button", tabindex: place ? -1 : 0, "aria-label": label });
  });
  const pad = el("div", { class: "pad" }, cells);

  /** @param {number[]} next */
  function set(next) {
    values = next;
    cells.forEach((cell, place) => {
      cell.style.setProperty("--strength", String(values[place]));
      cell.ariaPressed = String(values[place] > 0.5);
    });
  }

  /** @param {number[]} next */
  function commit(next) {
    set(next);
    change(next);
  }

  /** @type {(place: number, ink: number) => void} */
  const fill = (place, ink) => commit(values.map((value, at) => (at === place ? ink : value)));
  /** @param {number} place */
  const opposite = (place) => (values[place] > 0.5 ? 0 : 1);
  /** @param {EventTarget | null} target */
  const placeOf = (target) => cells.findIndex((cell) => cell === target);
  /** @param {PointerEvent} event */
  const under = ({ clientX, clientY }) => placeOf(document.elementFromPoint(clientX, clientY));

  /** @param {PointerEvent} event */
  function paint(event) {
    const place = under(event);
    if (place >= 0 && ink !== null && values[place] !== ink) fill(place, ink);
  }

  pad.addEventListener("pointerdown", (event) => {
    ink = opposite(under(event));
    pad.setPointerCapture(event.pointerId);
    paint(event);
  });
  pad.addEventListener("pointermove", paint);
  pad.addEventListener("lostpointercapture", () => (ink = null));

  // Space, Enter and screen readers click without a pointer.
  pad.addEventListener("click", ({ target, pointerType, detail }) => {
    const place = placeOf(target);
    if (place >= 0 && !pointerType && !detail) fill(place, opposite(place));
  });

  pad.addEventListener("keydown", (event) => {
    if (!MOVES[event.key]) return;
    event.preventDefault();
    const place = placeOf(event.target);
    const [row, column] = [Math.floor(place / SIDE), place % SIDE].map((at, axis) =>
      Math.min(SIDE - 1, Math.max(0, at + MOVES[event.key][axis])),
    );
    const next = cells[row * SIDE + column];
    cells.forEach((cell) => (cell.tabIndex = cell === next ? 0 : -1));
    next.focus();
  });

  const clear = button(_("Clear"), () => commit(values.map(() => 0)));
  const keys = el("p", { class: "note keys" }, _("Arrow keys move. Space draws or erases."));
  return { node: el("div", { class: "drawing" }, pad, clear, keys), set, group: true };
}
