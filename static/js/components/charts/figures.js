// This module draws titled, captioned charts, each of which can be saved as a picture.

import { button, el, watchNearness } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { savePicture } from "./pictures.js";
import { createPlot } from "./plot.js";

/**
 * `name` starts the name of a saved picture. `onPoint` gets the row of a clicked mark.
 * @typedef {{name?: string, heading?: "h2" | "h3", onPoint?: (row: number) => void}} FigureOptions
 */

/**
 * @param {Api.Figure} chart
 * @param {FigureOptions} options
 */
function createFigure(chart, { name = "shiftlab", heading = "h3", onPoint }) {
  let key = "";
  let zooms = 0;
  let stale = false;
  let near = false;
  let focused = true;

  const title = el(heading);
  const caption = el("figcaption");
  const box = el("div", { class: "plot", role: "img" });
  const unzoom = button(_("Zoom out"), zoomOut, { hidden: true });
  const pictures = ["png", "svg"].map((format) =>
    button(format.toUpperCase(), () => savePicture(chart, format, name, focused), { class: "quiet picture" }),
  );
  const narrow = ["png", "svg"].map((format) => button(format.toUpperCase(), () => savePicture(chart, `column.${format}`, name, focused)));
  const paper = el("details", { class: "menu picture" }, el("summary", {}, _("For a paper")), el("div", {}, narrow));
  const others = button("", toggleFocus, { class: "quiet others" });
  const node = el("figure", {}, el("div", { class: "figure-head" }, title, unzoom, pictures, paper), box, others, caption);
  const plot = createPlot(box, { onPoint, onZoom: (zoomed) => (unzoom.hidden = !zoomed) });

  function draw() {
    stale = false;
    return plot.show(chart.figure, `${key}/${zooms}`, focused);
  }

  function offerOthers() {
    const count = new Set(chart.figure.data.filter(({ meta }) => meta?.recedes).map(({ name }) => name)).size;
    others.hidden = !count;
    others.textContent = focused ? _("Show the faded series too ({count})", { count }) : _("Fade what the finding leaves out");
  }

  function toggleFocus() {
    focused = !focused;
    offerOthers();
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
    /** @param {string} format */
    save: (format) => savePicture(chart, format, name, focused),
    /**
     * @param {Api.Figure} next
     * @param {string} nextKey
     */
    set(next, nextKey) {
      [chart, key, stale] = [next, nextKey, true];
      node.dataset.chart = chart.id;
      title.textContent = box.ariaLabel = chart.title;
      caption.textContent = chart.caption;
      offerOthers();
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
        const figure = old.get(chart.id) ?? createFigure(chart, options);
        figures.set(chart.id, figure);
        if (!old.has(chart.id)) figure.plot.highlight(rows);
        figure.set(chart, key);
        const there = container.children[place] ?? null;
        if (there !== figure.node) container.insertBefore(figure.node, there);
      });
      for (const figure of figures.values()) await figure.draw(!partial);
    },
    /** @param {Set<number> | null} next */
    highlight(next) {
      rows = next;
      for (const figure of figures.values()) figure.plot.highlight(rows);
    },
    /** @param {string} format */
    saveFirst: (format) => [...figures.values()][0]?.save(format),
  };
}
