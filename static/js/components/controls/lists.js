// These controls edit lists: of choices, of numbers, of small objects, and of mixtures.

import { $, $$, button, el } from "../../core/dom.js";
import { choiceLabel, numberText, same, shown, tidy, typedNumbers } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { numberBox } from "./simple.js";
import { bounded, numberProblem, repeatedRow } from "./validation.js";

/** @import { Control, ControlFactory, ControlSpec } from "./simple.js" */
/** @typedef {Record<string, number>} Row */

/** @type {Api.Field} */
const SHARE = { type: "number", minimum: 0, maximum: 1, "x-scale": "percent" };

/** @type {ControlFactory} */
export function manyChoices({ choices, labels, change }) {
  const node = el("div", { class: "chips" });
  node.addEventListener("change", () => change($$("input", node).filter((box) => box.checked).map((box) => box.value)));
  /** @param {string} value */
  const chip = (value) => el("label", {}, el("input", { type: "checkbox", value }), choiceLabel(value, labels));
  return {
    node,
    group: true,
    /** @param {string[]} values */
    set(values) {
      // Chips that stay are not built again, so that the focus stays on them.
      const all = [...new Set([...choices, ...values])];
      if (!same(all, $$("input", node).map((box) => box.value))) node.replaceChildren(...all.map(chip));
      for (const box of $$("input", node)) box.checked = values.includes(box.value);
    },
  };
}

/** @type {ControlFactory} */
export function numbers({ id, field, limits, change, refuse }) {
  const item = { ...field.items, "x-scale": field["x-scale"] };
  const adder = el("input", {
    id,
    type: "text",
    inputmode: "decimal",
    autocomplete: "off",
    placeholder: _("Add…"),
    "aria-label": _("Add to {setting}", { setting: field.title }),
  });
  const node = el("div", { class: "chips" }, adder);
  /** @type {number[]} */
  let values = [];

  /** @param {number[]} next */
  function showChips(next) {
    values = next;
    for (const old of $$("button", node)) old.remove();
    adder.before(...values.map(chip));
  }

  /** @type {(value: number, place: number) => HTMLElement} */
  function chip(value, place) {
    const text = numberText(value, item);
    const remove = () => {
      showChips(values.filter((other) => other !== value));
      $$("button, input", node)[Math.min(place, Math.max(values.length - 1, 0))].focus({ preventScroll: true });
      change(values);
    };
    return button(text, remove, { class: "removable", "data-item": place, "aria-label": _("Remove {item}", { item: text }) });
  }

  adder.addEventListener("change", () => {
    const added = typedNumbers(adder.value, bounded(item, limits));
    const next = [...new Set([...values, ...added])].sort((a, b) => a - b);
    const { maxItems: most = Infinity } = field;
    const tooMany = next.length > most && _("There is room for {most} values. Remove one first.", { most });
    const why = numberProblem(added, item) ?? tooMany;
    if (why) return refuse(why, adder);
    adder.value = "";
    if (!same(next, values)) showChips(next);
    change(next);
  });

  return {
    node,
    group: true,
    set(next) {
      adder.value = "";
      showChips(next);
    },
  };
}

/**
 * Builds a table of numbers, with a row for each item of the list.
 * @param {ControlSpec} spec
 * @param {object} table
 * @param {{name: string, title?: string, field: Api.Field}[]} table.columns
 * @param {(row: Row, name: string, value: number, place: number) => Row} table.edit This gives a
 *   row with one cell changed.
 * @param {(rows: Row[]) => Iterable<Row>} table.candidates This yields rows that could be added.
 * @param {string} table.addText
 * @param {HTMLElement | false} [table.key] This explains the columns' titles.
 * @returns {Control}
 */
function itemTable({ field, change, refuse }, { columns, edit, candidates, addText, key }) {
  /** @type {Row[]} */
  let rows = [];
  const body = el("tbody");
  const head = el("tr", {}, columns.map(({ title }) => el("th", { scope: "col" }, title)), el("td"));
  const add = button(`+ ${addText}`, () => {
    const row = [...candidates(rows)].find((candidate) => !rows.some((other) => same(other, candidate)));
    commit([...rows, row ?? rows[rows.length - 1]]);
    $("input", body.rows[rows.length - 1]).focus();
  });

  /** @param {number} place */
  function tableRow(place) {
    const cells = columns.map(({ name, title, field: part }) => {
      /** @param {number} value */
      const onNumber = (value) => commit(rows.map((row, at) => (at === place ? edit(row, name, value, place) : row)));
      const label = _("{column}, row {row}", { column: title, row: place + 1 });
      return el("td", {}, numberBox(part, { change: onNumber, refuse }, { "aria-label": label, "data-key": name }));
    });
    const remove = () => {
      commit(rows.filter((_row, at) => at !== place));
      add.focus({ preventScroll: true });
    };
    const label = _("Remove row {row}", { row: place + 1 });
    return el("tr", { "data-item": place }, cells, el("td", {}, button("×", remove, { "aria-label": label })));
  }

  /**
   * The boxes are filled again instead of being built again, so that Tab lands where it was heading.
   * @param {Row[]} next
   */
  function set(next) {
    rows = next;
    while (body.rows.length > rows.length) body.deleteRow(-1);
    while (body.rows.length < rows.length) body.append(tableRow(body.rows.length));
    rows.forEach((row, place) =>
      $$("input", body.rows[place]).forEach((box, column) => {
        const value = row[columns[column].name];
        box.value = String(shown(typeof value === "number" ? value : 0, columns[column].field));
        box.classList.toggle("zero", box.value === "0");
      }),
    );
    add.disabled = rows.length >= (field.maxItems ?? Infinity);
  }

  /** @param {Row[]} next */
  function commit(next) {
    set(next);
    const repeated = repeatedRow(next);
    if (repeated) refuse(repeated.message, repeated.place);
    else change(next);
  }

  const table = el("div", { class: "scroller" }, el("table", {}, el("thead", {}, head), body));
  return { node: el("div", { class: "item-table" }, table, add, key), set, group: true };
}

/** @type {ControlFactory} */
export function objects(spec) {
  const parts = Object.entries(spec.field.items?.properties ?? {});
  return itemTable(spec, {
    columns: parts.map(([name, field]) => ({ name, title: field.title, field })),
    addText: _("Add a row"),
    edit: (row, name, value) => ({ ...row, [name]: value }),
    *candidates(rows) {
      const last = rows.at(-1) ?? Object.fromEntries(parts.map(([name, part]) => [name, part.minimum ?? 0]));
      yield last;
      for (const step of [1, -1, 2, -2, 3, -3]) {
        for (const [name, part] of parts) {
          if (!numberProblem([last[name] + step], part)) yield { ...last, [name]: last[name] + step };
        }
      }
    },
  });
}

/**
 * Sets one source's share and keeps the sum at 1. The others give way, beginning with those that
 * were edited longest ago, and then with the largest.
 * @param {Row} mixture
 * @param {string} name
 * @param {number} share
 * @param {string[]} sources
 * @param {string[]} edited These sources have been edited, the latest last.
 */
function rebalanced(mixture, name, share, sources, edited) {
  /** @type {Row} */
  const shares = { ...Object.fromEntries(sources.map((source) => [source, 0])), ...mixture, [name]: share };
  const others = Object.keys(shares).filter((source) => source !== name);
  /** @param {string} source */
  const absent = (source) => Number(shares[source] === 0);
  others.sort((a, b) => absent(a) - absent(b) || edited.indexOf(a) - edited.indexOf(b) || shares[b] - shares[a]);
  for (const source of others) {
    const excess = Object.values(shares).reduce((sum, value) => sum + value) - 1;
    shares[source] = Math.max(0, Number((shares[source] - excess).toFixed(10)));
  }
  return Object.fromEntries(Object.entries(shares).filter(([, value]) => value > 0));
}

/** @type {ControlFactory} */
export function mixtures(spec) {
  const { choices: sources, labels } = spec;
  /** @type {string[][]} Each row remembers the order in which its sources were edited. */
  const edited = [];
  /** @param {string} source */
  const explained = (source) => {
    const label = choiceLabel(source, labels);
    return label.toLowerCase().startsWith(`${source.toLowerCase()}:`) ? label : `${source}: ${label}`;
  };
  const named = sources.filter((source) => choiceLabel(source, labels) !== source);
  return itemTable(spec, {
    columns: sources.map((name) => ({ name, title: `${name} %`, field: SHARE })),
    addText: _("Add a mixture"),
    key: named.length > 0 && el("ul", { class: "note" }, named.map((source) => el("li", {}, explained(source)))),
    edit(mixture, name, share, place) {
      edited[place] = [...(edited[place] ?? []).filter((source) => source !== name), name];
      return rebalanced(mixture, name, share, sources, edited[place]);
    },
    *candidates() {
      const [first, ...others] = sources;
      for (const share of [0.75, 0.5, 0.25, 0.9, 0.1, 0.6, 0.4]) {
        for (const other of [...others].reverse()) yield { [first]: tidy(1 - share), [other]: share };
      }
      yield { [first]: 1 };
    },
  });
}
