// A chart opens on its point. This module leaves out the layers that nobody has asked for.
// app/kit/charts.py says how a figure assigns its traces and its caption's sentences to them.

/** @typedef {"intervals" | "references" | "series"} Layer */

/** @type {Layer[]} */
export const LAYERS = ["intervals", "references", "series"];
const RECEDED = 0.4; // the opacity of a series that the finding does not speak of

/** @param {Plotly.Trace} trace */
const errorBars = (trace) => [trace.error_x, trace.error_y].filter((bars) => bars && bars.visible !== false);

/**
 * Gives the layers that `figure` has.
 * @param {Plotly.Figure} figure
 */
export function layersOf({ data, layout }) {
  /** @type {Record<Layer, (trace: Plotly.Trace) => unknown>} */
  const holds = {
    intervals: (trace) => errorBars(trace).some(({ array }) => !array || array.some(Boolean)),
    references: () => layout.meta?.notes?.references || layout.meta?.reference_rows,
    series: ({ meta }) => meta?.recedes || meta?.together,
  };
  return LAYERS.filter((layer) => data.some((trace) => trace.meta?.layer === layer || holds[layer](trace)));
}

/**
 * Gives the caption without its sentences about the layers that are not drawn.
 * @param {Api.Figure} chart
 * @param {Layer[]} shown
 */
export function captionOf({ caption, figure }, shown) {
  const drawn = layersOf(figure).filter((layer) => shown.includes(layer));
  const notes = LAYERS.filter((layer) => !drawn.includes(layer)).flatMap((layer) => figure.layout.meta?.notes?.[layer] ?? []);
  return notes.reduce((text, note) => text.replace(` ${note}`, "").replace(note, ""), caption).trim();
}

/**
 * Takes these rows out of a chart with named rows. They come last, so the other points keep their places.
 * @param {Plotly.Figure} figure
 * @param {string[]} rows
 */
function dropRows({ data, layout }, rows) {
  for (const trace of data) {
    const end = trace.y.findIndex((/** @type {string} */ row) => rows.includes(row));
    if (end >= 0) Object.assign(trace, { x: trace.x.slice(0, end), y: trace.y.slice(0, end) });
  }
  if (layout.yaxis.range) layout.yaxis.range[0] -= rows.length;
}

/**
 * Gives a copy of `figure` that draws only the layers that are `shown`.
 * @param {Plotly.Figure} figure
 * @param {Layer[]} shown
 */
export function pared(figure, shown) {
  const { data, layout } = structuredClone(figure);
  if (layout.meta?.reference_rows && !shown.includes("references")) dropRows({ data, layout }, layout.meta.reference_rows);
  const named = new Set();
  for (const trace of data) {
    const { layer, recedes, together } = trace.meta ?? {};
    if (layer && !shown.includes(layer)) trace.visible = false;
    if (!shown.includes("intervals")) for (const bars of errorBars(trace)) bars.visible = false;
    if (shown.includes("series")) continue;
    if (recedes) trace.opacity = RECEDED;
    if (!together) continue;
    Object.assign(trace.marker, { color: together.colour, symbol: trace.marker.symbol.endsWith("-open") ? "circle-open" : "circle" });
    for (const bars of errorBars(trace)) bars.color = `${together.colour}40`;
    if (trace.showlegend === false) continue;
    Object.assign(trace, { name: together.name, legendgroup: together.name, showlegend: !named.has(together.name) });
    named.add(together.name);
  }
  return { data, layout };
}
