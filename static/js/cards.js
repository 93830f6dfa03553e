// This module draws examples of data and answers to probes: the blocks of app/labkit/cards.py.

import { el, svg } from "./dom.js";
import { percent } from "./format.js";
import { _ } from "./page.js";

/** @param {number} weight */
const tint = (weight) => `--strength: ${Math.min(Math.abs(weight), 1)}`;
/** @param {number} weight */
const sign = (weight) => (weight < 0 ? "negative" : "positive");

/** @param {Api.Span} span */
function span({ text, mark, weight, hint }) {
  if (!mark && !weight && !hint) return text;
  // The spaces around a word stay outside its tint.
  const word = text.trim();
  const [before, after] = word ? text.split(word) : [text, ""];
  const classes = ["word", mark, weight && sign(weight)].filter(Boolean).join(" ");
  const style = weight ? tint(weight) : null;
  return [before, el("span", { class: classes, style, title: hint }, word), after];
}

/** @param {Api.Text} block */
const text = ({ spans, label }) =>
  el("p", { class: "passage" }, label && el("small", {}, label), spans.flatMap(span));

/**
 * @param {string} label
 * @param {import("./dom.js").Attributes} attributes
 * @param {import("./dom.js").Child[]} parts
 */
function picture(label, attributes, parts) {
  const image = svg("svg", { role: "img", "aria-label": label, ...attributes }, svg("title", {}, label), parts);
  return el("div", { class: "picture-block" }, image, el("small", { "aria-hidden": "true" }, label));
}

/** @param {Api.Pixels} block */
function pixels({ values, label, signed }) {
  /** @type {(value: number, place: number) => SVGElement | false} */
  const cell = (value, place) => {
    const [x, y] = [place % 8, Math.floor(place / 8)];
    const look = { class: signed && sign(value), "fill-opacity": Math.abs(value) };
    return value !== 0 && svg("rect", { x, y, width: 1, height: 1, ...look });
  };
  return picture(label, { class: "pixels", viewBox: "0 0 8 8" }, values.map(cell));
}

/** @type {Record<string, (x: number, y: number, r: number) => [string, object]>} */
const OUTLINES = {
  circle: (x, y, r) => ["circle", { cx: x, cy: y, r }],
  square: (x, y, r) => ["rect", { x: x - r, y: y - r, width: 2 * r, height: 2 * r }],
  triangle: (x, y, r) => ["polygon", { points: [x, y - r, x + r, y + r, x - r, y + r].join(" ") }],
};

/** @param {Api.Scene} block */
function scene({ shapes, label }) {
  const drawn = shapes.map(({ form, colour, x, y, radius, hollow }) => {
    const [tag, outline] = OUTLINES[form](x, y, radius);
    return svg(tag, { ...outline, fill: hollow ? "none" : colour, stroke: colour, "stroke-width": 0.025 });
  });
  return picture(label, { class: "scene", viewBox: "0 0 1 1" }, drawn);
}

/** @param {Api.Bars} block */
function bars({ names, values, label, truth }) {
  const top = Math.max(...values);
  /** @type {(name: string, place: number) => HTMLElement} */
  const bar = (name, place) =>
    el(
      "li",
      { class: values[place] === top && "top" },
      el("span", {}, name, place === truth && el("b", { role: "img", "aria-label": _("right answer") }, " ✓")),
      el("span", { class: "track" }, el("i", { style: `width: ${values[place] * 100}%` })),
      el("span", {}, percent(values[place], 0)),
    );
  return el("div", { class: "bars" }, label && el("small", {}, label), el("ul", {}, names.map(bar)));
}

/** @type {Record<Api.Block["kind"], (block: any) => HTMLElement>} */
const BLOCKS = { text, pixels, scene, bars };

/** @param {Api.Card} card */
const card = ({ blocks, title, caption, tone }) =>
  el(
    "li",
    { class: `card ${tone ?? ""}` },
    title && el("strong", {}, title),
    el("div", { class: "blocks" }, blocks.map((block) => BLOCKS[block.kind](block))),
    caption && el("p", { class: "caption" }, caption),
  );

/** @param {Api.Gallery} gallery */
export function gallery({ title, cards, note }) {
  // Lone small images tile closely; anything with words needs a column.
  const tiles = cards.every(({ blocks }) => blocks.length === 1 && blocks[0].kind === "pixels");
  return el(
    "div",
    { class: "gallery", style: `--count: ${cards.length}` },
    title && el("h3", {}, title),
    note && el("p", { class: "note" }, note),
    el("ul", { class: tiles ? "cards tiles" : "cards" }, cards.map(card)),
  );
}
