// The table of rows can be sorted and searched. Only the rows asked for are put in the page.

import { $, el, setText } from "../dom.js";
import { cellText } from "../format.js";
import { _, page } from "../page.js";
import { lab } from "./page.js";
import { paced } from "../timing.js";

const FIRST_ROWS = 12;
const MORE_ROWS = 100;
const collator = new Intl.Collator(page.lang, { numeric: true });

/** @typedef {Api.Column & {name: string}} Column */
/** @typedef {{index: number, row: Api.Row, cells: string[], text: string}} Entry */
/** @typedef {{place: number, direction: number}} Order */

/** @param {Column} column */
const isWords = ({ format }) => format === "text" || format === "boolean";

/**
 * Gives the lab's columns that say something about these rows.
 * @param {Api.Row[]} rows
 */
function columnsOf(rows) {
  /** @param {string} name */
  const says = (name) =>
    rows.some((row) => (name === "diverged" ? row[name] : (row[name] ?? null) !== null));
  return Object.entries(lab.experiment.columns)
    .filter(([name]) => says(name))
    .map(([name, column]) => ({ name, ...column }));
}

/**
 * `onMatches` gets the set of row indices that a search finds, or null without a search.
 * @param {(rows: Set<number> | null) => void} onMatches
 */
export function createTable(onMatches) {
  const section = $("#table");
  const boxes = [$("input", section), $("#finder input")];
  const more = $(".table-foot button", section);
  const [head, body] = [el("tr"), el("tbody")];
  $("table", section).append(el("thead", {}, head), body);

  /** @type {Column[]} */
  let columns = [];
  /** @type {Entry[]} */
  let entries = [];
  /** @type {Order | null} */
  let order = null;
  let limit = FIRST_ROWS;

  /** @type {(a: Entry, b: Entry, order: Order) => number} */
  function compare(a, b, { place, direction }) {
    const [x, y] = [a, b].map(({ row }) => row[columns[place].name] ?? null);
    if (x === null || y === null) return Number(x === null) - Number(y === null); // Missing values go last.
    if (typeof x === "string") return direction * collator.compare(a.cells[place], b.cells[place]);
    return direction * (Number(x) - Number(y));
  }

  function found() {
    const words = boxes[0].value.toLowerCase().split(/\s+/).filter(Boolean);
    return words.length ? entries.filter(({ text }) => words.every((word) => text.includes(word))) : null;
  }

  function draw() {
    const matches = found();
    const listed = [...(matches ?? entries)].sort((a, b) => (order ? compare(a, b, order) : 0));
    /** @type {(text: string, place: number) => HTMLElement} */
    const cell = (text, place) => el("td", { class: !isWords(columns[place]) && "figure" }, text);
    body.replaceChildren(...listed.slice(0, limit).map(({ cells }) => el("tr", {}, cells.map(cell))));
    [...head.children].forEach((heading, place) => {
      heading.ariaSort = order?.place === place ? (order.direction > 0 ? "ascending" : "descending") : null;
    });
    more.hidden = listed.length <= limit;
    const counts = { shown: body.rows.length, count: listed.length, total: entries.length };
    const summary = matches ? _("Rows that match: {count} of {total}.", counts) : "";
    setText($(".table-foot .note", section), summary || _("Rows shown: {shown} of {total}.", counts));
    setText($("#finder .note"), summary);
  }

  const highlight = paced(() => {
    const matches = found();
    onMatches(matches && new Set(matches.map(({ index }) => index)));
  }, 250);

  /**
   * @param {Column} column
   * @param {number} place
   */
  function heading(column, place) {
    const sort = () => {
      const first = isWords(column) ? 1 : -1;
      order = { place, direction: order?.place === place ? -order.direction : first };
      draw();
    };
    const control = el("button", { type: "button", onclick: sort }, column.label);
    return el("th", { scope: "col", class: !isWords(column) && "figure" }, control);
  }

  /** @param {string} text */
  function search(text) {
    for (const box of boxes) if (box.value !== text) box.value = text;
    limit = FIRST_ROWS;
    draw();
    highlight();
  }

  for (const box of boxes) box.addEventListener("input", () => search(box.value));

  more.addEventListener("click", () => {
    limit += MORE_ROWS;
    draw();
  });

  return {
    search,
    /** Gives the text that is searched for, and whether any row matches it. */
    searched: () => ({ text: boxes[0].value, isFound: found()?.length !== 0 }),
    /** @param {Api.Row[]} rows */
    show(rows) {
      const next = columnsOf(rows);
      if (String(next.map(({ name }) => name)) !== String(columns.map(({ name }) => name))) {
        [columns, order] = [next, null];
        head.replaceChildren(...columns.map(heading));
      }
      entries = rows.map((row, index) => {
        const cells = columns.map((column) => cellText(row[column.name], column));
        // Accuracies are left out, since "resnet 50" should not find every model that scores 50%.
        const searched = columns.flatMap(({ name, format }, place) =>
          format === "text" || format === "integer" ? [cells[place], row[name]] : [],
        );
        return { index, row, cells, text: searched.join("\n").toLowerCase() };
      });
      section.hidden = !rows.length;
      draw();
      if (boxes[0].value) highlight();
    },
  };
}
