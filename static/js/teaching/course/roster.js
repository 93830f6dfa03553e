// This module runs the dialog that shows how a class list is read, before it is used.

import { api, failureMessage } from "../../core/api.js";
import { $, $$, el, setText } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { onSubmit, pathOf } from "./page.js";

const ENCODINGS = ["utf-8", "utf-16", "gb18030", "big5", "shift_jis", "windows-1252"];
const NAMED = 8;

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} options
 * @param {string | null} chosen
 */
function offer(select, options, chosen) {
  select.replaceChildren(...options.map((value) => el("option", { value, selected: value === chosen }, value)));
  select.closest("label")?.toggleAttribute("hidden", options.length < 2);
}

/** @param {Api.RosterChanges} changes */
function changesOf({ students, added, dropped, renumbered, warnings }) {
  /** @param {string[]} numbers */
  const some = (numbers) => ({ count: numbers.length, numbers: numbers.slice(0, NAMED).join(", ") + (numbers.length > NAMED ? ", …" : "") });
  const notices = [
    dropped.length > 0 && _("Dropped: {count} ({numbers}). Their answers stay, in case they come back.", some(dropped)),
    renumbered.length > 0 && _("With another number than before: {count} ({numbers}). Their answers stay theirs.", some(renumbered)),
    ...warnings,
  ];
  return el(
    "div",
    {},
    el("p", { class: "count" }, _("Students: {count}", { count: students })),
    added.length > 0 && added.length < students && el("p", {}, _("New: {count} ({numbers}).", some(added))),
    notices.map((words) => words && el("p", { class: "notice" }, words)),
  );
}

/** @param {() => unknown} onStored */
export function offerRoster(onStored) {
  const [dialog, input] = [$("dialog#roster"), $("input#roster-file")];
  const form = $("form", dialog);
  const [idColumn, sheet, encoding] = $$("select", form);
  const use = $("button.primary", form);
  /** @type {Blob} */
  let body;
  /** @type {[string, string][]} */
  let query = [];
  let asking = new AbortController();

  /** @param {Api.RosterPreview} seen */
  function show(seen) {
    const classOf = (/** @type {string} */ name) => (name === seen.id_column ? "chosen" : seen.kept.includes(name) ? null : "none");
    offer(idColumn, seen.columns, seen.id_column);
    offer(sheet, seen.sheets, seen.sheet);
    offer(encoding, seen.encoding ? [...new Set([seen.encoding, ...ENCODINGS])] : [], seen.encoding);
    const heads = seen.columns.map((name) => {
      const box = el("input", { type: "checkbox", value: name, checked: seen.kept.includes(name), disabled: name === seen.id_column });
      return el("th", { scope: "col", class: classOf(name) }, el("label", { class: "check" }, box, name));
    });
    $(".scroller", form).hidden = false;
    $("thead", form).replaceChildren(el("tr", {}, heads));
    $("tbody", form).replaceChildren(...seen.first_rows.map((row) => el("tr", {}, row.map((cell, at) => el("td", { class: classOf(seen.columns[at]) }, cell)))));
    $("#roster-changes").replaceChildren(seen.changes ? changesOf(seen.changes) : "");
    setText($(".error", form), seen.fault ?? "");
    use.disabled = !seen.changes;
    query = [...reading(), ["id_column", seen.id_column], ...kept(seen.kept)];
  }

  /** @type {() => [string, string][]} */
  const reading = () => [sheet, encoding].map(({ name, value }) => [name, value]);
  /** @type {(names: string[]) => [string, string][]} */
  const kept = (names) => names.map((name) => ["keep", name]);

  /** @param {[string, string][]} choices */
  async function preview(choices) {
    asking.abort();
    const { signal } = (asking = new AbortController());
    use.disabled = true;
    try {
      show(await api(pathOf("roster/preview"), { method: "POST", body, query: choices, signal }));
    } catch (error) {
      if (!signal.aborted) setText($(".error", form), failureMessage(error));
    }
  }

  input.addEventListener("change", async () => {
    if (!input.files?.length) return;
    // A file that is saved again meanwhile could no longer be read.
    body = new Blob([await input.files[0].arrayBuffer()]);
    input.value = "";
    for (const select of [idColumn, sheet, encoding]) offer(select, [], null);
    $(".scroller", form).hidden = true;
    $("#roster-changes").replaceChildren();
    setText($(".error", form), "");
    dialog.showModal();
    await preview([]);
  });
  form.addEventListener("change", ({ target }) => {
    const ticked = $$("input", form).flatMap(({ checked, value }) => (checked ? value : []));
    // Another sheet or encoding has other columns, and a column that was only the identifier may be a grade.
    if (target === sheet || target === encoding) preview(reading());
    else preview([...reading(), ["id_column", idColumn.value], ...(target === idColumn ? [] : kept(ticked))]);
  });
  onSubmit(form, async () => {
    await api(pathOf("roster"), { method: "PUT", body, query });
    dialog.close();
    await onStored();
  });
  for (const opener of $$("[data-uploads]")) opener.addEventListener("click", () => input.click());
}
