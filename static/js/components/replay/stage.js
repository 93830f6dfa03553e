// The stage shows the pictures of a frame: a row for each panel, and a column for each model.

import { el } from "../../core/dom.js";
import { dotsView } from "./dots.js";
import { imagesView } from "./images.js";
import { planeView } from "./plane.js";

/** @type {Record<Replay.Part["kind"], (history: any[], panel: Replay.Panel, everything: any[]) => Replay.View>} */
const VIEWS = { images: imagesView, dots: dotsView, plane: planeView };

/**
 * @param {Replay.Offer["panels"]} panels
 * @param {Replay.Recording[]} recordings
 * @param {string[]} names
 * @returns {Replay.View}
 */
export function stageView(panels, recordings, names) {
  /** @type {Replay.View[]} */
  const views = [];

  /** @param {[string, Replay.Panel]} named */
  function panelRow([id, panel]) {
    const histories = recordings.map(({ frames }) => frames.flatMap((frame) => frame[id] ?? []));
    const everything = histories.flat();
    if (!everything.length) return null;
    const cells = histories.map((history, model) => {
      const view = history.length ? VIEWS[history[0].kind](history, panel, everything) : null;
      if (view) views.push(view);
      const content = view?.node ?? el("p", { class: "replay-absent" }, panel.absent);
      return el("div", { class: `replay-model-${model}`, role: "group", "aria-label": names[model] }, content);
    });
    return el(
      "div",
      { class: "replay-panel" },
      el("p", { class: "replay-title" }, panel.title),
      el("div", { class: "replay-columns" }, cells),
      el("p", { class: "note" }, panel.caption),
    );
  }

  return {
    node: el("div", {}, Object.entries(panels).map(panelRow)),
    draw: (position) => views.forEach((view) => view.draw(position)),
  };
}
