// A row of digits, each with what the model reads in it at this step.

import { el, setText, svg } from "../../core/dom.js";
import { percent } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { around, blend } from "./values.js";

/** @param {Replay.Image} image */
function description({ truth, given, answer, confidence }) {
  if (answer === null) return _("The change that the attack makes to the digit {truth}.", { truth });
  const values = { truth, given, answer, sure: percent(confidence ?? 0, 0) };
  return given === null
    ? _("The digit {truth}, read as {answer}, {sure} sure.", values)
    : _("The digit {truth}, labelled {given} in training, read as {answer}, {sure} sure.", values);
}

/**
 * @param {Replay.Image[]} history one image in every frame
 * @returns {Replay.View}
 */
function tile(history) {
  const { given, answer } = history[0];
  const cells = history[0].pixels.map((_value, i) => svg("rect", { x: i % 8, y: i >> 3, width: 1, height: 1 }));
  const [verdict, bar] = [el("b"), el("i")];
  const node = el(
    "div",
    { class: "replay-tile", role: "img" },
    given !== null && el("small", {}, _("label {given}", { given })),
    svg("svg", { viewBox: "0 0 8 8", class: answer === null && "signed" }, cells),
    answer !== null && [el("span", { class: "replay-confidence" }, bar), verdict],
  );
  /** @type {Replay.Image | undefined} */
  let shown;

  /** @param {number} position */
  function draw(position) {
    const [image, next, share] = around(history, position);
    bar.style.width = percent(blend(image.confidence ?? 0, next.confidence ?? 0, share));
    if (image === shown) return;
    for (const [i, value] of image.pixels.entries()) {
      if (value === shown?.pixels[i]) continue;
      cells[i].setAttribute("fill-opacity", String(Math.abs(value)));
      cells[i].classList.toggle("negative", value < 0);
    }
    shown = image;
    const right = image.answer === image.truth;
    node.classList.toggle("wrong", !right);
    node.title = description(image);
    node.setAttribute("aria-label", node.title);
    setText(verdict, `${image.answer} ${right ? "✓" : "✗"}`);
  }

  return { node, draw };
}

/**
 * @param {Replay.Images[]} history
 * @returns {Replay.View}
 */
export function imagesView(history) {
  const tiles = history[0].images.map((_image, i) => tile(history.map(({ images }) => images[i])));
  return {
    node: el("div", { class: "replay-tiles", style: `--count: ${tiles.length}` }, tiles.map(({ node }) => node)),
    draw: (position) => tiles.forEach((one) => one.draw(position)),
  };
}
