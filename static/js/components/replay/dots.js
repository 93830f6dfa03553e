// Examples as dots that slide along an axis, in one strip for each group.

import { el, setText, svg } from "../../core/dom.js";
import { percent } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { around, axisTicks, blend, valueText } from "./values.js";

// Multiples of this, less their whole part, spread evenly over the height of a strip.
const GOLDEN_RATIO = 0.618034;

/** @param {number} index */
const height = (index) => percent(0.14 + 0.72 * ((index * GOLDEN_RATIO) % 1));

/** @param {number[]} values */
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/**
 * @param {Replay.Dots[]} history
 * @param {Replay.Panel} panel
 * @param {Replay.Dots[]} everything the frames of all the models on show, which share one axis
 * @returns {Replay.View}
 */
export function dotsView(history, { names, format }, everything) {
  const ticks = axisTicks(everything.flatMap(({ groups }) => groups.flat()), format);
  /** @param {number} value */
  const x = (value) => percent(value / ticks[ticks.length - 1].value, 2);

  const strips = history[0].groups.map((values, group) => {
    const dots = values.map((_value, i) => svg("circle", { r: "0.18em", cy: height(i) }));
    const gridlines = ticks.map(({ value }) => svg("line", { x1: x(value), x2: x(value), y2: "100%" }));
    const [marker, average] = [svg("line", { class: "mean", y2: "100%" }), el("span")];
    const node = el(
      "div",
      { class: "replay-strip", hidden: !values.length },
      el("p", {}, el("span", {}, names[group]), average),
      svg("svg", { "aria-hidden": "true" }, gridlines, dots, marker),
    );
    return { node, dots, marker, average };
  });

  /** @param {number} position */
  function draw(position) {
    const [from, to, share] = around(history, position);
    for (const [group, { dots, marker, average }] of strips.entries()) {
      if (!dots.length) continue;
      const values = from.groups[group].map((value, i) => blend(value, to.groups[group][i], share));
      dots.forEach((dot, i) => dot.setAttribute("cx", x(values[i])));
      for (const end of ["x1", "x2"]) marker.setAttribute(end, x(mean(values)));
      setText(average, _("mean {value}", { value: valueText(mean(from.groups[group]), format) }));
    }
  }

  const axis = el("p", { class: "replay-axis", "aria-hidden": "true" }, ticks.map(({ text }) => el("span", {}, text)));
  return { node: el("div", {}, strips.map(({ node }) => node), axis), draw };
}
