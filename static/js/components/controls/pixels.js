// This control is an 8x8 drawing pad, for finger, mouse and keyboard.

import { button, el } from "../../core/dom.js";
import { _ } from "../../core/page.js";

const SIDE = 8;
/** @type {Record<string, [rows: number, columns: number]>} */
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/**
 * Gives the places on a straight line from one cell to another. A quick stroke reports few points.
 * @param {number[]} from
 * @param {number[]} to
 */
function placesBetween(from, to) {
  const steps = Math.max(1, ...from.map((at, axis) => Math.abs(to[axis] - at)));
  /** @param {number} step */
  const cellAt = (step) => from.map((at, axis) => Math.round(at + ((to[axis] - at) * step) / steps));
  return Array.from({ length: steps + 1 }, (_none, step) => cellAt(step))
    .filter((cell) => cell.every((at) => at >= 0 && at < SIDE))
    .map(([row, column]) => row * SIDE + column);
}

/** @type {import("./simple.js").ControlFactory} */
export function pixels({ change }) {
  /** @type {number[]} */
  let values = Array(SIDE * SIDE).fill(0);
  /** A stroke lays down this value: 1 to draw, and 0 to erase. */
  let ink = 1;
  /** @type {number[] | null} This is the row and the column that a stroke has reached. */
  let reached = null;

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
      cell.setAttribute("aria-pressed", String(values[place] > 0.5));
    });
  }

  /** @param {number[]} next */
  function commit(next) {
    set(next);
    change(next);
  }

  /** @type {(places: number[], shade: number) => void} */
  function fill(places, shade) {
    if (places.every((place) => values[place] === shade)) return;
    commit(values.map((value, place) => (places.includes(place) ? shade : value)));
  }

  /** @param {EventTarget | null} target */
  const placeOf = (target) => cells.findIndex((cell) => cell === target);

  /** @param {PointerEvent} event */
  function cellUnder({ clientX, clientY }) {
    const { left, top, width, height } = pad.getBoundingClientRect();
    return [(clientY - top) / height, (clientX - left) / width].map((share) => Math.floor(share * SIDE));
  }

  /** @param {PointerEvent} event */
  function paint(event) {
    if (!reached) return;
    const from = reached;
    reached = cellUnder(event);
    fill(placesBetween(from, reached), ink);
  }

  pad.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button) return;
    reached = cellUnder(event);
    pad.setPointerCapture(event.pointerId);
    paint(event);
  });
  pad.addEventListener("pointermove", (event) => event.isPrimary && paint(event));
  pad.addEventListener("pointerup", (event) => event.isPrimary && paint(event));
  pad.addEventListener("lostpointercapture", () => (reached = null));
  // Chrome takes a quick stroke for a fling, even here, and then spends the next tap on stopping it.
  pad.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });

  // Space, Enter and screen readers click without a pointer.
  pad.addEventListener("click", ({ target, pointerType, detail }) => {
    const place = placeOf(target);
    if (place >= 0 && !pointerType && !detail) fill([place], values[place] > 0.5 ? 0 : 1);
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

  pad.addEventListener("keyup", () => pad.classList.add("keyed"));

  const tools = [_("Draw"), _("Erase")].map((name, place) => button(name, () => choose(1 - place), { class: "tool" }));

  /** @param {number} shade */
  function choose(shade) {
    ink = shade;
    tools.forEach((tool, place) => tool.setAttribute("aria-pressed", String(1 - place === ink)));
  }

  choose(1);
  const clear = button(_("Clear"), () => {
    commit(values.map(() => 0));
    choose(1);
  }, { class: "tool" });
  const keys = el("p", { class: "note keys" }, _("Arrow keys move. Space draws or erases."));
  const node = el("div", { class: "drawing" }, pad, el("div", { class: "pad-tools" }, clear, tools), keys);
  return { node, set, group: true };
}
