// @ts-nocheck
// Controls for lists: of choices, of numbers, of small objects, and of mixtures.

import { button, el } from "../dom.js";
import { choiceLabel, numberText, same, shown, tidy, typedNumbers } from "../format.js";
import { _ } from "../page.js";
import { complaint, numberBox } from "./simple.js";

const SHARE = { type: "number", minimum: 0, maximum: 1, "x-scale": "percent" };

export function manyChoices({ choices, labels, change }) {
  const node = el("div", { class: "chips" });
  node.addEventListener("change", () =>
    change([...node.querySelectorAll(":checked")].map((box) => box.value)),
  );
  const chip = (value, checked) =>
    el("label", {}, el("input", { type: "checkbox", value, checked }), choiceLabel(value, labels));
  return {
    node,
    group: true,
    set: (values) =>
      node.replaceChildren(...[...new Set([...choices, ...values])].map((v) => chip(v, values.includes(v)))),
  };
}

export function numbers({ id, field, change, refuse }) {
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
  let values = [];

  function set(next) {
    values = next;
    for (const old of node.querySelectorAll("button")) old.remove();
    adder.before(...values.map(chip));
  }

  function commit(next) {
    set(next);
    change(next);
  }

  function chip(value, place) {
    const text = numberText(value, item);
    const remove = () => {
      commit(values.filter((other) => other !== value));
      node.children[Math.min(place, Math.max(values.length - 1, 0))].focus();
    };
    return button(text, remove, { class: "removable", "aria-label": _("Remove {item}", { item: text }) });
  }

  adder.addEventListener("change", () => {
    const added = typedNumbers(adder.value, item);
    const why = complaint(added, item);
    if (why) return refuse(why);
    adder.value = "";
    commit([...new Set([...values, ...added])].sort((a, b) => a - b));
  });
  return { node, set, group: true };
}

/**
 * Rows of numbers under named columns. `columns` are {name, title, field}; `edit` gives a row
 * with one cell changed; `fresh` yields rows that could be added.
 */
function grid({ field, change, refuse }, { columns, edit, fresh, addText, key }) {
  const body = el("tbody");
  const head = el("tr", {}, columns.map(({ title }) => el("th", { scope: "col" }, title)), el("td"));
  const add = button(`+ ${addText}`, () => {
    const row = [...fresh(rows)].find((candidate) => !rows.some((other) => same(other, candidate)));
    commit([...rows, row ?? rows.at(-1)]);
    body.lastChild.querySelector("input").focus();
  });
  let rows = [];

  function line(place) {
    const cell = ({ name, title, field: part }) => {
      const onNumber = (value) => commit(rows.map((row, at) => (at === place ? edit(row, name, value, place) : row)));
      const label = _("{column}, row {row}", { column: title, row: place + 1 });
      return el("td", {}, numberBox(part, { change: onNumber, refuse }, { "aria-label": label }));
    };
    const remove = () => {
      commit(rows.filter((_row, at) => at !== place));
      add.focus();
    };
    const label = _("Remove row {row}", { row: place + 1 });
    return el("tr", {}, columns.map(cell), el("td", {}, button("×", remove, { "aria-label": label })));
  }

  // Boxes are refilled, not rebuilt, so that Tab lands where it was heading.
  function set(next) {
    rows = next;
    while (body.rows.length > rows.length) body.lastChild.remove();
    while (body.rows.length < rows.length) body.append(line(body.rows.length));
    rows.forEach((row, place) =>
      body.rows[place].querySelectorAll("input").forEach((box, column) => {
        const value = row[columns[column].name];
        box.value = shown(typeof value === "number" ? value : 0, columns[column].field);
        box.classList.toggle("zero", box.value === "0");
      }),
    );
    add.disabled = rows.length >= field.maxItems;
  }

  function commit(next) {
    set(next);
    change(next);
  }

  const table = el("div", { class: "scroller" }, el("table", {}, el("thead", {}, head), body));
  return { node: el("div", { class: "grid" }, table, add, key), set, group: true };
}

export function objects(spec) {
  const parts = Object.entries(spec.field.items.properties);
  return grid(spec, {
    columns: parts.map(([name, field]) => ({ name, title: field.title, field })),
    addText: _("Add a row"),
    edit: (row, name, value) => ({ ...row, [name]: value }),
    *fresh(rows) {
      const last = rows.at(-1) ?? Object.fromEntries(parts.map(([name, part]) => [name, part.minimum]));
      yield last;
      for (const step of [1, -1, 2, -2, 3, -3]) {
        for (const [name, { minimum, maximum }] of parts) {
          const value = last[name] + step;
          if (value >= minimum && value <= maximum) yield { ...last, [name]: value };
        }
      }
    },
  });
}

/** Shares keep summing to 1: the others give way, those set longest ago and largest first. */
function rebalanced(mixture, name, share, sources, recent) {
  const shares = new Map(sources.map((source) => [source, 0]));
  for (const [source, value] of [...Object.entries(mixture), [name, share]]) shares.set(source, value);
  const others = [...shares.keys()].filter((source) => source !== name);
  const absent = (source) => Number(shares.get(source) === 0);
  others.sort(
    (a, b) => absent(a) - absent(b) || recent.indexOf(a) - recent.indexOf(b) || shares.get(b) - shares.get(a),
  );
  for (const source of others) {
    const excess = [...shares.values()].reduce((sum, value) => sum + value) - 1;
    shares.set(source, Math.max(0, Number((shares.get(source) - excess).toFixed(10))));
  }
  return Object.fromEntries([...shares].filter(([, value]) => value > 0));
}

export function mixtures(spec) {
  const { choices: sources, labels } = spec;
  const recent = [];
  const named = sources.map((source) => choiceLabel(source, labels)).filter((label) => !sources.includes(label));
  return grid(spec, {
    columns: sources.map((name) => ({ name, title: `${name} %`, field: SHARE })),
    addText: _("Add a mixture"),
    key: named.length > 0 && el("ul", { class: "note" }, named.map((label) => el("li", {}, label))),
    edit(mixture, name, share, place) {
      recent[place] = [...(recent[place] ?? []).filter((source) => source !== name), name];
      return rebalanced(mixture, name, share, sources, recent[place]);
    },
    *fresh() {
      const [first, ...others] = sources;
      for (const share of [0.75, 0.5, 0.25, 0.9, 0.1, 0.6, 0.4]) {
        for (const other of [...others].reverse()) yield { [first]: tidy(1 - share), [other]: share };
      }
      yield { [first]: 1 };
    },
  });
}
