// This module draws what a student's function made: digits, or a curve of its training.

import { el, svg } from "../../core/dom.js";

/** @import { Curve, Digits } from "./report.js" */

const [WIDTH, HEIGHT] = [360, 150];
const [LEFT, TOP, RIGHT, BOTTOM] = [48, 22, WIDTH - 6, HEIGHT - 22];

/** @param {Digits} picture */
function digits({ images }) {
  const tiles = images.map(({ pixels, caption, marked }) => {
    const cells = pixels.map((ink, i) => svg("rect", { x: i % 8, y: i >> 3, width: 1, height: 1, "fill-opacity": ink }));
    return el("li", { class: marked && "marked" }, svg("svg", { viewBox: "0 0 8 8", "aria-hidden": "true" }, cells), caption);
  });
  return el("ul", { class: "exercise-digits" }, tiles);
}

/** @param {Curve} picture */
function curve({ title, labels, points }) {
  const [[x0, x1], [y0, y1]] = [0, 1].map((axis) => [Math.min, Math.max].map((end) => end(...points.map((point) => point[axis]))));
  /** @type {(value: number, low: number, high: number) => number} */
  const share = (value, low, high) => (value - low) / (high - low) || 0;
  const line = points.map(([x, y]) => `${LEFT + share(x, x0, x1) * (RIGHT - LEFT)},${BOTTOM - share(y, y0, y1) * (BOTTOM - TOP)}`);
  /** @type {(words: string | number, x: number, y: number, anchor: string) => Element} */
  const label = (words, x, y, anchor) =>
    svg("text", { x, y, "text-anchor": anchor }, typeof words === "string" ? words : Math.abs(words) < 1e5 ? Number(words.toFixed(Math.abs(words) < 10 ? 2 : 0)) : words.toExponential(0));
  return svg(
    "svg",
    { class: "exercise-curve", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
    svg("path", { d: `M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}` }),
    svg("polyline", { points: line.join(" ") }),
    [label(labels[1], 0, 11, "start"), label(y1, LEFT - 5, TOP + 8, "end"), label(y0, LEFT - 5, BOTTOM, "end")],
    [label(x0, LEFT, HEIGHT - 6, "start"), label(labels[0], (LEFT + RIGHT) / 2, HEIGHT - 6, "middle"), label(x1, RIGHT, HEIGHT - 6, "end")],
  );
}

/** @param {(Digits | Curve)[]} pictures */
export const drawPictures = (pictures) =>
  pictures
    .filter((picture) => ("images" in picture ? picture.images : picture.points).length)
    .map((picture) => el("figure", {}, el("figcaption", {}, picture.title), "images" in picture ? digits(picture) : curve(picture)));
