// This module chooses, before a chart is drawn, which of its series are named where they lie.

import { SMALL, widthOf, wrapped } from "./type.js";

/** @import { Space } from "./theme.js" */

/**
 * A series to name. With `isAtEnd`, its name stands in the right margin.
 * @typedef {{name: string, traces: Plotly.Trace[], isAtEnd: boolean}} Series
 */

const MOST_SERIES = 14; // More names than this are easier to find in a legend.
const MOST_INK = 0.11; // So are names that would take more than this share of the chart.
const NARROWEST = 36; // A chart needs this many type sizes of width to spare a margin for names.
export const LEADING = 1.2;
const BOLD = 600;
/** @type {(width: number, size: number) => number} A name in the margin wraps at this width. */
export const marginOf = (width, size) => Math.min(16 * size, 0.24 * width);

/** @param {Plotly.Trace} trace */
export const isCurve = (trace) => trace.mode?.includes("lines");
/** @param {Plotly.Trace} trace */
export const isFaded = (trace) => trace.opacity < 0.5;
/** @type {(trace: Plotly.Trace, size: number) => [size: number, weight: number]} */
export const typeOf = (trace, size) => (isFaded(trace) ? [0.85 * size, 400] : [SMALL * size, BOLD]);
/** @param {Plotly.Trace[]} data */
export const hasRows = (data) => data.some(({ y }) => typeof y?.[0] === "string");
/** @param {Plotly.Trace} trace */
export const isListed = (trace) => trace.name && trace.showlegend !== false && trace.visible !== false;

/**
 * Takes the series that can be named where they lie out of the legend, and makes room for their names.
 * @param {Plotly.Figure} figure
 * @param {Space} space
 * @param {Set<string>} crowded These found no room before, so they stay in the legend.
 * @returns {Series[]}
 */
export function seriesToName({ data, layout }, { width, size }, crowded) {
  const listed = data.filter(isListed);
  const isWanted = layout.showlegend ?? (listed.length > 1 || listed[0]?.showlegend);
  if (!isWanted || layout.grid || listed.length > MOST_SERIES) return [];
  const hasMargin = width > NARROWEST * size && !layout.xaxis2 && !hasRows(listed);
  const named = listed
    .filter(({ type, mode, name, x, y }) => type === "scatter" && mode && y && x?.[0] != null && !crowded.has(name))
    .filter((trace) => hasMargin || !isFaded(trace));
  const ink = named.reduce((sum, { name }) => sum + widthOf(name, SMALL * size, BOLD) * LEADING * size, 0);
  if (ink > MOST_INK * width * layout.height) return [];
  /** @type {(traces: Plotly.Trace[]) => number[]} */
  const across = (traces) => traces.flatMap(({ x }) => x).map((x) => (layout.xaxis?.type === "log" ? Math.log(x) : x));
  const [low, high] = [Math.min(...across(named)), Math.max(...across(named))];
  const series = named.map((trace) => {
    const { name, legendgroup, xaxis, yaxis } = trace;
    const traces = data.filter((one) => one === trace || (legendgroup && one.legendgroup === legendgroup && one.xaxis === xaxis && one.yaxis === yaxis && one.visible !== false && !one.fill));
    const reach = (isCurve(trace) ? Math.max : Math.min)(...across(traces));
    const isAtEnd = hasMargin && !trace.fill && (typeof trace.x[0] === "string" ? isCurve(trace) : reach > low + 0.8 * (high - low));
    return { name, traces, isAtEnd };
  });
  for (const trace of named) trace.showlegend = false;
  layout.showlegend = named.length < listed.length;
  const widths = series.filter(({ isAtEnd }) => isAtEnd).map(({ name, traces: [trace] }) => widthOf(wrapped(name, marginOf(width, size), ...typeOf(trace, size)), ...typeOf(trace, size)));
  if (widths.length) layout.margin = { ...layout.margin, r: Math.ceil(Math.max(...widths) + 1.4 * size) };
  if (series.length && hasRows(named)) layout.margin = { t: 2.2 * size, r: 2.6 * size, ...layout.margin };
  return series;
}
