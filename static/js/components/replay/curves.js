// Curves that draw themselves up to the current step, over a table of their values at that step.

import { el, setText, svg } from "../../core/dom.js";
import { percent } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { around, axisTicks, blend, valueText } from "./values.js";

// Lines are drawn in a square of this side, which is stretched over the plot.
const SIDE = 1000;
const STEP_TICKS = [1, 10, 50, 100, 200, 500, 1000, 2000, 5000, 10000];

/**
 * Chooses round steps that lie well apart on the axis.
 * @param {number} last
 * @param {(step: number) => number} x
 */
function stepTicks(last, x) {
  const ticks = [0];
  for (const step of STEP_TICKS) {
    if (x(step) - x(ticks[ticks.length - 1]) > 0.1 && x(step) < 0.86) ticks.push(step);
  }
  return [...ticks, last];
}

/**
 * The first model is marked by a circle and the second by a diamond, here and beside their names.
 * @param {number} model
 */
export const modelMark = (model) => el("i", { class: `replay-mark replay-model-${model}` });

/**
 * @param {Replay.Chart} chart
 * @param {Replay.Recording[]} recordings
 * @param {string[]} names
 * @param {(position: number) => void} seek is called when someone drags across the plot
 * @returns {Replay.View}
 */
export function curvesView({ title, curves, format, caption }, recordings, names, seek) {
  const { steps } = recordings[0];
  const last = steps[steps.length - 1];
  const shown = Object.keys(curves).filter((name) => recordings.some((one) => name in one.curves));
  const ticks = axisTicks(recordings.flatMap((one) => shown.flatMap((name) => one.curves[name] ?? [])), format);
  // A square root stretches the first steps, in which most of the learning happens.
  /** @param {number} step */
  const x = (step) => Math.sqrt(step / last);
  /** @param {number} value */
  const y = (value) => 1 - value / ticks[ticks.length - 1].value;

  const lines = shown.flatMap((name, rank) =>
    recordings.map((recording, model) => ({
      name,
      values: recording.curves[name] ?? [],
      path: svg("polyline", { class: `replay-model-${model} replay-curve-${rank}` }),
      tip: modelMark(model),
      cell: el("td"),
    })),
  );
  const cursor = el("i", { class: "replay-cursor" });
  let start = { x: 0, y: 0 };

  /** @param {PointerEvent} event */
  function drag(event) {
    if (event.type === "pointerdown") start = { x: event.clientX, y: event.clientY };
    if (event.type === "pointerdown" && event.pointerType === "mouse") plot.setPointerCapture(event.pointerId);
    // A finger that is only scrolling past cancels its pointer before it has moved sideways.
    if (!plot.hasPointerCapture(event.pointerId)) return;
    if (event.pointerType !== "mouse" && Math.abs(event.clientX - start.x) <= Math.abs(event.clientY - start.y)) return;
    const { left, width } = plot.getBoundingClientRect();
    const distances = steps.map((step) => Math.abs(x(step) - (event.clientX - left) / width));
    seek(distances.indexOf(Math.min(...distances)));
  }

  const plot = el(
    "div",
    { class: "replay-plot", "aria-hidden": "true", onpointerdown: drag, onpointermove: drag },
    ticks.map(({ value, text }) => el("span", { class: "y", style: `top: ${percent(y(value))}` }, el("span", {}, text))),
    stepTicks(last, x).map((step) => el("span", { class: "x", style: `left: ${percent(x(step))}` }, step)),
    cursor,
    svg("svg", { viewBox: `0 0 ${SIDE} ${SIDE}`, preserveAspectRatio: "none" }, lines.map(({ path }) => path)),
    lines.map(({ tip }) => tip),
  );

  /** @type {(name: string, rank: number) => HTMLElement} */
  const tableRow = (name, rank) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, svg("svg", { "aria-hidden": "true" }, sample(rank)), curves[name]),
      lines.filter((line) => line.name === name).map(({ cell }) => cell),
    );
  /** @param {number} rank */
  const sample = (rank) => svg("line", { class: `replay-curve-${rank}`, x2: "100%", y1: "50%", y2: "50%" });
  const heads = names.map((name, model) =>
    el("th", { scope: "col" }, modelMark(model), el("span", { class: "unseen-text" }, name)),
  );
  const table = el(
    "table",
    { "aria-label": title },
    el("thead", {}, el("tr", {}, el("th", { scope: "col" }, _("At this step")), heads)),
    el("tbody", {}, shown.map(tableRow)),
  );

  /** @param {number} position */
  function draw(position) {
    const now = blend(...around(steps.map(x), position));
    cursor.style.left = percent(now, 2);
    for (const { values, path, tip, cell } of lines) {
      const [from, to, share] = around(values, position);
      const passed = values.slice(0, Math.floor(position) + 1);
      const points = passed.flatMap((value, i) => (value === null ? [] : [[x(steps[i]), y(value)]]));
      tip.hidden = typeof from !== "number";
      if (typeof from === "number") {
        const height = y(blend(from, to ?? from, share));
        points.push([now, height]);
        Object.assign(tip.style, { left: percent(now, 2), top: percent(height, 2) });
      }
      path.setAttribute("points", points.flat().map((value) => (value * SIDE).toFixed(1)).join(" "));
      setText(cell, valueText(from, format));
    }
  }

  const axisTitle = el("p", { class: "replay-axis-title" }, _("Training step (early steps are stretched)"));
  return { node: el("div", {}, plot, axisTitle, table, el("p", { class: "note" }, caption)), draw };
}
