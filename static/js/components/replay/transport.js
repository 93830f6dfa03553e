// The play bar: play, pause, step and scrub. It owns the position among the frames.

import { el, setText, svg } from "../../core/dom.js";
import { _ } from "../../core/page.js";

const FRAME_MILLISECONDS = 280;
const ICONS = {
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h3.5v12H3zM9.5 2H13v12H9.5z",
  again: "M8 0v2.5a6 6 0 1 1-6 6h2a4 4 0 1 0 4-4V7L3.5 3.5z",
  back: "M3 3h2v10H3zM13 3v10L5.5 8z",
  forward: "M11 3h2v10h-2zM3 3v10l7.5-5z",
};
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** @param {keyof typeof ICONS} name */
const icon = (name) => svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

/**
 * @param {(position: number) => void} draw
 * @param {(frame: number) => string} describe gives a frame's scores as a sentence for a screen reader
 */
export function createTransport(draw, describe) {
  let steps = [0];
  let position = 0;
  let animation = 0;
  const end = () => steps.length - 1;
  const stepText = () => _("Step {step} of {last}", { step: steps[Math.floor(position)], last: steps[end()] });

  /** @type {(name: "back" | "forward", label: string, by: number) => HTMLElement} */
  const stepButton = (name, label, by) =>
    el("button", { type: "button", "aria-label": label, title: label, onclick: () => stepBy(by) }, icon(name));
  const [playIcon, playText] = [el("span"), el("span")];
  const toggleButton = el("button", { type: "button", class: "primary", onclick: toggle }, playIcon, playText);
  /** @type {HTMLInputElement} */
  const slider = el("input", {
    type: "range",
    min: 0,
    "aria-label": _("Training step"),
    oninput: () => seek(slider.valueAsNumber),
    onkeydown: onSliderKey,
  });
  const counter = el("span", { class: "replay-counter", "aria-hidden": "true" });
  const announcer = el("p", { class: "unseen-text", role: "status" });
  const node = el(
    "div",
    { class: "replay-transport", role: "group", "aria-label": _("Playback") },
    toggleButton,
    stepButton("back", _("One frame back"), -1),
    stepButton("forward", _("One frame forward"), 1),
    el("div", {}, counter, slider),
    announcer,
  );

  function render() {
    slider.value = String(Math.floor(position));
    setText(counter, stepText());
    draw(reducedMotion.matches ? Math.floor(position) : position);
  }

  /** @type {(name: keyof typeof ICONS, text: string) => void} */
  function labelToggle(name, text) {
    playIcon.replaceChildren(icon(name));
    setText(playText, text);
  }

  /**
   * Stops at a frame. Only here does the slider's text change, or a screen reader would never rest.
   * @param {number} frame
   */
  function seek(frame) {
    cancelAnimationFrame(animation);
    animation = 0;
    position = Math.max(0, Math.min(Math.floor(frame), end()));
    if (position === end()) labelToggle("again", _("Replay"));
    else labelToggle("play", _("Play"));
    slider.setAttribute("aria-valuetext", `${stepText()}. ${describe(position)}`);
    render();
  }

  /** @param {number} by */
  function stepBy(by) {
    seek(position + by);
    setText(announcer, slider.getAttribute("aria-valuetext") ?? "");
  }

  function toggle() {
    if (animation) return stepBy(0);
    if (position === end()) position = 0;
    labelToggle("pause", _("Pause"));
    let before = performance.now();
    animation = requestAnimationFrame(function tick(now) {
      // A tab in the background gets no animation frames, and should resume where it was.
      position += Math.max(0, Math.min((now - before) / FRAME_MILLISECONDS, 1));
      before = now;
      if (position >= end()) return stepBy(0);
      render();
      animation = requestAnimationFrame(tick);
    });
  }

  /** @param {KeyboardEvent} event */
  function onSliderKey(event) {
    // A lesson turns its pages with the same keys.
    if (/^( |Arrow.*|Home|End)$/.test(event.key)) event.stopPropagation();
    if (event.key !== " ") return;
    event.preventDefault();
    toggle();
  }

  return {
    node,
    seek,
    refresh: () => (animation ? render() : seek(position)),
    pause: () => animation && seek(position),
    /**
     * Takes the steps of new recordings. It keeps its place if training is as long as before.
     * @param {number[]} next
     */
    load(next) {
      const place = next[next.length - 1] === steps[end()] ? position : 0;
      steps = next;
      slider.max = String(end());
      seek(place);
    },
  };
}
