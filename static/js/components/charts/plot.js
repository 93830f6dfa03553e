// A plot keeps itself fitted to its box, its type size and the colour scheme.

import { Unreachable } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { _, page } from "../../core/page.js";
import { paced } from "../../core/timing.js";
import { colours, styledFigure } from "./theme.js";

const darkScreen = matchMedia("screen and (prefers-color-scheme: dark)");
const mouse = matchMedia("(pointer: fine)");
const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };
// On a slide the legend takes its space from the plot, which keeps at least this many lines of type.
const LEAST_LINES = 13;
const LABEL_LINES = 4; // A found mark is labelled with this much of what the pointer shows.

/** @type {Promise<typeof Plotly> | null} */
let loading = null;

/** Plotly is large, so the page does not wait for it. A failed download is tried again. */
export function loadPlotly() {
  return (loading ??= new Promise((resolve, reject) => {
    const onerror = () => {
      loading = null;
      reject(new Unreachable());
    };
    document.head.append(el("script", { src: page.plotly, onload: () => resolve(Plotly), onerror }));
  }));
}

/**
 * Picks out the marks of `rows`, and makes sure that the first of them is in view with its numbers.
 * @param {Plotly.Figure} figure
 * @param {Set<number>} rows
 * @param {number} size
 */
function highlight({ data, layout }, rows, size) {
  const traces = data.filter((trace) => trace.meta?.rows);
  for (const trace of traces) {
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
  const { surface, edge } = colours(darkScreen.matches);
  const look = { bgcolor: surface, bordercolor: edge, arrowcolor: edge, borderpad: 4, align: "left", standoff: size / 2 };
  const isHigh = 2 * y > Math.min(...traces.flatMap(({ y }) => y)) + Math.max(...traces.flatMap(({ y }) => y));
  const place = { ax: 0, ay: (isHigh ? 2 : -2) * size, yanchor: isHigh ? "top" : "bottom" };
  layout.annotations = [...(layout.annotations ?? []), { x, y, text: text.split("<br>", LABEL_LINES).join("<br>"), ...look, ...place }];
}

/**
 * The style sheet gives `box` its type size and, as `min-height`, the height of the plot without
 * its legend. With `--fit: slide` that is all the height there is.
 * @param {HTMLElement} box
 * @param {object} [options]
 * @param {(row: number) => void} [options.onPoint] This gets the row of a clicked point.
 * @param {(zoomed: boolean) => void} [options.onZoom]
 * @param {boolean} [options.still] A still plot is a picture, with no hover or zoom.
 */
export function createPlot(box, { onPoint, onZoom, still = false } = {}) {
  const canvas = /** @type {Plotly.Canvas} */ (box.appendChild(/** @type {HTMLElement} */ (el("div"))));
  /** @type {Plotly.Figure | null} */
  let figure = null;
  /** @type {Set<number> | null} */
  let rows = null;
  let revision = "";
  let isFocused = false;
  let legend = { drawnFor: "", height: 0 };
  let drawnFor = "";
  if (!("Plotly" in window)) box.dataset.awaiting = _("Loading the chart…");

  function measure() {
    const style = getComputedStyle(box);
    const [size, height] = [parseFloat(style.fontSize), Math.round(parseFloat(style.minHeight))];
    const slide = style.getPropertyValue("--fit") === "slide";
    return { width: box.clientWidth, height, size, slide, dark: darkScreen.matches };
  }

  const draw = paced(async () => {
    if (!figure) return;
    const Plotly = await loadPlotly().finally(() => delete box.dataset.awaiting);
    const space = measure();
    if (!space.width || !figure) return;
    drawnFor = JSON.stringify(space);
    const first = !canvas.data;
    const { data, layout, legendHeight } = styledFigure(figure, space, isFocused && !rows);
    if (rows) highlight({ data, layout }, rows, space.size);
    // A new search zooms out, so that its match is in view.
    const uirevision = `${revision}/${rows && [...rows][0]}`;
    // Under a finger, dragging must scroll the page.
    Object.assign(layout, { dragmode: mouse.matches && "zoom", uirevision });
    // The legend gets space of its own, so that eleven methods do not squash the plot. Only Plotly
    // can measure it, and Plotly throws if it leaves the axes no space: so a new one starts ample.
    const bare = layout.height;
    const legendKey = JSON.stringify([space, data.map(({ name, showlegend }) => [name, showlegend])]);
    if (legendKey !== legend.drawnFor) legend = { drawnFor: legendKey, height: legendHeight };
    /** @param {number} under */
    const heightWith = (under) => (space.slide ? Math.max(bare, under + LEAST_LINES * space.size) : bare + under);
    layout.height = heightWith(legend.height);
    await Plotly.react(canvas, data, layout, { ...CONFIG, staticPlot: still });
    if (!figure) return;
    const under = layout.legend.orientation === "h" && canvas.querySelector(".legend .bg");
    const needed = under ? Math.ceil(Number(under.getAttribute("height"))) : 0;
    if (needed !== legend.height) {
      legend.height = needed;
      await Plotly.relayout(canvas, { height: heightWith(needed) });
    }
    if (first && !still) listen();
  }, 0);

  function listen() {
    /** @param {{points: any[]}} event */
    const rowOf = ({ points: [point] }) => point.data.meta?.rows?.[point.pointNumber];
    canvas.on("plotly_click", (event) => rowOf(event) !== undefined && onPoint?.(rowOf(event)));
    canvas.on("plotly_hover", (event) => box.classList.toggle("pointing", rowOf(event) !== undefined));
    canvas.on("plotly_unhover", () => box.classList.remove("pointing"));
    canvas.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((name) => name.endsWith("range[0]"))) onZoom?.(true);
    });
  }

  const refit = () => canvas.data && drawnFor !== JSON.stringify(measure()) && draw();
  const observer = new ResizeObserver(refit);
  observer.observe(box);
  darkScreen.addEventListener("change", refit);

  return {
    /**
     * Zoom and hidden series last for as long as `key` stays the same.
     * @param {Plotly.Figure} next
     * @param {string} key
     * @param {boolean} [focused] This fades the series that the finding does not speak of.
     */
    show(next, key, focused = false) {
      if (key !== revision) onZoom?.(false);
      [figure, revision, isFocused] = [next, key, focused];
      return draw();
    },
    /** @param {Set<number> | null} next */
    highlight(next) {
      if (rows !== next) onZoom?.(false);
      rows = next;
      if (canvas.data?.some((trace) => trace.meta?.rows)) draw();
    },
    remove() {
      figure = null;
      observer.disconnect();
      darkScreen.removeEventListener("change", refit);
      if (canvas.data) Plotly.purge(canvas);
    },
  };
}
