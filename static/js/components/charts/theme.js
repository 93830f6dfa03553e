// This module styles a lab's figure for a screen: its colours, its type and its legend.

import { isListed } from "./series.js";
import { SMALL, fontFamily, widthOf, wrapped } from "./type.js";

const LIGHT = { ink: "#1b1f26", muted: "#565d69", grid: "#efede8", edge: "#8a8f99", surface: "#fff" };
const DARK = { ink: "#e9ebef", muted: "#a6adba", grid: "#2c323c", edge: "#737b89", surface: "#1b1f26" };
/** @typedef {typeof LIGHT} Colours */
/** @param {boolean} dark */
export const colours = (dark) => (dark ? DARK : LIGHT);
const BASE_SIZE = 15; // the type size for which labs choose their markers and lines
const LEAST_SIZE = 10; // pixels
const NARROWEST_MAP = 19; // in multiples of the type size

/**
 * A plot has this `width` and `height`, and type of `size` pixels. On a `slide`, height is scarce.
 * @typedef {{width: number, height: number, size: number, dark: boolean, slide?: boolean}} Space
 */

/**
 * @param {number} size
 * @param {Colours} colours
 */
function template(size, colours) {
  const family = fontFamily();
  const axis = {
    automargin: true,
    gridcolor: colours.grid,
    linecolor: colours.edge,
    zerolinecolor: colours.edge,
    tickfont: { color: colours.muted, size: size * SMALL },
    ticklabelstandoff: Math.round(size * 0.55), // Plotly ignores a fraction here.
    title: { font: { size: size * SMALL, color: colours.muted }, standoff: size * 0.8 },
  };
  return {
    layout: {
      font: { family, size, color: colours.ink },
      paper_bgcolor: colours.surface,
      plot_bgcolor: colours.surface,
      margin: { l: 8, r: size * 1.7, t: size * 1.2, b: 8 },
      xaxis: axis,
      yaxis: axis,
      annotationdefaults: { font: { size: size * SMALL } },
      hoverlabel: {
        bgcolor: colours.surface,
        bordercolor: colours.edge,
        font: { family, size, color: colours.ink },
        namelength: -1,
      },
    },
  };
}

/**
 * @param {Plotly.Trace} trace
 * @param {number} factor
 */
function enlarge(trace, factor) {
  /** @type {(value: number | number[]) => unknown} */
  const scaled = (value) => (Array.isArray(value) ? value.map(scaled) : value * factor);
  const marks = [[trace.marker, "size"], [trace.line, "width"], [trace.textfont, "size"]];
  for (const [part, name] of [...marks, [trace.error_x, "thickness"], [trace.error_y, "thickness"]]) {
    if (part?.[name]) part[name] = scaled(part[name]);
  }
}

/**
 * A series' colour is strong enough for a mark on a dark ground, but not for small type.
 * @param {string} hex
 */
function paler(hex) {
  const channels = (hex.match(/\w\w/g) ?? []).map((pair) => Math.round(0.6 * parseInt(pair, 16) + 0.4 * 255));
  return `rgb(${channels})`;
}

/**
 * Wraps the names down the side to `space`. Gives the width and the height that they then take.
 * @param {Plotly.Trace[]} data
 * @param {Plotly.Layout} axis
 * @param {number} space
 * @param {number} size
 */
function wrapRowNames(data, axis, space, size) {
  const onAxis = data.filter((trace) => (trace.yaxis ?? "y") === "y").flatMap((trace) => trace.y ?? []);
  const names = [...new Set(onAxis)].filter((name) => typeof name === "string");
  const aliases = names.map((name) => [name, wrapped(name, space, size)]);
  const changed = aliases.filter(([name, alias]) => alias !== name);
  axis.labelalias = { ...Object.fromEntries(changed), ...axis.labelalias };
  const lines = aliases.map(([, alias]) => alias.split("<br>"));
  const deepest = Math.max(0, ...lines.map(({ length }) => length));
  return {
    width: Math.max(0, ...aliases.map(([, alias]) => widthOf(alias, size))),
    height: names.length * (1.3 * deepest + 0.85) * size,
  };
}

/**
 * Puts the legend beside the plot on a slide that is wider than tall, if it fits, and else under it.
 * Gives the most that it can need there.
 * @param {Plotly.Trace[]} data
 * @param {Plotly.Layout} layout
 * @param {Pick<Space, "width" | "size" | "slide">} space
 */
export function placeLegend(data, layout, { width, size, slide }) {
  const listed = data.filter(isListed);
  for (const trace of listed) trace.name = wrapped(trace.name, width - 5 * size, size * SMALL);
  const lines = listed.flatMap(({ name }) => name.split("<br>"));
  const column = lines.length * (1.3 * size + 6) + 10;
  const narrow = lines.every((line) => widthOf(line, size * SMALL) < width * 0.38);
  const under = !(slide && narrow && column < layout.height && layout.height < width);
  const place = under
    ? { orientation: "h", xref: "container", x: 0, yref: "container", y: 0, yanchor: "bottom" }
    : { orientation: "v", xref: "paper", x: 1.02, yref: "paper", y: 1, yanchor: "top" };
  const look = { xanchor: "left", maxheight: 5000, tracegroupgap: 0, font: { size: size * SMALL } };
  layout.legend = { ...layout.legend, ...place, ...look };
  return under && listed.length && layout.showlegend !== false ? column : 0;
}

/**
 * Lays a grid of maps out so that each is large, and gives the height that they then take.
 * @param {Plotly.Layout} layout
 * @param {Space} space
 */
function arrangeMaps(layout, { width, height, size, slide }) {
  const count = layout.annotations.length;
  const span = (/** @type {Plotly.Layout} */ { range: [low, high] }) => high - low;
  const shape = span(layout.yaxis) / span(layout.xaxis);
  const title = 2 * size;
  /** @param {number} columns */
  const mapWidth = (columns) => Math.min(width / columns, (height / Math.ceil(count / columns) - title) / shape);
  // A slide cannot scroll, so it takes the arrangement with the widest maps that fit.
  const [widest] = [1, 2, 3, 4].sort((a, b) => mapWidth(b) - mapWidth(a));
  const fitting = Math.min(count > 4 ? 3 : 2, Math.max(1, Math.floor(width / (NARROWEST_MAP * size))));
  const columns = Math.min(count, slide ? widest : fitting);
  const rows = Math.ceil(count / columns);
  const row = slide ? height / rows : Math.min(shape * (width / columns), height) + title;
  Object.assign(layout.grid, { rows, columns, ygap: title / row });
  layout.margin = { t: title, l: 4, r: 4, b: 4 };
  return rows * row;
}

/**
 * A slide cannot scroll, so a chart with many named rows gets type that is small enough to fit.
 * @param {Plotly.Figure} figure
 * @param {Space} space
 */
export function fitted({ data }, space) {
  const rows = new Set(data.flatMap(({ y }) => (typeof y?.[0] === "string" ? y.filter(Boolean) : []))).size;
  return space.slide && rows ? { ...space, size: Math.min(space.size, Math.max(space.height / (2 * rows + 8), LEAST_SIZE)) } : space;
}

/**
 * Styles `figure` in place, and gives it back.
 * @param {Plotly.Figure} figure
 * @param {Space} space
 */
export function styledFigure(figure, space) {
  const { width, height, size, dark, slide = false } = space;
  const { data, layout } = figure;
  const factor = size / BASE_SIZE;
  for (const note of layout.annotations ?? []) {
    if (note.font?.size) note.font.size *= factor;
  }
  const side = wrapRowNames(data, (layout.yaxis ??= {}), width * 0.36, size * SMALL);
  // labels.js writes these values beside their marks, so the rows need no room for them above.
  const valued = data.filter(({ meta }) => meta?.values);
  for (const trace of valued) trace.mode = "markers";
  if (side.height) layout.yaxis.tickfont = { color: colours(dark).ink, ...layout.yaxis.tickfont };
  const asked = (slide && side.height) || valued.length ? 0 : (layout.height ?? 0) * Math.max(factor, 1);
  const wished = layout.grid ? arrangeMaps(layout, space) : asked;
  const tall = Math.round(Math.max(height, wished, side.height + 5.5 * size));
  // Where a slide squeezes the rows, marks and their labels grow only as far as the rows have.
  const squeezed = layout.height && !wished ? Math.max(1, tall / layout.height) : Infinity;
  for (const trace of data) {
    if (trace.mode?.includes("text")) trace.textfont = { size: BASE_SIZE, ...trace.textfont };
    if (dark && /^#\w{6}$/.test(trace.textfont?.color)) trace.textfont.color = paler(trace.textfont.color);
    enlarge(trace, Math.min(factor, squeezed));
  }
  const wide = width - Math.max(5 * size, side.width + 2 * size);
  for (const [name, axis] of Object.entries(layout)) {
    if (!/^[xy]axis/.test(name) || !axis.title?.text) continue;
    const [from, to] = axis.domain ?? [0, 1];
    const length = (name[0] === "x" ? wide : tall - 4 * size) * (to - from);
    axis.title.text = wrapped(axis.title.text, length, size);
  }
  Object.assign(layout, { width, height: tall, template: template(size, colours(dark)) });
  return { data, layout };
}
