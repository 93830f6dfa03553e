// This module draws a figure whole, for the screen and for a saved picture alike.

import { writeLabels } from "./labels.js";
import { LAYERS, pared } from "./layers.js";
import { isListed, seriesToName } from "./series.js";
import { colours, fitted, placeLegend, styledFigure } from "./theme.js";

/** @import { Layer } from "./layers.js" */
/** @import { Space } from "./theme.js" */

/**
 * What of a figure is asked for: some `layers`, by default all, and the `rows` that a search found.
 * @typedef {{layers?: Layer[], rows?: Set<number> | null}} View
 */

const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };
// On a slide the legend takes its space from the plot, which keeps at least this many lines of type.
const LEAST_LINES = 13;
const LABEL_LINES = 4; // A found mark is labelled with this much of what the pointer shows.
/** @type {WeakMap<Plotly.Canvas, {key: string, height: number}>} The legend that each chart last had. */
const legends = new WeakMap();

/**
 * Picks out the marks of `rows`, and makes sure that the first of them is in view with its numbers.
 * @param {Plotly.Figure} figure
 * @param {Set<number>} rows
 * @param {Space} space
 */
function highlight({ data, layout }, rows, { size, dark }) {
  const traces = data.filter((trace) => trace.meta?.rows);
  for (const trace of traces) {
    delete trace.opacity; // A match is not faded.
    /** @type {number[]} */
    const drawn = trace.meta.rows;
    trace.selectedpoints = drawn.flatMap((row, point) => (rows.has(row) ? [point] : []));
    const larger = trace.type === "bar" || rows.size > 200 ? {} : { size: size * 0.9 };
    trace.selected = { marker: { opacity: 1, ...larger } };
    trace.unselected = { marker: { opacity: 0.1 } };
  }
  const described = traces.filter(({ text, selectedpoints }) => text && selectedpoints.length);
  const found = new Set(described.flatMap(({ meta }) => meta.rows));
  const best = [...rows].find((row) => found.has(row));
  const trace = described.find(({ meta }) => meta.rows.includes(best));
  if (!trace) return;
  const [x, y, text] = ["x", "y", "text"].map((part) => trace[part][trace.meta.rows.indexOf(best)]);
  for (const [axis, at] of [[layout.xaxis, x], [layout.yaxis, y]]) {
    if (at < axis.range?.[0]) delete axis.range;
  }
  const { surface, edge } = colours(dark);
  const look = { bgcolor: surface, bordercolor: edge, arrowcolor: edge, borderpad: 4, align: "left", standoff: size / 2 };
  const isHigh = 2 * y > Math.min(...traces.flatMap(({ y }) => y)) + Math.max(...traces.flatMap(({ y }) => y));
  const place = { ax: 0, ay: (isHigh ? 2 : -2) * size, yanchor: isHigh ? "top" : "bottom" };
  layout.annotations = [...(layout.annotations ?? []), { x, y, text: text.split("<br>", LABEL_LINES).join("<br>"), ...look, ...place }];
}

/**
 * Draws `figure` in `canvas`. Gives a function that writes its labels again, as a zoom needs.
 * @param {Plotly.Canvas} canvas
 * @param {Plotly.Figure} figure
 * @param {Space} offered
 * @param {View} view
 * @param {{layout?: Plotly.Layout, still?: boolean}} more A `still` chart has no hover or zoom.
 */
export async function drawFigure(canvas, figure, offered, { layers = LAYERS, rows }, more) {
  const space = fitted(figure, offered);
  /** @type {Set<string>} A series whose name finds no room goes to the legend, in another drawing. */
  const crowded = new Set();
  for (;;) {
    const { data, layout } = styledFigure(pared(figure, layers), space);
    if (rows) highlight({ data, layout }, rows, space);
    Object.assign(layout, more.layout, { margin: { ...more.layout?.margin, ...layout.margin } });
    const series = seriesToName({ data, layout }, space, crowded);
    // The legend gets space of its own, so that eleven methods do not squash the plot. Only Plotly
    // can measure it, and Plotly throws if it leaves the axes no space: so it starts ample.
    const [bare, ample] = [layout.height, placeLegend(data, layout, { ...space, slide: space.slide && !series.length })];
    /** @param {number} under */
    const heightWith = (under) => (space.slide ? Math.max(bare, under + LEAST_LINES * space.size) : bare + under);
    // The last drawing's legend still takes its space at first, so the chart cannot shrink yet.
    const key = JSON.stringify([space, data.filter(isListed).map(({ name }) => name)]);
    const last = legends.get(canvas);
    layout.height = heightWith(last?.key === key ? last.height : Math.max(ample, last?.height ?? 0));
    await Plotly.react(canvas, data, layout, { ...CONFIG, staticPlot: Boolean(more.still) });
    const under = layout.legend.orientation === "h" && canvas.querySelector(".legend .bg");
    const height = under ? Math.ceil(Number(under.getAttribute("height"))) : 0;
    legends.set(canvas, { key, height });
    if (canvas.data && heightWith(height) !== layout.height) await Plotly.relayout(canvas, { height: heightWith(height) });
    // The chart may have been removed meanwhile.
    const label = () => (canvas.data ? writeLabels(canvas, series, space.size, colours(space.dark)) : []);
    const unnamed = label();
    if (!unnamed.length) return label;
    for (const name of unnamed) crowded.add(name);
  }
}
