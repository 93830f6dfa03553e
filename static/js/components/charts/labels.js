// This module writes on a drawn chart: each series' name where it lies, the values of marks, and
// what the headline says. Only the page knows how much room there is, so the server cannot do it.

import { svg } from "../../core/dom.js";
import { ABOVE, BELOW, CORNERS, LEFT, RIGHT, along, createRoom, nearestIn, stacked } from "./room.js";
import { LEADING, hasRows, isCurve, isFaded, marginOf, typeOf } from "./series.js";
import { SMALL, fontFamily, linesOf, widthOf, wrapped } from "./type.js";

/** @import { Anchor, Box, Point } from "./room.js" */
/** @import { Series } from "./series.js" */
/** @import { Colours } from "./theme.js" */

/** @typedef {{text: string, size: number, weight: number, colour: string}} Label */

const MOST_ANCHORS = 30;
const SIDES = [RIGHT, ABOVE, BELOW, LEFT, ...CORNERS];

/**
 * A series' colour is strong enough for a mark, but not for small type, so it is mixed with ink.
 * @type {(trace: Plotly.Trace, colours: Colours) => string}
 */
function inkOf(trace, { ink, muted }) {
  const colour = (trace.mode.includes("markers") ? trace.marker : trace.line)?.color;
  if (!/^#\w{6}$/.test(colour)) return muted;
  const channel = (/** @type {string} */ hex, /** @type {number} */ at) => parseInt(hex.slice(at, at + 2), 16);
  return `rgb(${[1, 3, 5].map((at) => Math.round(0.72 * channel(colour, at) + 0.28 * channel(ink, at)))})`;
}

/** @param {Label} label */
const extent = ({ text, size, weight }) => ({ width: widthOf(text, size, weight) + 2, height: text.split("<br>").length * LEADING * size });

/**
 * Writes the labels into the chart, in place of any that it has. Gives the names that found no room.
 * @param {Plotly.Canvas} canvas
 * @param {Series[]} series
 * @param {number} size
 * @param {Colours} colours
 */
export function writeLabels(canvas, series, size, colours) {
  const { _fullLayout: full, data = [], layout } = canvas;
  canvas.querySelector(".labels")?.remove();
  const callouts = layout.meta?.callouts ?? [];
  const drawn = data.filter(({ type, visible = true, x, y }) => type === "scatter" && visible === true && x && y);
  if (!series.length && !callouts.length && !drawn.some(({ meta }) => meta?.values)) return [];
  const paper = /** @type {Element} */ (canvas.querySelector(".main-svg"));
  const layer = paper.appendChild(svg("g", { class: "labels", "font-family": fontFamily().replace(/"/g, "'"), "pointer-events": "none" }));
  const { l: left, t: top, w: width, h: height } = full._size;
  const ceiling = Math.max(top - 2.2 * size, 0);
  const bounds = { left, top: ceiling, width: full.width - left, height: top + height - ceiling };
  const room = createRoom(bounds, size);
  const isRows = hasRows(drawn);

  /** @type {(on: Plotly.Trace, x: unknown, y: unknown) => Point & {isInView: boolean}} */
  function pixel({ xaxis = "x", yaxis = "y" }, x, y) {
    const [across, up] = [full[`xaxis${xaxis.slice(1)}`], full[`yaxis${yaxis.slice(1)}`]];
    const [right, down] = x === null || y === null ? [NaN, NaN] : [across.d2p(x), up.d2p(y)];
    const isInView = right > -1 && right < across._length + 1 && down > -1 && down < up._length + 1;
    return { x: across._offset + right, y: up._offset + down, isInView };
  }

  /** @param {Plotly.Trace} trace */
  const marksOf = (trace) =>
    /** @type {unknown[]} */ (trace.x).map((x, at) => {
      const diameter = trace.mode?.includes("markers") ? (trace.marker?.size?.[at] ?? trace.marker?.size ?? 6) : 2;
      return { ...pixel(trace, x, trace.y[at]), radius: 0.58 * diameter };
    });

  const allMarks = drawn.filter(({ mode }) => mode?.includes("markers")).flatMap((trace) => marksOf(trace).map((mark) => ({ ...mark, trace })));

  /** @type {(points: Point[], look: Record<string, string | number>) => void} */
  function stroke(points, look) {
    layer.append(svg("polyline", { points: points.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" "), fill: "none", ...look }));
    if (!look["stroke-dasharray"]) points.slice(1).forEach((point, at) => room.occupyLine(points[at], point));
  }

  /** @type {(label: Label, box: Box, kind: string) => void} */
  function write({ text, size, weight, colour }, box, kind) {
    const halo = { stroke: colours.surface, "stroke-width": isRows ? 0.45 * size : 3, "stroke-linejoin": "round", "paint-order": "stroke" };
    const lines = linesOf(text).map((line, at, all) => svg("tspan", { x: box.left + 1, y: box.top + (LEADING * at + 0.95) * size }, at < all.length - 1 ? `${line} ` : line));
    const node = layer.appendChild(svg("text", { class: kind, fill: colour, "font-weight": weight, ...halo }, lines));
    node.style.fontSize = `${size}px`;
    room.occupy(box);
  }

  /** @type {(anchor: Anchor, box: Box, colour: string) => void} */
  function lead(anchor, box, colour) {
    const points = along(anchor, nearestIn(box, anchor), 1).slice(Math.ceil(anchor.radius) + 1, -2);
    if (points.length > 0.6 * size) stroke([points[0], points[points.length - 1]], { stroke: colour, "stroke-width": 0.8, opacity: 0.7 });
  }

  /** @type {(label: Label, anchors: Anchor[], sides: typeof SIDES, kind: string, options?: {owner?: number, gaps?: number[], before?: number, must?: boolean}) => boolean} */
  function place(label, anchors, sides, kind, options) {
    const found = room.find(extent(label), anchors, sides, options);
    if (found) write(label, found.box, kind);
    if (found && found.gap > 0.5) lead(found.anchor, found.box, label.colour);
    return Boolean(found);
  }

  /** @param {Plotly.Trace} trace */
  function occupyWith(trace) {
    const [owner, marks] = [series.findIndex(({ traces }) => traces.includes(trace)) + 1 || undefined, marksOf(trace)];
    // A value may be written over the grey bar that joins a row's marks.
    if (isRows && !trace.name) return;
    marks.forEach((mark, at) => {
      if (isCurve(trace) && at && !Number.isNaN(mark.x + marks[at - 1].x)) room.occupyLine(marks[at - 1], mark, owner);
      if (!mark.isInView || trace.mode === "none") return;
      room.occupyMark(mark, mark.radius - 1, owner);
      const bars = trace.error_x;
      if (!isRows || !bars?.arrayminus || bars.visible === false) return;
      const [from, to] = [-bars.arrayminus[at], bars.array[at]].map((by) => pixel(trace, trace.x[at] + by, trace.y[at]));
      room.occupyLine(from, to, owner);
    });
  }

  /**
   * Draws a dotted level from where the change starts, and an arrow to where it ends. Gives the places
   * for its label.
   * @type {(from: Point, to: Point) => Anchor[]}
   */
  function drawArrow(from, to) {
    const tail = isRows ? { x: from.x, y: to.y } : { x: to.x, y: from.y };
    const stop = Math.max(0.6 * size, ...allMarks.filter(({ x, y }) => Math.hypot(x - to.x, y - to.y) < 1).map(({ radius }) => radius + 1));
    const shaft = along(tail, to, 1).slice(Math.hypot(tail.x - from.x, tail.y - from.y) < size ? Math.round(0.5 * size) : 0, -Math.round(stop));
    if (shaft.length < 0.5 * size) return [{ ...to, radius: stop }];
    const [start, tip, head] = [shaft[0], shaft[shaft.length - 1], 0.36 * size];
    const [dx, dy] = [Math.sign(tip.x - start.x) * head, Math.sign(tip.y - start.y) * head];
    const look = { class: "arrow", stroke: colours.ink, "stroke-width": size / 8, "stroke-linecap": "round", "stroke-linejoin": "round" };
    const level = along(from, tail, 1).slice(Math.round(0.6 * size));
    if (level.length) stroke([level[0], tail], { stroke: colours.muted, "stroke-width": 1.2, "stroke-dasharray": "2 3" });
    // The shaft passes behind the marks that it meets.
    const met = allMarks.filter(({ x, y, radius }) => Math.abs(isRows ? y - tip.y : x - tip.x) < radius);
    let begun = start;
    shaft.forEach((point, at) => {
      const isHidden = met.some(({ x, y, radius }) => Math.hypot(x - point.x, y - point.y) < radius + 1);
      if ((isHidden || point === tip) && begun !== point) stroke([begun, point], look);
      if (isHidden) begun = shaft[at + 1];
    });
    stroke([{ x: tip.x - dx - dy, y: tip.y - dy - dx }, tip, { x: tip.x - dx + dy, y: tip.y - dy + dx }], look);
    return [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0].map((share, rank) => ({ ...shaft[Math.floor(share * shaft.length)], radius: 2, cost: rank }));
  }

  /** @type {(series: Series, space: number) => Label} */
  function nameOf({ name, traces: [trace] }, space) {
    const [small, weight] = typeOf(trace, size);
    return { text: wrapped(name, space, small, weight), size: small, weight, colour: inkOf(trace, colours) };
  }

  /** @type {(mark: Anchor, series: Series) => boolean} This tells whether no other series has a mark there. */
  const isClear = (mark, { traces }) =>
    !allMarks.some(({ x, y, trace }) => !traces.includes(trace) && Math.abs(x - mark.x) < mark.radius && Math.abs(y - mark.y) < mark.radius);

  /** @type {(series: Series) => Anchor[]} */
  function anchorsOf(one) {
    const { traces } = one;
    const [first] = traces;
    let marks = traces.flatMap(marksOf);
    if (first.fill === "toself") {
      // An area is outlined there and back, so opposite points have its middle between them.
      marks = marks.map((mark, at) => ({ ...mark, y: (mark.y + marks[marks.length - 1 - at].y) / 2 })).slice(0, marks.length / 2).reverse();
    }
    if (isRows && !isCurve(first)) return marks.filter(({ isInView }) => isInView).map((mark, row) => ({ ...mark, cost: 25 * row }));
    /** @type {Anchor[]} */
    let anchors = marks.filter(({ isInView }) => isInView);
    if (isCurve(first) || first.fill) {
      const between = marks.slice(1).flatMap((mark, at) => (Number.isNaN(mark.x + marks[at].x) ? [] : along(marks[at], mark, size)));
      const panel = full[`xaxis${(first.xaxis ?? "x").slice(1)}`];
      anchors = between.filter(({ x, y }) => x >= panel._offset && x <= panel._offset + panel._length && y >= top && y <= top + height).map((point) => ({ ...point, radius: 3 }));
    }
    const few = anchors.filter((_, at) => at % Math.ceil(anchors.length / MOST_ANCHORS) === 0);
    // A curve is named near its end, and a cloud of marks near its middle.
    const xs = few.map(({ x }) => x).sort((a, b) => a - b);
    const best = xs[Math.floor((xs.length - 1) * (first.fill ? 0.25 : isCurve(first) ? 0.9 : 0.5))];
    return few.map((anchor) => ({ ...anchor, cost: (15 * Math.abs(anchor.x - best)) / width + (isClear(anchor, one) ? 0 : 20) }));
  }

  /** @param {Series} one This tells whether the series is named, or out of view. */
  function nameInPlace(one) {
    const [[first], anchors] = [one.traces, anchorsOf(one)];
    // Beside another panel, a name keeps to its own.
    const before = first.xaxis === "x2" ? undefined : full.xaxis2?._offset;
    const options = { owner: series.indexOf(one) + 1, gaps: [0.25, 1.2, 2.4], before };
    /** @type {typeof SIDES} */
    const sides = first.fill === "toself" ? [[0, 0]] : isRows && !isCurve(first) ? [ABOVE, ...CORNERS.slice(0, 2)] : SIDES;
    return !anchors.length || [16, 9].some((space) => place(nameOf(one, space * size), anchors, sides, "name", options));
  }

  /** Stacks names in the right margin. Gives the series that must be named elsewhere. */
  function nameAtEnds() {
    const edge = Math.max(...drawn.flatMap(marksOf).filter(({ isInView }) => isInView).map(({ x }) => x)) + 1.2 * size;
    const ends = series.flatMap((one, at) => {
      const marks = one.isAtEnd ? one.traces.flatMap(marksOf) : [];
      // A zoom may have cut off the end.
      if (!marks.length || marks.some(({ isInView }) => !isInView)) return [];
      const middle = marks.map(({ y }) => y).sort((a, b) => a - b)[marks.length >> 1];
      /** @param {Anchor} mark */
      const cost = (mark) => (isCurve(one.traces[0]) ? 0 : size * room.crossed(mark, { x: left + width, y: mark.y }, at + 1) + Math.abs(mark.y - middle) / 4) - mark.x;
      const [anchor] = marks.sort((a, b) => b.x - a.x).slice(0, MOST_ANCHORS).sort((a, b) => cost(a) - cost(b));
      // A long leader is hard to follow, and one into a heap of several series names none of them.
      const isLost = !isFaded(one.traces[0]) && !isClear(anchor, one) && marks.some((mark) => isClear(mark, one));
      if (!isCurve(one.traces[0]) && (isLost || edge - anchor.x > 6 * size)) return [];
      const label = nameOf(one, marginOf(full.width, size));
      return [{ one, anchor, label, ...extent(label) }];
    });
    ends.sort((a, b) => a.anchor.y - b.anchor.y);
    const heights = ends.map(({ height }) => height + 0.2 * size);
    if (heights.reduce((sum, one) => sum + one, 0) > bounds.height) return series;
    stacked(ends.map(({ anchor }) => anchor.y), heights, bounds.top, top + height).forEach((start, at) => {
      const { anchor, label, width, height } = ends[at];
      const box = { left: edge, top: start + 0.1 * size, width, height };
      lead(anchor, { ...box, top: box.top + height / 2, height: 0 }, label.colour);
      write(label, box, "name");
    });
    return series.filter((one) => !ends.some((end) => end.one === one));
  }

  /**
   * A row's outer marks have their values outside. Between close rows, a value could be either's.
   * @type {(on: Plotly.Trace, x: number, row: string) => typeof SIDES}
   */
  function sidesInRow({ xaxis }, x, row) {
    const isLast = !drawn.some((other) => other.xaxis === xaxis && other.meta?.rows && other.x[other.y.indexOf(row)] > x);
    const isRoomy = Math.abs(full.yaxis.l2p(1) - full.yaxis.l2p(0)) > 3 * size;
    return [isLast ? RIGHT : LEFT, ...(isRoomy ? [ABOVE, BELOW] : []), isLast ? LEFT : RIGHT];
  }

  // Faint marks go first, so that a pixel belongs to the series that is seen there.
  for (const trace of [...drawn].sort((a, b) => (a.opacity ?? 1) - (b.opacity ?? 1))) occupyWith(trace);
  const origin = paper.getBoundingClientRect();
  for (const node of canvas.querySelectorAll(".textpoint text, .annotation-text-g")) {
    const { x, y, width, height } = node.getBoundingClientRect();
    if (node.textContent?.trim()) room.occupy({ left: x - origin.x, top: y - origin.y, width, height });
  }

  /** @type {{text: string, spot: Plotly.Trace, from?: Point, to: Point & {isInView: boolean}}[]} */
  const said = callouts.map((/** @type {Plotly.Trace} */ one) => ({ text: one.text, spot: one, to: pixel(one, one.x, one.y), from: one.from && pixel(one, one.from[0], one.from[1]) }));
  const inView = said.filter(({ to }) => to.isInView);
  const arrows = inView.flatMap(({ text, from, to }) => (from ? { text, shaft: drawArrow(from, to) } : []));
  // Names head the rows, so they choose first. Elsewhere, the headline's numbers do.
  const unnamed = isRows ? series.filter((one) => !nameInPlace(one)) : nameAtEnds();
  const strong = { size: size * 1.05, weight: 700, colour: colours.ink };
  const quoted = inView.filter(({ from }) => !from);
  for (const { text, to, spot } of quoted) {
    const sides = isRows ? sidesInRow(spot, spot.x, spot.y) : [ABOVE, BELOW, ...CORNERS, LEFT, RIGHT];
    const label = { text, ...strong, size: size * SMALL };
    [false, true].some((must) => place(label, [{ ...to, radius: 0.52 * size }], sides, "callout", { gaps: isRows ? [0.15] : [0.2, 1.2], must }));
  }
  for (const { text, shaft } of arrows) {
    const [sides, gaps] = [isRows ? [ABOVE, BELOW] : [LEFT, RIGHT], [0.2, 0.5, 1.5, 3]];
    /** @type {(text: string, must?: boolean) => boolean} */
    const fits = (text, must) => place({ text, ...strong }, shaft, sides, "callout", { gaps, must });
    if (!fits(text) && !fits(wrapped(text, 6 * size, size))) fits(wrapped(text, 6 * size, size), true);
  }
  const crowded = unnamed.filter((one) => isRows || !nameInPlace(one));
  for (const trace of drawn.filter(({ meta }) => meta?.values)) {
    marksOf(trace).forEach((mark, at) => {
      if (!mark.isInView || quoted.some(({ to }) => to.x === mark.x && to.y === mark.y)) return;
      const label = { text: trace.meta.values[at], size: size * 0.86, weight: 400, colour: inkOf(trace, colours) };
      place(label, [mark], sidesInRow(trace, trace.x[at], trace.y[at]), "value", { gaps: [0.15] });
    });
  }
  return crowded.map(({ name }) => name);
}
