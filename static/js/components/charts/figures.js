// This module draws titled, captioned charts, each of which can be saved as a picture.

import { button, el, watchNearness } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { LAYERS, captionOf, layersOf } from "./layers.js";
import { savePicture } from "./pictures.js";
import { createPlot } from "./plot.js";

/** @import { Layer } from "./layers.js" */

/**
 * `name` starts the name of a saved picture. `onPoint` gets the row of a clicked mark. A chart
 * opens with its `layers`, and `onLayers` hears when the reader chooses others.
 * @typedef {{name?: string, heading?: "h2" | "h3", onPoint?: (row: number) => void, layers?: Layer[], onLayers?: (layers: Layer[]) => void}} FigureOptions
 */

/**
 * @param {Api.Figure} chart
 * @param {FigureOptions} options
 */
function createFigure(chart, { name = "shiftlab", heading = "h3", onPoint, layers = ["intervals", "references"], onLayers }) {
  let key = "";
  let zooms = 0;
  let stale = false;
  let near = false;
  /** @type {Set<number> | null} */
  let rows = null;

  /** @param {string} format */
  const save = (format) => savePicture(chart, format, name, { layers, rows });
  const title = el(heading);
  const caption = el("figcaption");
  const box = el("div", { class: "plot", role: "img" });
  const unzoom = button(_("Zoom out"), zoomOut, { hidden: true });
  const pictures = ["png", "svg"].map((format) => button(format.toUpperCase(), () => save(format), { class: "quiet picture" }));
  const narrow = ["png", "svg"].map((format) => button(format.toUpperCase(), () => save(`column.${format}`)));
  const paper = el("details", { class: "menu picture" }, el("summary", {}, _("For a paper")), el("div", {}, narrow));
  const titles = { intervals: _("Intervals"), references: _("References"), series: _("Every series") };
  const ticks = LAYERS.map((layer) => el("input", { type: "checkbox", value: layer, checked: layers.includes(layer), onchange: chooseLayers }));
  const offers = LAYERS.map((layer, place) => el("label", {}, ticks[place], titles[layer]));
  const foot = el("div", { class: "layers", role: "group", "aria-label": _("Show in the chart") }, offers);
  const node = el("figure", {}, el("div", { class: "figure-head" }, title, unzoom, pictures, paper), box, foot, caption);
  const plot = createPlot(box, { onPoint, onZoom: (zoomed) => (unzoom.hidden = !zoomed) });

  function draw() {
    stale = false;
    return plot.show(chart.figure, `${key}/${zooms}`, layers);
  }

  function describe() {
    const offered = layersOf(chart.figure);
    LAYERS.forEach((layer, place) => (offers[place].hidden = !offered.includes(layer)));
    foot.hidden = !offered.length;
    caption.textContent = captionOf(chart, layers);
  }

  function chooseLayers() {
    layers = LAYERS.filter((_layer, place) => ticks[place].checked);
    onLayers?.(layers);
    describe();
    draw();
  }

  function zoomOut() {
    zooms++;
    draw();
  }

  watchNearness(node, (now) => (near = now) && stale && draw());

  return {
    node,
    plot,
    save,
    /** @param {Set<number> | null} next */
    highlight: (next) => plot.highlight((rows = next)),
    /**
     * @param {Api.Figure} next
     * @param {string} nextKey
     */
    set(next, nextKey) {
      [chart, key, stale] = [next, nextKey, true];
      node.dataset.chart = chart.id;
      title.textContent = box.ariaLabel = chart.title;
      describe();
    },
    /** @param {boolean} evenOffScreen */
    draw: (evenOffScreen) => stale && (near || evenOffScreen) && draw(),
  };
}

/**
 * Holds the charts of one container. A chart that stays is updated in place, so nothing jumps.
 * @param {HTMLElement} container
 * @param {FigureOptions} [options]
 */
export function createFigures(container, options = {}) {
  /** @type {Map<string, ReturnType<typeof createFigure>>} */
  let figures = new Map();
  /** @type {Set<number> | null} */
  let rows = null;
  let { layers } = options;

  /** @param {Layer[]} chosen A chart that takes another's place opens with the layers chosen there. */
  function onLayers(chosen) {
    layers &&= chosen;
    options.onLayers?.(chosen);
  }

  return {
    /**
     * Zoom lasts for as long as `key` stays the same. While a run is `partial`, charts off screen
     * wait until they are scrolled to.
     * @param {Api.Figure[]} charts
     * @param {string} [key]
     */
    async show(charts, key = "", partial = false) {
      const old = figures;
      figures = new Map();
      for (const [id, figure] of old) {
        if (charts.some((chart) => chart.id === id)) continue;
        figure.plot.remove();
        figure.node.remove();
      }
      charts.forEach((chart, place) => {
        const figure = old.get(chart.id) ?? createFigure(chart, { ...options, layers, onLayers });
        figures.set(chart.id, figure);
        if (!old.has(chart.id)) figure.highlight(rows);
        figure.set(chart, key);
        const there = container.children[place] ?? null;
        if (there !== figure.node) container.insertBefore(figure.node, there);
      });
      for (const figure of figures.values()) await figure.draw(!partial);
    },
    /** @param {Set<number> | null} next */
    highlight(next) {
      rows = next;
      for (const figure of figures.values()) figure.highlight(rows);
    },
    /** @param {string} format */
    saveFirst: (format) => [...figures.values()][0]?.save(format),
  };
}
