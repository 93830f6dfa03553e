// This module draws examples of data and answers to probes: the blocks of app/kit/cards.py.

import { el, svg } from "../core/dom.js";
import { percent } from "../core/format.js";
import { _ } from "../core/page.js";

/** @param {number} weight */
const sign = (weight) => (weight < 0 ? "negative" : "positive");

/**
 * Gives the style that paints an element, where `strength` runs from 0 to 1.
 * @param {Api.Swatch} swatch
 * @param {number} [strength]
 */
function tint({ colour }, strength = 1) {
  const opacity = Math.round(140 * Math.min(strength, 1));
  return `--tint: ${colour}; --wash-tint: ${colour}${opacity.toString(16).padStart(2, "0")}`;
}

/** @param {Api.Text} block */
function text({ spans, label, key }) {
  const told = el("p", { class: "told", role: "status" });

  /** @param {Api.Span} span */
  function word({ text, mark, weight, hint }) {
    if (!mark && !weight && !hint) return text;
    // The spaces around a word stay outside its tint.
    const bare = text.trim();
    const [before, after] = bare ? text.split(bare) : [text, ""];
    if (mark === "offer") return [before, el("button", { type: "button", class: "offer" }, bare), after];
    const names = ["word", mark, weight && sign(weight)].filter(Boolean).join(" ");
    const style = weight ? tint(key[weight < 0 ? 1 : 0], Math.abs(weight)) : null;
    const node = el("span", { class: names, style, title: hint }, bare);
    if (hint) {
      // A finger cannot hover, so a tap or the keyboard's focus writes the hint under the text.
      const tell = () => told.replaceChildren(el("b", {}, bare), ` · ${hint}`);
      node.tabIndex = 0;
      node.addEventListener("focus", tell);
      node.addEventListener("click", tell);
    }
    return [before, node, after];
  }

  const passage = el("p", { class: "passage" }, label && el("small", {}, label), spans.flatMap(word));
  const isTinted = spans.some(({ weight }) => weight);
  const legend = (isTinted ? key : []).map((swatch, place) =>
    el("span", { class: sign(-place), style: tint(swatch) }, swatch.name),
  );
  if (spans.some(({ mark }) => mark === "unseen")) legend.push(el("span", { class: "wavy" }, _("Never seen in training")));
  return el("div", { class: "text-block" }, passage, legend.length > 0 && el("p", { class: "key" }, legend), told);
}

/**
 * @param {string} label
 * @param {import("../core/dom.js").Attributes} attributes
 * @param {import("../core/dom.js").Child[]} parts
 */
function picture(label, attributes, parts) {
  const image = svg("svg", { role: "img", "aria-label": label, ...attributes }, svg("title", {}, label), parts);
  return el("div", { class: `picture-block of-${attributes.class}` }, image, el("small", { "aria-hidden": "true" }, label));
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

/** @type {(name: import("../core/dom.js").Child[], style: string, figure: string, isTop: boolean) => HTMLElement} */
export const barRow = (name, style, figure, isTop) =>
  el(
    "li",
    { class: isTop && "top" },
    el("span", {}, el("span", {}, name)),
    el("span", {}, el("span", { class: "track" }, el("i", { style }))),
    el("span", {}, figure),
  );

/** @param {Api.Bars} block */
function bars({ names, values, label, truth, colours }) {
  const top = Math.max(...values);
  /** @type {(name: string, place: number) => HTMLElement} */
  const bar = (name, place) =>
    barRow(
      [name, place === truth && el("b", { role: "img", "aria-label": _("right answer") }, " ✓")],
      `width: ${values[place] * 100}%; background: ${colours[place] ?? ""}`,
      percent(values[place], 0),
      values[place] === top,
    );
  return el("div", { class: "bars" }, label && el("small", {}, label), el("ul", {}, names.map(bar)));
}

/**
 * Draws each part as a bar from the middle, towards the side that it favours.
 * @param {Api.Sum} block
 */
function sum({ names, values, label, key }) {
  const longest = Math.max(0.01, ...values.map(Math.abs));
  /** @type {(value: number, place: number) => HTMLElement} */
  function part(value, place) {
    const width = (50 * Math.abs(value)) / longest;
    const style = `width: ${width}%; margin-left: ${value < 0 ? 50 - width : 50}%; background: ${key[value < 0 ? 1 : 0].colour}`;
    const size = Math.abs(value).toFixed(2);
    const signed = `${Number(size) ? (value < 0 ? "−" : "+") : ""}${size}`;
    return barRow([names[place]], style, signed, place === values.length - 1);
  }
  const sides = el("p", { class: "sides" }, el("span", {}, `− ${key[1].name}`), el("span", {}, `+ ${key[0].name}`));
  return el("div", { class: "bars sum" }, el("small", {}, label), el("ul", {}, values.map(part)), sides);
}

/** @type {Record<Api.Block["kind"], (block: any) => HTMLElement>} */
const BLOCKS = { text, pixels, scene, bars, sum };

/** @param {Api.Card} card */
const card = ({ blocks, title, caption, tone }) =>
  el(
    "li",
    { class: ["card", tone, (title || caption) && "named"].filter(Boolean).join(" ") },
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
    { class: tiles ? "gallery tiled" : "gallery", style: `--count: ${cards.length}` },
    title && el("h3", {}, title),
    note && el("p", { class: "note" }, note),
    el("ul", { class: tiles ? "cards tiles" : "cards" }, cards.map(card)),
  );
}
