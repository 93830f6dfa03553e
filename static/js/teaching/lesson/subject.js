// A step's words, and the verdict on its guess or choice, are about the step's own settings. While
// the picture shows others, this module says so and offers the way back.

import { $, button, el } from "../../core/dom.js";
import { same, valueText } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { isAsked, lesson } from "./page.js";

const note = $("#subject");

/**
 * Gives the controls that stand somewhere else than at the start. One that was moved back does not.
 * @param {Lessons.Step} step
 * @param {Api.Settings} chosen
 */
export const movedControls = ({ controls, settings }, chosen) =>
  controls.filter((name) => name in chosen && !same(chosen[name], settings[name]));

/**
 * Gives a value as its control shows it.
 * @param {Lessons.PageStep} step
 * @param {string} name
 * @param {Api.Value} value
 * @param {Record<string, Api.Labels>} labels
 */
export const stopText = (step, name, value, labels) =>
  step.stops[name].find((stop) => same(stop.value, value))?.label ?? valueText(value, step.fields[name], labels[name]);

export const hideSubject = () => note.replaceChildren();

/**
 * Call this whenever a picture is drawn.
 * @param {Lessons.PageStep} step
 * @param {object} shown
 * @param {Api.Settings} shown.chosen These are the controls' values in the picture.
 * @param {Record<string, Api.Labels>} shown.labels
 * @param {() => unknown} shown.onReturn This puts the controls back at the start.
 */
export function showSubject(step, { chosen, labels, onReturn }) {
  const moved = movedControls(step, chosen);
  // The words of a shared link are the finding of the run in the picture.
  if (!moved.length || (lesson.is_link && !isAsked(step))) return hideSubject();

  /** @param {string} name */
  const atStart = (name) => _("{setting}: {value}", { setting: step.fields[name].title, value: stopText(step, name, step.settings[name], labels) });
  const values = {
    start: moved.map(atStart).join(" · "),
    now: moved.map((name) => stopText(step, name, chosen[name], labels)).join(" · "),
  };
  const words = lesson.is_link
    ? _("The answer below is about “{start}”. The picture now shows “{now}”.", values)
    : isAsked(step)
      ? _("These words and the answer are about “{start}”. The picture now shows “{now}”.", values)
      : _("The words above are about “{start}”. The picture now shows “{now}”.", values);
  if (note.firstChild?.textContent === words) return;
  const onclick = () => {
    // The button is about to go, and the focus must not go with it.
    $("#verdict").focus({ preventScroll: true });
    onReturn();
  };
  note.replaceChildren(el("span", {}, words), " ", button(_("Put it back"), onclick));
  // On a phone the words scroll, and the verdict must not be read without this.
  if (isAsked(step) && $("#words").scrollHeight > $("#words").clientHeight) requestAnimationFrame(() => note.scrollIntoView({ block: "start" }));
}
