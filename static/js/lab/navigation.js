// @ts-nocheck
// Finding one's way on a long page: its contents, the way back to the chart, and the room that
// the heading leaves the chart.

import { $, el } from "../dom.js";

const back = $("#to-chart");
let chartInSight = true;

/** Lists the sections that are on the page now, by their own headings. */
export function listSections() {
  const sections = document.querySelectorAll(":is(#probe, #further, .reading > section):not([hidden])");
  const entry = (section) => el("li", {}, el("a", { href: `#${section.id}` }, $("h2", section).textContent));
  $("#contents ul").replaceChildren(...[...sections].map(entry));
}

/** On a phone the controls are under the chart, so a change would otherwise go unseen. */
export function pointToChart() {
  back.hidden = chartInSight;
}

new IntersectionObserver(
  (entries) => {
    chartInSight = entries.at(-1).isIntersecting;
    if (chartInSight) back.hidden = true;
  },
  { rootMargin: "-50% 0px 100% 0px" }, // in sight while it reaches the lower half of the screen
).observe($(".stage"));

back.addEventListener("click", () => {
  $(".opening").scrollIntoView();
  $("#finding").focus({ preventScroll: true });
});

// A presentation's chart takes the rest of the screen, however long the question and finding are.
const above = [$(".opening"), $("#comparison")];
const observer = new ResizeObserver(() => {
  const height = above.reduce((sum, part) => sum + part.offsetHeight, 0);
  // In the next frame: resizing the chart within this one would be a ResizeObserver loop.
  requestAnimationFrame(() => $(".stage").style.setProperty("--above", `${height}px`));
});
for (const part of above) observer.observe(part);
