// This module reads what the sandbox reports of a run. It keeps only short texts and finite numbers.

const MAX_REPORT = 1_000_000;

/**
 * @typedef {{title: string, images: {pixels: number[], caption: string, marked: boolean}[]}} Digits
 * @typedef {{title: string, labels: string[], points: number[][]}} Curve
 */

/** @type {(value: unknown, most?: number) => string} */
export const text = (value, most = 1000) => (typeof value === "string" ? value.slice(0, most) : "");
/** @type {(value: unknown, most: number) => any[]} */
const list = (value, most) => (Array.isArray(value) ? value.slice(0, most) : []);
/** @param {unknown} value */
const shade = (value) => (typeof value === "number" && value > 0 ? Math.min(value, 1) : 0);

/**
 * @param {any} given
 * @returns {Digits | Curve}
 */
function picture(given) {
  const title = text(given?.title, 200);
  if (given?.type === "curve") {
    const heights = list(given.y, 2000);
    const points = list(given.x, 2000).map((x, i) => [x, heights[i]]);
    return { title, labels: [text(given.x_label, 60), text(given.y_label, 60)], points: points.filter((point) => point.every(Number.isFinite)) };
  }
  /** @param {any} image */
  const digit = (image) => ({ pixels: list(image?.pixels, 64).map(shade), caption: text(image?.caption, 60), marked: image?.marked === true });
  return { title, images: list(given?.images, 24).map(digit) };
}

/**
 * Gives null for what is no report at all.
 * @param {unknown} json
 */
export function readReport(json) {
  try {
    const { ok, error, warnings, pictures } = JSON.parse(text(json, MAX_REPORT));
    /** @type {number | null} */
    const line = Number.isInteger(error?.line) ? error.line : null;
    return {
      error: ok === true ? null : { message: text(error.message), line, traceback: text(error.traceback, 8000) },
      warnings: list(warnings, 10).map((warning) => text(warning)),
      pictures: list(pictures, 6).map(picture),
    };
  } catch {
    return null;
  }
}
