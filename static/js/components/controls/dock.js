// On a phone the panel is a dock at the foot of the screen. It shows one control at a time, and
// this strip chooses which. static/css/workbench.css decides when the panel is a dock.

import { $$, el } from "../../core/dom.js";
import { _ } from "../../core/page.js";

/** @typedef {{name: string, title: string, group: string, isMain: boolean, node: HTMLElement}} Control */

const GAP = 8; // This many pixels are left between the chart and what is next to it.

/**
 * @param {HTMLElement} panel
 * @param {Control[]} controls
 */
export function createDock(panel, controls) {
  const chips = new Map(
    controls.map(({ name, title }) => [name, el("button", { type: "button", "data-chooses": name, onclick: () => pick(name) }, title)]),
  );
  const strip = el("div", { class: "dock-strip" }, [...chips.values()]);
  const more = el("select", { "aria-label": _("More settings") });
  more.addEventListener("change", () => pick(more.value));
  const node = el("div", { class: "dock", role: "group", "aria-label": _("Setting to change") }, strip, more);
  let chosen = "";

  /** Scrolls as little as it takes to show the chart above the dock, or at least the chart's top. */
  function revealChart() {
    const [chart] = $$(".stage .plot", panel.parentElement ?? document);
    if (getComputedStyle(panel).getPropertyValue("--docked").trim() !== "yes" || !chart?.offsetHeight) return;
    const { top, bottom } = chart.getBoundingClientRect();
    const covered = bottom + GAP - (innerHeight - panel.offsetHeight);
    scrollBy(0, Math.min(top - GAP, Math.max(covered, 0)));
  }

  /** Lists the settings that apply now, and shows the chosen one. */
  function refresh() {
    const offered = controls.filter((control) => !control.node.hidden);
    // A slider is the best first control, since it is short and the chart visibly follows it.
    const first = offered.find(({ isMain, node: field }) => isMain && $$("[type=range]", field).length) ?? offered[0];
    if (!offered.some(({ name }) => name === chosen)) chosen = first?.name ?? "";
    for (const { name, isMain, node: field } of controls) {
      field.classList.toggle("chosen", name === chosen);
      const chip = /** @type {HTMLElement} */ (chips.get(name));
      chip.hidden = field.hidden || !(isMain || name === chosen);
      chip.ariaPressed = String(name === chosen);
    }
    const others = offered.filter(({ isMain }) => !isMain);
    const groups = [...new Set(others.map(({ group }) => group))].map((label) => {
      const members = others.filter(({ group }) => group === label);
      return el("optgroup", { label }, members.map(({ name, title }) => el("option", { value: name }, title)));
    });
    more.replaceChildren(el("option", { value: "", hidden: true }, _("More")), ...groups);
    more.hidden = !others.length;
    node.hidden = offered.length < 2;
    const chip = chips.get(chosen);
    if (chip) strip.scrollLeft = chip.offsetLeft - (strip.clientWidth - chip.offsetWidth) / 2;
  }

  /** @param {string} name */
  function choose(name) {
    chosen = name;
    refresh();
    for (const fold of $$("details", panel)) fold.open ||= Boolean(fold.querySelector(".chosen"));
  }

  /** @param {string} name */
  function pick(name) {
    choose(name);
    revealChart();
  }

  return { node, refresh, choose, revealChart };
}
