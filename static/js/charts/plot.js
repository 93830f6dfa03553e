// A plot keeps itself fitted to its box, its type size and the colour scheme.

import { Unreachable } from "../api.js";
import { el } from "../dom.js";
import { page } from "../page.js";
import { paced } from "../timing.js";
import { styledFigure } from "./theme.js";

const darkScreen = matchMedia("screen and (prefers-color-scheme: dark)");
const mouse = matchMedia("(pointer: fine)");
const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };
// On a slide the legend takes its space from the plot, which keeps at least this many lines of type.
const LEAST_LINES = 13;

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
 * @param {Plotly.Trace[]} data
 * @param {Set<number>} rows
 * @param {number} size
 */
function highlight(data, rows, size) {
  for (const trace of data) {
    if (!trace.meta?.rows) continue;
    /** @type {number[]} */
    const drawn = trace.meta.rows;
    trace.selectedpoints = drawn.flatMap((row, point) => (rows.has(row) ? [point] : []));
    const larger = trace.type === "bar" || rows.size > 200 ? {} : { size: size * 0.9 };
    trace.selected = { marker: { opacity: 1, ...larger } };
    trace.unselected = { marker: { opacity: 0.1 } };
  }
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
  let legend = { drawnFor: "", height: 0 };
  let drawnFor = "";

  function measure() {
    const style = getComputedStyle(box);
    const [size, height] = [parseFloat(style.fontSize), Math.round(parseFloat(style.minHeight))];
    const slide = style.getPropertyValue("--fit") === "slide";
    return { width: box.clientWidth, height, size, slide, dark: darkScreen.matches };
  }

  const draw = paced(async () => {
    if (!figure) return;
    const Plotly = await loadPlotly();
    const space = measure();
    if (!space.width || !figure) return;
    drawnFor = JSON.stringify(space);
    const first = !canvas.data;
    const { data, layout, legendHeight } = styledFigure(figure, space);
    if (rows) highlight(data, rows, space.size);
    // Under a finger, dragging must scroll the page.
    Object.assign(layout, { dragmode: mouse.matches && "zoom", uirevision: revision });
    // The legend gets space of its own, so that eleven methods do not squash the plot. Only Plotly
    // can measure it, and Plotly throws if it leaves the axes no space: so a new one starts ample.
    const bare = layout.height;
    const entries = JSON.stringify([space, data.map(({ name }) => name)]);
    if (entries !== legend.drawnFor) legend = { drawnFor: entries, height: legendHeight };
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
     */
    show(next, key) {
      if (key !== revision) onZoom?.(false);
      [figure, revision] = [next, key];
      return draw();
    },
    /** @param {Set<number> | null} next */
    highlight(next) {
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
