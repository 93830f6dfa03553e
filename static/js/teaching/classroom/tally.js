// These functions draw a class's revealed answers: guesses, choices or written words.

import { el } from "../../core/dom.js";
import { tidy } from "../../core/format.js";
import { rendered } from "../lesson/page.js";
import { amount } from "../lesson/question.js";
import { _ } from "../../core/page.js";

const BINS = 20;

/** @type {(rounds: Classes.Vote[][], place: number) => string} */
const roundName = (rounds, place) => (rounds.length > 1 ? _("Round {number}", { number: place + 1 }) : _("The class"));

/** @type {(rounds: Classes.Vote[][], place: number) => string} */
const roundClass = (rounds, place) => (place < rounds.length - 1 ? "earlier" : "latest");

/** @param {number[]} values */
function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return tidy((sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2);
}

/**
 * A typed number has no slider, so the axis holds the result and nine answers in ten. The others
 * fall into the outer bins.
 * @param {number} result
 * @param {Classes.Vote[][]} rounds
 */
function around(result, rounds) {
  const misses = rounds.flat().map(({ value }) => Math.abs(value - result)).sort((a, b) => a - b);
  const far = misses[Math.floor(0.9 * (misses.length - 1))] || misses.at(-1) || Math.abs(result) || 1;
  const unit = 10 ** Math.floor(Math.log10(far));
  const reach = 2 * unit * Math.ceil(far / unit / 2);
  return [result - reach, result + reach];
}

/**
 * Gives a histogram for each round, on one axis, with a line through them at the result.
 * @param {Lessons.Question} question
 * @param {Classes.Vote[][]} rounds
 * @param {number} result
 */
export function histogram(question, rounds, result) {
  const [low, high] = question.kind === "number" ? around(result, rounds) : [question.low ?? 0, question.high ?? 100];
  /** @param {number} value */
  const share = (value) => Math.min(Math.max((value - low) / (high - low), 0), 1);
  const counts = rounds.map((votes) => {
    const bins = Array(BINS).fill(0);
    for (const { value } of votes) bins[Math.min(Math.floor(tidy(share(value) * BINS)), BINS - 1)]++;
    return bins;
  });
  const tallest = Math.max(...counts.flat(), 1);
  const rows = rounds.map((votes, place) => {
    const middle = votes.length && _("median {value}", { value: amount(median(votes.map(({ value }) => value)), question) });
    const words = [_("answers: {count}", { count: votes.length }), middle].filter(Boolean).join(" · ");
    const bars = counts[place].map((count) => el("i", { style: `height: ${(100 * count) / tallest}%`, "data-count": count || null }));
    const head = el("p", {}, el("b", {}, roundName(rounds, place)), ` ${words}`);
    return el("div", { class: `round ${roundClass(rounds, place)}` }, head, el("div", { class: "bins" }, bars));
  });
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((at) => el("span", {}, amount(tidy(low + at * (high - low)), question)));
  const label = el("b", {}, _("Result: {value}", { value: amount(result, question) }));
  const line = el("div", { class: `result ${share(result) > 0.5 ? "late" : "early"}`, style: `left: ${100 * share(result)}%` }, label);
  return el("div", { class: "histogram" }, el("div", { class: "rounds" }, rows, line), el("div", { class: "ticks" }, ticks));
}

/**
 * @param {Lessons.PageStep} step
 * @param {Classes.Vote[][]} rounds
 * @param {number} right
 */
export function votes(step, rounds, right) {
  const options = step.html.options.map((html, option) => {
    const bars = rounds.map((votes, place) => {
      const count = votes.filter(({ value }) => value === option).length;
      const share = Math.round((100 * count) / (votes.length || 1));
      const track = el("span", { class: "track" }, el("i", { style: `width: ${share}%` }));
      const name = rounds.length > 1 && el("small", {}, roundName(rounds, place));
      return el("div", { class: `vote ${roundClass(rounds, place)}` }, name, track, el("b", {}, `${share}%`), el("small", { class: "count" }, count));
    });
    return el("li", { class: option === right ? "right" : null }, el("p", {}, option === right && "✓ ", rendered("span", html)), bars);
  });
  return el("ul", { class: "votes" }, options);
}

/** @param {Classes.Vote[][]} rounds */
export function writings(rounds) {
  const cards = rounds.flatMap((votes, place) => votes.map(({ value }) => el("li", { class: roundClass(rounds, place) }, value)));
  return el("ul", { class: "writings", tabindex: 0, "aria-label": _("The class") }, cards);
}
