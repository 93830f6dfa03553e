// This module runs the toolbar: its menu on a phone, and the presentation mode.

import { $, $$ } from "../core/dom.js";
import { recordView } from "./address.js";

const toggle = $("#tools-toggle");
const presentButton = $("#present");
const modes = document.documentElement.classList;

/** @param {boolean} isOpen */
function showMenu(isOpen) {
  // The focus must not be left on a tool that is about to be hidden.
  if (!isOpen && toggle.ariaExpanded === "true" && $("#tools").contains(document.activeElement)) toggle.focus();
  toggle.ariaExpanded = String(isOpen);
}

/** @param {boolean} isOn */
function present(isOn) {
  modes.toggle("present", isOn);
  presentButton.ariaPressed = String(isOn);
  recordView();
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || target.closest("#tools summary")) return;
  showMenu(toggle.contains(target) && toggle.ariaExpanded !== "true");
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || $$("dialog[open]").length) return;
  if (toggle.ariaExpanded === "true") showMenu(false);
  else present(false);
});

presentButton.addEventListener("click", () => present(!modes.contains("present")));
present(modes.contains("present"));

// A presentation's chart takes the rest of the screen, however much stands above and below it.
const sheet = $(".sheet");
const observer = new ResizeObserver(() =>
  // Resizing the chart within this frame would be a ResizeObserver loop, so it waits for the next.
  requestAnimationFrame(() => {
    const taken = sheet.getBoundingClientRect().bottom + scrollY - ($$("#lead .plot")[0]?.offsetHeight ?? 0);
    if (modes.contains("present") && $$("#lead .plot").length) sheet.style.setProperty("--taken", `${Math.ceil(taken)}px`);
  }),
);
for (const part of [$(".opening"), $(".stage")]) observer.observe(part);
