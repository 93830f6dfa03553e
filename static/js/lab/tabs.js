// These tabs open what lies beyond the main chart. Each tab's panel holds one section, and a
// module takes its tab away by hiding that section.

import { $, $$ } from "../core/dom.js";
import { openedQuery, recordView } from "./address.js";

const list = $("#tabs");
const tabs = $$("button[role=tab]", list);
/** @param {HTMLElement} tab */
const panelOf = (tab) => $(`#${tab.getAttribute("aria-controls")}`);
/** @param {HTMLElement} tab */
const sectionOf = (tab) => $("section", panelOf(tab));
const offered = () => tabs.filter((tab) => !tab.hidden);

/** @type {string | null | undefined} This tab is open whenever its section is on offer. */
let wanted = null;

function refresh() {
  for (const tab of tabs) {
    const isOpen = tab.dataset.tab === wanted;
    tab.hidden = sectionOf(tab).hidden;
    tab.ariaSelected = String(isOpen);
    panelOf(tab).hidden = !isOpen || tab.hidden;
  }
  // The whole list is one stop for the Tab key, and the arrow keys move within it.
  const stop = offered().find((tab) => tab.dataset.tab === wanted) ?? offered()[0];
  for (const tab of tabs) tab.tabIndex = tab === stop ? 0 : -1;
}

/**
 * Opens a tab, or closes them all if `name` is null. The list then sends a "change" event.
 * @param {string | null} [name]
 */
export function openTab(name) {
  wanted = name;
  refresh();
  recordView();
  list.dispatchEvent(new Event("change"));
}

/** @param {string} name */
export const isTabOpen = (name) => wanted === name;

/** A link may name a section by its id, as in `#table`, and that opens the section's tab. */
function followFragment() {
  const target = document.getElementById(location.hash.slice(1));
  const tab = tabs.find((candidate) => panelOf(candidate).contains(target));
  if (!tab) return;
  openTab(tab.dataset.tab);
  list.scrollIntoView();
}

for (const tab of tabs) {
  tab.addEventListener("click", () => {
    openTab(tab.dataset.tab === wanted ? null : tab.dataset.tab);
    // A panel that opened below the fold would look as if nothing had happened.
    if (wanted && list.getBoundingClientRect().bottom > innerHeight / 2) list.scrollIntoView();
  });
  new MutationObserver(refresh).observe(sectionOf(tab), { attributeFilter: ["hidden"] });
}

list.addEventListener("keydown", (event) => {
  const all = offered();
  const place = all.findIndex((tab) => tab === event.target);
  const next = { ArrowLeft: place - 1, ArrowRight: (place + 1) % all.length, Home: 0, End: -1 }[event.key];
  if (next === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  all.at(next)?.focus();
});

addEventListener("hashchange", followFragment);
openTab(openedQuery.get("view.tab"));
followFragment();
