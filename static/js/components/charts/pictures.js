// This module saves a chart as a picture, which is light and of one size on any screen.

import { el } from "../../core/dom.js";
import { save } from "../../core/save.js";
import { loadPlotly } from "./plot.js";
import { styledFigure, wrapped } from "./theme.js";

const INCH = 96; // pixels
const SLIDE = { width: 1200, height: 800, size: 18, dark: false, slide: true };
// One column of a two-column paper. Axis titles are 8.25 points, and no other type is under 7.
const COLUMN = { width: 3.25 * INCH, height: 3.25 * INCH, size: 11, dark: false };
const DOTS_PER_INCH = 600;
// This is a PNG's pHYs chunk for that resolution, with its checksum. It goes after the header.
const [RESOLUTION, PNG_HEADER] = ["000000097048597300005c4600005c460114944341", 33];

/** @param {string} address A data: address. The page's policy lets no script fetch one. */
const payload = (address) => address.slice(address.indexOf(",") + 1);
/** @param {string} address */
const svgOf = (address) => new DOMParser().parseFromString(decodeURIComponent(payload(address)), "image/svg+xml").documentElement;

/** @type {(chart: Api.Figure, format: string, focused: boolean) => Promise<string>} */
async function forSlide({ title, figure }, format, focused) {
  const Plotly = await loadPlotly();
  const { data, layout, legendHeight } = styledFigure(figure, SLIDE, focused);
  // At this width, a legend under the plot seldom has fewer than two columns.
  layout.height += Math.round(legendHeight / 2);
  const text = wrapped(el("p", {}, title).innerHTML, 1140, 24);
  layout.title = { text, font: { size: 24 }, x: 0.02, xref: "container" };
  layout.margin = { t: 90, l: 110, r: 32, b: 90, ...layout.margin };
  return Plotly.toImage({ data, layout }, { format, width: layout.width, height: layout.height, scale: format === "png" ? 2 : 1 });
}

/**
 * The file states its size in inches. It has no title, since a paper gives that in the caption.
 * @type {(chart: Api.Figure, format: string, focused: boolean) => Promise<Blob>}
 */
async function forColumn({ figure }, format, focused) {
  const Plotly = await loadPlotly();
  const { data, layout, legendHeight } = styledFigure(figure, COLUMN, focused);
  /** @type {(format: string, height: number, scale?: number) => Promise<string>} */
  const draw = (format, height, scale = 1) => Plotly.toImage({ data, layout }, { format, width: COLUMN.width, height, scale });
  // Only Plotly can measure the legend, so a first drawing gives it ample space.
  const legend = svgOf(await draw("svg", layout.height + legendHeight)).querySelector(".legend .bg");
  const height = layout.height + Math.ceil(Number(legend?.getAttribute("height") ?? 0));
  if (format === "png") {
    const bytes = Uint8Array.from(atob(payload(await draw("png", height, DOTS_PER_INCH / INCH))), (byte) => byte.charCodeAt(0));
    const resolution = Uint8Array.from(RESOLUTION.match(/../g) ?? [], (byte) => parseInt(byte, 16));
    return new Blob([bytes.slice(0, PNG_HEADER), resolution, bytes.slice(PNG_HEADER)], { type: "image/png" });
  }
  const picture = svgOf(await draw("svg", height));
  picture.setAttribute("width", `${COLUMN.width / INCH}in`);
  picture.setAttribute("height", `${(height / INCH).toFixed(3)}in`);
  return new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
}

/**
 * @param {Api.Figure} chart
 * @param {string} ending This is "png" or "svg", after "column." for a paper's column.
 * @param {string} name The start of the file's name.
 * @param {boolean} focused
 */
export async function savePicture(chart, ending, name, focused) {
  const make = ending.startsWith("column.") ? forColumn : forSlide;
  save(await make(chart, ending.slice(-3), focused), `${name}-${chart.id}${make === forColumn ? "-" : "."}${ending}`);
}
