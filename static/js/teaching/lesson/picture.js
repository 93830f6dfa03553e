// This module draws what a step shows of its run: a chart, some bars, a gallery or a replay.

import { gallery } from "../../components/cards.js";
import { createPlot } from "../../components/charts/plot.js";
import { $, $$, el, setText } from "../../core/dom.js";
import { _, page } from "../../core/page.js";
import { fillNumbers, rendered } from "./page.js";

/**
 * A drawing stays in place while its step's controls move, so that it changes instead of flashing.
 * @typedef {object} Drawing
 * @property {(picture: Lessons.Picture, run: string) => unknown} show
 * @property {() => unknown} [remove]
 */

const COVER = page.mode === "live" ? _("The result stays hidden until it is revealed.") : _("Answer the question to see the result.");
const frame = $("#picture");
const caption = $(".picture figcaption");
/** @type {{kind: string, drawing: Drawing} | null} */
let current = null;

// A chart takes the room that the words leave. Resizing it within this frame would be a
// ResizeObserver loop, so it waits for the next.
const fit = () => frame.style.setProperty("--room", `${frame.clientHeight}px`);
new ResizeObserver(() => requestAnimationFrame(fit)).observe(frame);

/** @type {Record<string, (box: HTMLElement) => Drawing>} */
const DRAWINGS = {
  chart(box) {
    const plot = createPlot(box);
    box.setAttribute("role", "img");
    return {
      show({ chart }, run) {
        if (!chart) return;
        const names = chart.figure.data.flatMap((trace) => (trace.name && trace.showlegend !== false ? trace.name : []));
        box.setAttribute("aria-label", `${chart.title}: ${names.join(", ")}`);
        return plot.show(chart.figure, run);
      },
      remove: plot.remove,
    };
  },
  bars: (box) => ({ show: ({ bars }) => drawBars(box, bars ?? []) }),
  gallery: (box) => ({
    // The step's own words stand in for the gallery's title, and its note goes to the caption.
    show: (picture) => picture.gallery && box.replaceChildren(gallery({ ...picture.gallery, title: "", note: null })),
  }),
  replay(box) {
    // The player is ten scripts, which the other steps should not wait for.
    const player = import("../../components/replay/player.js").then(({ mountReplay }) => mountReplay(box));
    return {
      async show({ replay }, run) {
        box.classList.toggle("with-panels", Boolean(replay?.panels.length));
        (await player).show(run, { ...replay, choose: false });
      },
      remove: async () => (await player).destroy(),
    };
  },
  covered: (box) => ({
    show: ({ mistakes, withheld }) => box.replaceChildren(mistakes.length ? "" : el("p", {}, withheld ?? COVER)),
  }),
};

/**
 * @param {HTMLElement} box
 * @param {Lessons.Bar[]} bars
 */
function drawBars(box, bars) {
  if (!box.children.length) {
    const row = () => el("li", {}, el("span"), el("b"), el("span", { class: "track" }, el("i"), el("u")));
    box.append(el("ul", {}, bars.map(row)));
  }
  bars.forEach(({ label, value, held_back, guessed, own }, place) => {
    const row = $$("li", box)[place];
    row.classList.toggle("held-back", held_back);
    row.classList.toggle("guessed", guessed);
    row.classList.toggle("own", Boolean(own));
    row.style.setProperty("--value", `${Math.max(value ?? 0, 0)}%`);
    setText($("span", row), label);
    setText($("b", row), held_back ? "?" : value === null ? "–" : `${value}%`);
  });
}

/**
 * Empties the frame, which keeps the room that a picture of this kind will need.
 * @param {string} kind
 */
export function clearPicture(kind) {
  current?.drawing.remove?.();
  current = null;
  frame.className = `for-${kind}`;
  frame.replaceChildren();
  caption.replaceChildren();
  $("#mistakes").hidden = true;
}

/**
 * Marks the student's guess on the bar that it is a guess at. Null takes the mark away.
 * @param {number | null} value
 */
export function markGuess(value) {
  frame.toggleAttribute("data-guess", value !== null);
  frame.style.setProperty("--guess", `${value ?? 0}%`);
}

/**
 * @param {Lessons.PageStep} step
 * @param {Lessons.Picture} picture
 * @param {string} run
 */
export async function showPicture(step, picture, run) {
  if (step.shows === "words") return;
  const kind = picture[step.shows] ? step.shows : "covered";
  if (current?.kind !== kind) {
    clearPicture(kind);
    current = { kind, drawing: DRAWINGS[kind](frame.appendChild(el("div", { class: `as-${kind}` }))) };
  }
  $("#mistakes").hidden = !picture.mistakes.length;
  $("#mistakes ul").replaceChildren(...picture.mistakes.map((mistake) => el("li", {}, mistake)));
  const labs = picture.chart?.caption ?? picture.gallery?.note ?? "";
  const words = step.html.caption && kind !== "covered" ? rendered("span", step.html.caption) : el("span", {}, labs);
  fillNumbers(words, picture.numbers);
  if (picture.withheld && kind !== "covered") words.append(` ${picture.withheld}`);
  // A screen reader says the caption whenever it is replaced.
  if (words.textContent !== caption.textContent) caption.replaceChildren(words);
  await current.drawing.show(picture, run);
}
