// This module draws the class chart of a goal: a dot for each student's best run, piled up at the
// number that the run reached.

import { el, svg } from "../../core/dom.js";
import { same, tidy } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { course } from "./member.js";
import { settingsText } from "./step.js";

const [WIDTH, HEIGHT, SIDE, TOP, FOOT] = [600, 330, 45, 34, 34];
const [LARGEST_DOT, WIDEST_PILE, LABEL_WIDTH] = [30, 130, 46];

/**
 * Gives the place of each dot, with the largest size at which every pile fits between its neighbours.
 * @param {number[]} xs These are in order.
 */
function piled(xs) {
  const places = [...new Set(xs)];
  const piles = places.map((x, at) => ({
    x,
    count: xs.lastIndexOf(x) - xs.indexOf(x) + 1,
    room: Math.min(WIDEST_PILE, 2 * x, 2 * (WIDTH - x), x - (places[at - 1] ?? -Infinity), (places[at + 1] ?? Infinity) - x),
  }));
  const tall = HEIGHT - TOP - FOOT;
  let size = LARGEST_DOT;
  while (piles.some(({ count, room }) => Math.floor(tall / size) * Math.max(Math.floor(room / size), 1) < count)) size *= 0.95;
  const dots = piles.flatMap(({ x, count }) => {
    const across = Math.ceil(count / Math.floor(tall / size));
    return Array.from({ length: count }, (_dot, nth) => ({
      cx: x + ((nth % across) - (across - 1) / 2) * size,
      cy: HEIGHT - FOOT - (Math.floor(nth / across) + 0.5) * size - 2,
    }));
  });
  return { dots, radius: 0.45 * size };
}

/**
 * @param {number} index
 * @param {(value: any) => unknown} onOpen This is given a dot's settings, or in an exercise its student.
 */
export function goalChart(index, onOpen) {
  const isCode = Boolean(course.steps[index].exercise);
  // The dots' elements are kept from one drawing to the next, so that a click survives new answers.
  const [axis, group, summary] = [svg("g", { class: "axis" }), svg("g"), el("p", { class: "summary" })];
  const chart = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": _("Each student's best run") }, axis, group);
  const rings = el("span", {}, " ", _("A ring is a student's own model."));
  const words = isCode ? _("Each dot is one student's best run. Choose one to show its code.") : _("Each dot is one student's best run. Choose one to open its settings for everyone.");
  const hint = el("p", { class: "note" }, words, !isCode && rings);
  /** @type {{vote: Classes.Vote, key: string, earlier: boolean}[]} */
  let points = [];

  /** @param {number} nth */
  function newDot(nth) {
    // A student's own model has no settings to open.
    const onclick = () => (!isCode && points[nth].vote.value.entry) || onOpen(points[nth].vote.value);
    const onkeydown = (/** @type {KeyboardEvent} */ { key }) => ["Enter", " "].includes(key) && onclick();
    return group.appendChild(svg("circle", { role: "button", onclick, onkeydown }, svg("title")));
  }

  /**
   * @param {Classes.Vote[][]} rounds
   * @param {Classes.Target} target
   * @param {number} expected This many students are present, or have tried in this round.
   * @param {Api.Settings} [opened]
   */
  function show(rounds, { bound, unit }, expected, opened) {
    points = rounds
      .flatMap((votes, place) => votes.map((vote) => ({ vote, key: JSON.stringify(vote.value), earlier: place < rounds.length - 1 })))
      .filter(({ vote }) => vote.score !== null)
      .sort((a, b) => Number(a.vote.score) - Number(b.vote.score) || a.key.localeCompare(b.key));
    const scores = points.map(({ vote }) => Number(vote.score));
    const known = [...new Set([...(bound === null ? [] : [bound]), ...scores])];
    const [least, most] = known.length ? [Math.min(...known), Math.max(...known)] : [0, 0];
    const margin = (most - least) * 0.08 || 1;
    /** @param {number} value */
    const x = (value) => SIDE + ((value - least + margin) / (most - least + 2 * margin)) * (WIDTH - 2 * SIDE);
    /** @param {number} value */
    const text = (value) => `${tidy(value)}${unit === "percent" ? "%" : ""}`.replace("-", "−");

    const floor = HEIGHT - FOOT;
    /** @type {number[]} */
    const ticks = [];
    for (const value of known) if (ticks.every((other) => Math.abs(x(other) - x(value)) >= LABEL_WIDTH)) ticks.push(value);
    axis.replaceChildren(
      svg("line", { x1: 0, x2: WIDTH, y1: floor, y2: floor }),
      ...ticks.map((value) => svg("text", { x: x(value), y: floor + 24 }, text(value))),
      ...(bound === null ? [] : [svg("line", { class: "bound", x1: x(bound), x2: x(bound), y1: TOP - 8, y2: floor }), svg("text", { class: "bound", x: x(bound), y: TOP - 16 }, _("Goal"))]),
    );

    const { dots, radius } = piled(scores.map(x));
    while (group.children.length > points.length) group.lastElementChild?.remove();
    points.forEach(({ vote, key, earlier }, nth) => {
      const dot = group.children[nth] ?? newDot(nth);
      const tone = [vote.correct && "reached", earlier && "earlier", !isCode && vote.value.entry && "own", same(vote.value, opened) && "opened"].filter(Boolean).join(" ");
      // The keyboard stops once at each of the settings that were found.
      const look = { ...dots[nth], r: radius, class: tone, tabindex: key === points[nth - 1]?.key ? -1 : 0 };
      for (const [name, value] of Object.entries(look)) dot.setAttribute(name, String(value));
      dot.children[0].textContent = `${text(scores[nth])} · ${isCode ? _("A student's code") : vote.value.entry ? _("Their own model") : settingsText(index, vote.value)}`;
    });
    rings.hidden = !points.some(({ vote }) => vote.value.entry);
    const tallies = rounds.map((votes, place) => {
      const counts = { reached: votes.filter(({ correct }) => correct).length, count: expected };
      return place < rounds.length - 1 ? _("{reached} reached the goal.", counts) : _("{reached} of {count} have reached the goal.", counts);
    });
    summary.textContent = tallies.map((words, place) => (rounds.length > 1 ? `${_("Round {number}", { number: place + 1 })}: ${words}` : words)).join(" ");
  }

  return { node: el("div", { class: "goal-chart" }, summary, chart, hint), show };
}
