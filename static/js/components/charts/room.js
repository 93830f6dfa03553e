// This module knows which pixels of a chart are taken, and finds free room for a label.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{left: number, top: number, width: number, height: number}} Box */
/** @typedef {Point & {radius: number, cost?: number}} Anchor A label may stand beside it, at some `cost`. */

const CELL = 3; // pixels
const NOBODY = -1; // the owner of whatever belongs to no series
/** @type {[across: number, down: number][]} */
export const [RIGHT, LEFT, ABOVE, BELOW] = [[1, 0], [-1, 0], [0, -1], [0, 1]];
/** @type {[number, number][]} */
export const CORNERS = [[-1, -1], [1, -1], [1, 1], [-1, 1]];

/** @type {(box: Box, by: number) => Box} */
const grown = ({ left, top, width, height }, by) => ({ left: left - by, top: top - by, width: width + 2 * by, height: height + 2 * by });

/** @type {(box: Box, point: Point) => Point} */
export const nearestIn = ({ left, top, width, height }, { x, y }) => ({
  x: Math.min(Math.max(x, left), left + width),
  y: Math.min(Math.max(y, top), top + height),
});

/**
 * Gives points from `from` to `to`, at most `step` pixels apart.
 * @type {(from: Point, to: Point, step?: number) => Point[]}
 */
export function along(from, to, step = CELL) {
  // A zoomed chart's lines run far outside it.
  const count = Math.min(Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / step), 3000) || 1;
  return Array.from({ length: count + 1 }, (_, k) => ({ x: from.x + ((to.x - from.x) * k) / count, y: from.y + ((to.y - from.y) * k) / count }));
}

/**
 * @param {Box} bounds No label leaves this box.
 * @param {number} size The type size, which is the unit of distance.
 */
export function createRoom(bounds, size) {
  const [columns, rows] = [Math.ceil((bounds.left + bounds.width) / CELL) + 1, Math.ceil((bounds.top + bounds.height) / CELL) + 1];
  const owners = new Int16Array(columns * rows);

  /** @type {(box: Box, visit: (cell: number) => void) => void} */
  function cells({ left, top, width, height }, visit) {
    const [last, lowest] = [Math.min((left + width) / CELL, columns - 1), Math.min((top + height) / CELL, rows - 1)];
    for (let row = Math.max(Math.floor(top / CELL), 0); row <= lowest; row++) {
      for (let column = Math.max(Math.floor(left / CELL), 0); column <= last; column++) visit(row * columns + column);
    }
  }

  /** @type {(point: Point, radius: number) => Box} */
  const around = ({ x, y }, radius) => grown({ left: x, top: y, width: 0, height: 0 }, radius);

  /** @type {(box: Box, except?: number) => number} */
  function taken(box, except = 0) {
    let count = 0;
    cells(box, (cell) => (count += Number(owners[cell] !== 0 && owners[cell] !== except)));
    return count;
  }

  /** @type {(box: Box, owner?: number) => void} */
  const occupy = (box, owner = NOBODY) => cells(box, (cell) => (owners[cell] = owner));

  /** @type {(from: Point, to: Point, owner: number) => number} This counts what of others a line would cross. */
  const crossed = (from, to, owner) => along(from, to).filter((point) => taken(around(point, 0), owner)).length;

  return {
    occupy,
    crossed,
    /** @type {(point: Point, radius: number, owner?: number) => void} */
    occupyMark: (point, radius, owner) => occupy(around(point, radius), owner),
    /** @type {(from: Point, to: Point, owner?: number) => void} */
    occupyLine: (from, to, owner) => along(from, to).forEach((point) => occupy(around(point, 0.5), owner)),

    /**
     * Gives the best free box of this width and height, or nothing. Near beats far, an early side
     * beats a late one, and a place among other series' marks is the last resort.
     * @param {{width: number, height: number}} label
     * @param {Anchor[]} anchors
     * @param {[number, number][]} sides
     * @param {{owner?: number, gaps?: number[], before?: number, must?: boolean}} [options] `gaps` are distances from an
     *   anchor, in type sizes. The label ends `before` this distance from the left. One that
     *   `must` be written covers as little as it can.
     */
    find({ width, height }, anchors, sides, { owner = 0, gaps = [0.25], before = bounds.left + bounds.width, must = false } = {}) {
      /** @type {{box: Box, anchor: Anchor, gap: number, cost: number} | undefined} */
      let best;
      for (const gap of gaps) {
        for (const anchor of anchors) {
          sides.forEach(([across, down], rank) => {
            let cost = (anchor.cost ?? 0) + rank + 6 * gap;
            if (best && cost >= best.cost) return;
            const reach = anchor.radius + (gap * size) / (Math.hypot(across, down) || 1) + CELL / 2;
            const wanted = anchor.x + across * reach + ((across - 1) * width) / 2;
            // A label above or below its mark slides along, to stay in the chart.
            const left = down ? Math.min(Math.max(wanted, bounds.left), before - width) : wanted;
            const box = { left, top: anchor.y + down * reach + ((down - 1) * height) / 2, width, height };
            const isInside = left >= bounds.left && left + width <= before;
            if (!isInside || box.top < bounds.top || box.top + height > bounds.top + bounds.height) return;
            const covered = taken(grown(box, -1));
            if (covered && !must) return;
            cost += covered;
            if (owner) cost += Math.min(taken(grown(box, 0.7 * size), owner), 30) / 2 + 2 * crossed(anchor, nearestIn(box, anchor), owner);
            if (!best || cost < best.cost) best = { box, anchor, gap, cost };
          });
        }
      }
      return best;
    },
  };
}

/**
 * Moves labels of these `heights` as little as it takes from their `wanted` centres, which are in
 * order, so that none overlaps or passes `top` or `bottom`. Gives their tops.
 * @type {(wanted: number[], heights: number[], top: number, bottom: number) => number[]}
 */
export function stacked(wanted, heights, top, bottom) {
  /** @type {{tops: number[], height: number}[]} For each member, where it would like the stack's top. */
  const stacks = [];
  const topOf = (/** @type {typeof stacks[0]} */ { tops, height }) =>
    Math.max(top, Math.min(tops.reduce((sum, one) => sum + one) / tops.length, bottom - height));
  wanted.forEach((centre, place) => {
    let stack = { tops: [centre - heights[place] / 2], height: heights[place] };
    for (let above; (above = stacks.at(-1)) && topOf(above) + above.height > topOf(stack); stacks.pop()) {
      const { tops, height } = above;
      stack = { tops: [...tops, ...stack.tops.map((one) => one - height)], height: height + stack.height };
    }
    stacks.push(stack);
  });
  let place = 0;
  return stacks.flatMap((stack) => {
    let next = topOf(stack);
    return stack.tops.map(() => (next += heights[place]) - heights[place++]);
  });
}
