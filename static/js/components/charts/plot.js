// A plot keeps itself fitted to its box, its type size and the colour scheme.

import { Unreachable } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { _, page } from "../../core/page.js";
import { paced } from "../../core/timing.js";
import { drawFigure } from "./draw.js";

/** @import { Layer } from "./layers.js" */

const darkScreen = matchMedia("screen and (prefers-color-scheme: dark)");
const mouse = matchMedia("(pointer: fine)");

/** @type {Promise<typeof Plotly> | null} */
let loading = null;

/**
 * Plotly is large, so the page does not wait for it. A failed download is tried again. The page
 * starts with its small bundle, and takes the whole once a `figure` needs that, as a plug-in's may.
 * @param {Plotly.Figure | null} [figure]
 */
export function loadPlotly(figure) {
  const whole = page.whole_plotly;
  const isLacking = whole && figure?.data.some(({ type = "scatter" }) => !whole.unless.includes(type));
  if (isLacking && page.plotly !== whole.url) [page.plotly, loading] = [whole.url, null];
  return (loading ??= new Promise((resolve, reject) => {
    const onerror = () => {
      loading = null;
      reject(new Unreachable());
    };
    const script = el("script", { src: page.plotly, onload: () => resolve(Plotly), onerror });
    script.async = false; // The small bundle must not run after the whole.
    document.head.append(script);
  }));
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
  /** @type {Layer[] | undefined} */
  let layers;
  /** @type {(() => unknown) | null} */
  let label = null;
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
    await loadPlotly(figure).finally(() => delete box.dataset.awaiting);
    const space = measure();
    if (!space.width || !figure) return;
    drawnFor = JSON.stringify(space);
    const first = !canvas.data;
    // A new search zooms out, so that its match is in view.
    const uirevision = `${revision}/${rows && [...rows][0]}`;
    // Under a finger, dragging must scroll the page.
    const layout = { dragmode: mouse.matches && "zoom", uirevision };
    label = null;
    label = await drawFigure(canvas, figure, space, { layers, rows }, { layout, still });
    if (figure && first && !still) listen();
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
    for (const event of ["plotly_relayout", "plotly_restyle"]) canvas.on(event, () => void label?.());
  }

  const refit = () => canvas.data && drawnFor !== JSON.stringify(measure()) && draw();
  const observer = new ResizeObserver(refit);
  // A drawn chart holds its box open, so only something empty can tell that less height is offered.
  const gauge = box.appendChild(el("span"));
  Object.assign(gauge.style, { position: "absolute", top: 0, width: "1px", minHeight: "inherit", visibility: "hidden" });
  for (const node of [box, gauge]) observer.observe(node);
  darkScreen.addEventListener("change", refit);

  return {
    /**
     * Zoom and hidden series last for as long as `key` stays the same.
     * @param {Plotly.Figure} next
     * @param {string} key
     * @param {Layer[]} [shown] By default, every layer is drawn.
     */
    show(next, key, shown) {
      if (key !== revision) onZoom?.(false);
      [figure, revision, layers] = [next, key, shown];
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
