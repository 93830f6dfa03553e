// This module measures and wraps a chart's text, which is in Plotly's markup.

export const SMALL = 0.93; // ticks, labels and the legend, against an axis title

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

export const fontFamily = () => getComputedStyle(document.body).fontFamily;

/**
 * Gives the lines of `text` as they read, without tags or entities.
 * @param {string} text
 */
export const linesOf = (text) =>
  text.split("<br>").map((line) => (/[<&]/.test(line) ? (new DOMParser().parseFromString(line, "text/html").body.textContent ?? "") : line));

/** @type {(text: string, size: number, weight?: number) => number} */
export function widthOf(text, size, weight = 400) {
  ruler.font = `${weight} ${size}px ${fontFamily()}`;
  return Math.max(...linesOf(text).map((line) => ruler.measureText(line).width));
}

/**
 * Plotly never wraps a label, so on a phone a long one would run off the chart.
 * @type {(text: string, space: number, size: number, weight?: number) => string}
 */
export function wrapped(text, space, size, weight) {
  if (text.includes("<")) return text;
  const lines = [""];
  // A share stays with what it is a share of, as in "10% Critics".
  for (const word of text.match(/[\d.]+% [A-Z]\w*\s*|\p{sc=Han}[，。）、：]?|[^\s\p{sc=Han}]+\s*|\s+/gu) ?? []) {
    if (lines.at(-1) && widthOf(lines.at(-1) + word.trimEnd(), size, weight) > space) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines.map((line) => line.trim()).join("<br>");
}
