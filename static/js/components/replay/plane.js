// A two-class model on a plane: its answer as a tint, its boundary as a line, and its training points.

import { el, setText, svg } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { around, blend } from "./values.js";

const CLASS_COLOURS = [[42, 127, 193], [213, 94, 0]];
const STRONGEST_TINT = 0.3;

/**
 * Traces where a mesh's values cross zero, by marching squares. The path counts in columns and rows.
 * @param {number[][]} mesh
 */
export function zeroContour(mesh) {
  let path = "";
  for (let row = 0; row + 1 < mesh.length; row++) {
    for (let column = 0; column + 1 < mesh[0].length; column++) {
      const corners = [[column, row], [column + 1, row], [column + 1, row + 1], [column, row + 1]];
      const crossings = corners.flatMap(([x1, y1], i) => {
        const [x2, y2] = corners[(i + 1) % 4];
        const [from, to] = [mesh[y1][x1], mesh[y2][x2]];
        if (from > 0 === to > 0) return [];
        const share = from / (from - to);
        return `${blend(x1, x2, share).toFixed(2)} ${blend(y1, y2, share).toFixed(2)}`;
      });
      path += crossings.map((point, i) => (i % 2 ? "L" : "M") + point).join("");
    }
  }
  return path;
}

/**
 * Paints one pixel for each point of the mesh. The browser smooths them as it enlarges the canvas.
 * @param {HTMLCanvasElement} canvas
 * @param {number[][]} margins
 */
function tint(canvas, margins) {
  const pixels = margins.flat().flatMap((margin) => [
    ...CLASS_COLOURS[Number(margin > 0)],
    255 * STRONGEST_TINT * Math.abs(Math.tanh(margin / 2)),
  ]);
  canvas.getContext("2d")?.putImageData(new ImageData(Uint8ClampedArray.from(pixels), canvas.width), 0, 0);
}

/**
 * The two classes differ in shape as well as in colour.
 * @param {number} x
 * @param {number} y
 * @param {number | null} label
 */
function point(x, y, label) {
  if (label === null) return svg("circle", { class: "unlabelled", cx: x, cy: y, r: 0.2 });
  const fill = `rgb(${CLASS_COLOURS[label]})`;
  return label
    ? svg("rect", { x: x - 0.3, y: y - 0.3, width: 0.6, height: 0.6, fill })
    : svg("circle", { cx: x, cy: y, r: 0.34, fill });
}

/**
 * @param {Replay.Plane[]} history
 * @returns {Replay.View}
 */
export function planeView(history) {
  const { x, y, points, labels, radius, margins } = history[0];
  const [width, height] = [margins[0].length, margins.length];
  const scale = (width - 1) / (x[1] - x[0]);
  const places = points.map((p) => [(p[0] - x[0]) * scale, ((y[1] - p[1]) * (height - 1)) / (y[1] - y[0])]);
  const rings = places.map(([cx, cy]) => svg("circle", { class: "fooled", cx, cy, r: 0.66 }));
  const [canvas, boundary, count] = [el("canvas", { width, height }), svg("path", { class: "boundary" }), el("p")];
  const ball = { cx: radius * scale + 0.5, cy: height - 1.5 - radius * scale };
  const drawing = svg(
    "svg",
    { viewBox: `-0.5 -0.5 ${width} ${height}` },
    rings,
    places.map((place, i) => point(place[0], place[1], labels[i])),
    boundary,
    radius > 0 && [
      svg("circle", { class: "ball", ...ball, r: radius * scale }),
      svg("text", { x: ball.cx, y: ball.cy }, "ε"),
    ],
  );
  const total = labels.filter((label) => label !== null).length;

  /** @param {number} position */
  function draw(position) {
    const [from, to, share] = around(history, position);
    const mesh = from.margins.map((row, i) => row.map((value, j) => blend(value, to.margins[i][j], share))).reverse();
    tint(canvas, mesh);
    boundary.setAttribute("d", zeroContour(mesh));
    const fooled = new Set(from.fooled);
    rings.forEach((ring, i) => ring.setAttribute("visibility", fooled.has(i) ? "visible" : "hidden"));
    setText(count, _("Wrong under attack: {count} of {total} points", { count: fooled.size, total }));
  }

  const picture = el("div", { "aria-hidden": "true" }, canvas, drawing);
  return { node: el("div", { class: "replay-plane" }, picture, count), draw };
}
