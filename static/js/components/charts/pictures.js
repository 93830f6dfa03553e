// This module saves a chart as a picture, which is light and of one size on any screen.

import { el } from "../../core/dom.js";
import { save } from "../../core/save.js";
import { drawFigure } from "./draw.js";
import { loadPlotly } from "./plot.js";
import { wrapped } from "./type.js";

/** @import { View } from "./draw.js" */
/** @import { Space } from "./theme.js" */

const INCH = 96; // pixels
const SLIDE = { width: 1200, height: 800, size: 18, dark: false, slide: true };
// One column of a two-column paper. Axis titles are 8.25 points, and no other type is under 7.
const COLUMN = { width: 3.25 * INCH, height: 3.25 * INCH, size: 11, dark: false };
const DOTS_PER_INCH = 600;
// This is a PNG's pHYs chunk for that resolution, with its checksum. It goes after the header.
const [RESOLUTION, PNG_HEADER] = ["000000097048597300005c4600005c460114944341", 33];

/** @param {HTMLElement} svg */
const sizeOf = (svg) => ["width", "height"].map((side) => Number(svg.getAttribute(side)));

/**
 * Draws the chart out of sight, and gives it as an SVG element.
 * @type {(figure: Plotly.Figure, space: Space, view: View, layout?: Plotly.Layout) => Promise<HTMLElement>}
 */
async function asSvg(figure, space, view, layout) {
  const Plotly = await loadPlotly();
  const canvas = /** @type {Plotly.Canvas} */ (document.body.appendChild(/** @type {HTMLElement} */ (el("div", { "aria-hidden": "true" }))));
  Object.assign(canvas.style, { position: "fixed", top: 0, right: "100%", width: `${space.width}px` });
  try {
    await drawFigure(canvas, figure, space, view, { layout, still: true });
    // Plotly.toImage would draw the figure afresh, without its labels.
    const svg = new DOMParser().parseFromString(Plotly.Snapshot.toSVG(canvas, "svg"), "image/svg+xml").documentElement;
    svg.setAttribute("viewBox", `0 0 ${sizeOf(svg).join(" ")}`);
    return svg;
  } finally {
    Plotly.purge(canvas);
    canvas.remove();
  }
}

/** @param {HTMLElement} svg */
const svgFile = (svg) => new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });

/** @type {(svg: HTMLElement, scale: number) => Promise<Blob>} */
async function pngFile(svg, scale) {
  const image = new Image();
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror, src: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}` }));
  const [width, height] = sizeOf(svg).map((side) => Math.round(side * scale));
  const canvas = el("canvas", { width, height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, width, height);
  return new Promise((resolve) => canvas.toBlob((blob) => resolve(/** @type {Blob} */ (blob))));
}

/** @type {(chart: Api.Figure, format: string, view: View) => Promise<Blob>} */
async function forSlide({ title, figure }, format, view) {
  const text = wrapped(el("p", {}, title).innerHTML, 1140, 24);
  const layout = { title: { text, font: { size: 24 }, x: 0.02, xref: "container" }, margin: { t: 100, l: 110, r: 48, b: 90 } };
  const svg = await asSvg(figure, SLIDE, view, layout);
  return format === "png" ? pngFile(svg, 2) : svgFile(svg);
}

/**
 * The file states its size in inches. It has no title, since a paper gives that in the caption.
 * @type {(chart: Api.Figure, format: string, view: View) => Promise<Blob>}
 */
async function forColumn({ figure }, format, view) {
  const svg = await asSvg(figure, COLUMN, view);
  if (format === "png") {
    const png = await pngFile(svg, DOTS_PER_INCH / INCH);
    const resolution = Uint8Array.from(RESOLUTION.match(/../g) ?? [], (byte) => parseInt(byte, 16));
    return new Blob([png.slice(0, PNG_HEADER), resolution, png.slice(PNG_HEADER)], { type: "image/png" });
  }
  const [width, height] = sizeOf(svg);
  svg.setAttribute("width", `${width / INCH}in`);
  svg.setAttribute("height", `${(height / INCH).toFixed(3)}in`);
  return svgFile(svg);
}

/**
 * @param {Api.Figure} chart
 * @param {string} ending This is "png" or "svg", after "column." for a paper's column.
 * @param {string} name The start of the file's name.
 * @param {View} view
 */
export async function savePicture(chart, ending, name, view) {
  const make = ending.startsWith("column.") ? forColumn : forSlide;
  save(await make(chart, ending.slice(-3), view), `${name}-${chart.id}${make === forColumn ? "-" : "."}${ending}`);
}
