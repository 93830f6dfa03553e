// The screen keeps the pictures, the chart and the play bar at the same step.

import { el } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { curvesView } from "./curves.js";
import { stageView } from "./stage.js";
import { createTransport } from "./transport.js";
import { valueText } from "./values.js";

export function createScreen() {
  /** @type {Replay.Recording[]} */
  let recordings = [];
  /** @type {string[]} */
  let names = [];
  /** @type {Replay.Chart} */
  let chart;
  /** @type {Replay.View} */
  let stage;
  /** @type {Replay.View} */
  let curves;

  const transport = createTransport((position) => [stage, curves].forEach((view) => view.draw(position)), describe);
  const [heads, pictures, plot] = [el("div"), el("div", { class: "replay-pictures" }), el("div")];
  const chartButtons = el("div", { class: "replay-charts", role: "group", "aria-label": _("Curves to show") });
  const scene = el(
    "div",
    { class: "replay-scene" },
    el("div", { class: "replay-stage" }, heads, pictures),
    el("div", { class: "replay-curves" }, chartButtons, plot),
  );

  /** @param {number} frame */
  function describe(frame) {
    const sentences = recordings.map(({ curves: values }, model) => {
      const known = Object.entries(chart.curves).filter(([name]) => name in values);
      const scores = known.map(([name, label]) => `${label} ${valueText(values[name][frame], chart.format)}`);
      return scores.length ? `${names[model]}: ${scores.join(", ")}.` : "";
    });
    return sentences.join(" ");
  }

  /** @param {Replay.Chart} next */
  function showChart(next) {
    chart = next;
    curves = curvesView(chart, recordings, names, transport.seek);
    plot.replaceChildren(curves.node);
    for (const one of chartButtons.children) one.setAttribute("aria-pressed", String(one.textContent === chart.title));
  }

  /** @param {Replay.Chart} one */
  function chartButton(one) {
    const onclick = () => {
      showChart(one);
      transport.refresh();
    };
    return el("button", { type: "button", onclick }, one.title);
  }

  /**
   * @param {Replay.Offer} offer
   * @param {Replay.Recording[]} next
   * @param {string[]} nextNames
   */
  function show(offer, next, nextNames) {
    [recordings, names] = [next, nextNames];
    stage = stageView(offer.panels, recordings, names);
    pictures.replaceChildren(stage.node);
    scene.classList.toggle("no-pictures", !Object.keys(offer.panels).length);
    pictures.classList.toggle("pair", recordings.length > 1);
    const recorded = new Set(recordings.flatMap((one) => Object.keys(one.curves)));
    const charts = offer.charts.filter((one) => Object.keys(one.curves).some((name) => recorded.has(name)));
    chartButtons.replaceChildren(...charts.map(chartButton));
    showChart(charts.find(({ title }) => title === chart?.title) ?? charts[0]);
    transport.load(recordings[0].steps);
  }

  return { node: el("div", { class: "replay-screen" }, scene, transport.node), heads, show, pause: transport.pause };
}
