// On the home page, this module shows how far this browser has come in each lesson.

import { $, $$, el } from "../../core/dom.js";
import { _, page } from "../../core/page.js";
import { begun, countRight } from "./progress.js";

/** @param {import("./progress.js").Progress} progress */
function standing({ isFinished, place, work, asked }) {
  if (!isFinished) return _("Carry on at step {number} of {count}", { number: Math.min(place + 1, work.length), count: work.length });
  return asked ? _("Finished, with {right} of {count} right", { right: countRight(work), count: asked }) : _("Finished");
}

function show() {
  const others = [];
  for (const [id, progress] of begun()) {
    const card = $$("#lessons li").find((one) => one.dataset.lesson === id);
    const lang = new URLSearchParams(location.search).has("lang") ? `?lang=${page.lang}` : "";
    if (!card && /^[0-9a-f]{32}$/.test(id)) others.push(el("li", {}, el("a", { href: `${page.root}/lesson/${id}${lang}` }, progress.title), ` · ${standing(progress)}`));
    if (card?.dataset.edition !== progress.edition) continue;
    const bar = el("progress", { max: progress.work.length, value: progress.isFinished ? progress.work.length : progress.place, "aria-hidden": "true" });
    $(".onward", card).replaceChildren(bar, standing(progress));
    card.classList.toggle("finished", progress.isFinished);
  }
  $("#begun ul").replaceChildren(...others);
  $("#begun").hidden = !others.length;
}

show();
// Back may bring this page out of the browser's memory as it was.
addEventListener("pageshow", show);
