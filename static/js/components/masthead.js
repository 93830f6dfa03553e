// This module runs the language switch, the drop-down menus and the dialogs on every page.

import { $, $$ } from "../core/dom.js";

// The address changes with the settings, so the switch reads it at the moment it is used.
for (const link of $$("a[hreflang]")) {
  const refresh = () => {
    const kept = location.search.slice(1).split("&").filter((p) => p && !p.startsWith("lang="));
    link.search = [...kept, `lang=${link.hreflang}`].join("&");
    link.pathname = location.pathname;
  };
  for (const type of ["pointerdown", "focus", "click"]) link.addEventListener(type, refresh);
}

// The head of each dialog has a button that closes it.
for (const dialog of $$("dialog")) {
  $(".dialog-head button", dialog).addEventListener("click", () => dialog.close());
}

const openMenus = () => $$("details.menu[open]");

document.addEventListener("click", ({ target }) => {
  for (const menu of openMenus()) {
    if (target instanceof Node && !$("summary", menu).contains(target)) menu.open = false;
  }
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.open = false;
    $("summary", menu).focus();
  }
});
