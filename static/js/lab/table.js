// The table of rows can be sorted and searched. Only the rows asked for are put in the page.

import { $, el, setText } from "../core/dom.js";
import { cellText } from "../core/format.js";
import { _, page } from "../core/page.js";
import { lab } from "./page.js";
import { matching, termsOf } from "./search.js";
import { paced } from "../core/timing.js";

const FIRST_ROWS = 12;
const MORE_ROWS = 100;
const collator = new Intl.Collator(page.lang, { numeric: true });
const narrow = matchMedia("(max-width: 46rem)");

/** @typedef {Api.Column & {name: string}} Column */
/** @typedef {{index: number, row: Api.Row, cells: string[], terms: import("./search.js").Terms}} Line */
/** @typedef {{place: number, direction: number}} Order */

/** @param {Column} column */
const isWords = ({ format }) => format === "text" || format === "boolean";

/**
 * Gives the lab's columns that say something about these rows.
 * @param {Api.Row[]} rows
 * @param {Record<string, Api.Labels>} labels
 */
function columnsOf(rows, labels) {
  /** @param {string} name */
  const says = (name) =>
    rows.some((row) => (name === "diverged" ? row[name] : (row[name] ?? null) !== null));
  return Object.entries(lab.experiment.columns)
    .filter(([name, { shown }]) => shown && says(name))
    .map(([name, column]) => ({ name, ...column, labels: labels[name] ?? column.labels }));
}

/**
 * Gives the columns that say which model a row is, as one cell. The numbers then fit on a phone.
 * @param {Line} line
 * @param {Column[]} columns
 */
function describingCell({ row, cells }, columns) {
  const parts = columns.map(({ name, label, format }, place) => {
    if ((row[name] ?? false) === false) return "";
    return format === "text" ? cells[place] : `${label}${format === "boolean" ? "" : ` ${cells[place]}`}`;
  });
  return el("td", { class: "described" }, parts.filter(Boolean).map((part) => el("span", {}, part, " ")));
}

/**
 * `onMatches` gets the set of row indices that a search finds, or null without a search.
 * @param {(rows: Set<number> | null) => void} onMatches
 */
export function createTable(onMatches) {
  const section = $("#table");
  const boxes = [$("input", section), $("#finder input")];
  const more = $(".table-foot button", section);
  const closest = $("#finder").appendChild(el("p", { class: "closest" }));
  const [head, body] = [el("tr"), el("tbody")];
  $("table", section).append(el("thead", {}, head), body);

  /** @type {Column[]} */
  let columns = [];
  /** @type {Line[]} */
  let lines = [];
  /** @type {Order | null} */
  let order = null;
  let limit = FIRST_ROWS;

  /** @type {(a: Line, b: Line, order: Order) => number} */
  function compare(a, b, { place, direction }) {
    const [x, y] = [a, b].map(({ row }) => row[columns[place].name] ?? null);
    if (x === null || y === null) return Number(x === null) - Number(y === null); // Missing values go last.
    if (typeof x === "string") return direction * collator.compare(a.cells[place], b.cells[place]);
    return direction * (Number(x) - Number(y));
  }

  const found = () => matching(lines, boxes[0].value);

  function draw() {
    const matches = found();
    const listed = [...(matches ?? lines)].sort((a, b) => (order ? compare(a, b, order) : 0));
    const merged = narrow.matches ? Math.max(0, columns.findIndex(({ name }) => name.endsWith("accuracy"))) : 0;
    /** @type {(text: string, place: number) => HTMLElement} */
    const cell = (text, place) => el("td", { class: !isWords(columns[place]) && "figure" }, text);
    /** @param {Line} line */
    const drawn = (line) =>
      el("tr", { class: line.row.own === true && "own" }, merged > 0 && describingCell(line, columns.slice(0, merged)), line.cells.map(cell).slice(merged));
    body.replaceChildren(...listed.slice(0, limit).map(drawn));
    [...head.children].forEach((heading, place) => {
      heading.toggleAttribute("hidden", place > 0 && place < merged);
      heading.ariaSort = order?.place === place ? (order.direction > 0 ? "ascending" : "descending") : null;
    });
    more.hidden = listed.length <= limit;
    const counts = { shown: body.rows.length, count: listed.length, total: lines.length };
    const summary = matches ? _("Rows that match: {count} of {total}.", counts) : "";
    setText($(".table-foot .note", section), summary || _("Rows shown: {shown} of {total}.", counts));
    setText($("#finder .note"), summary);
    // A phone's keyboard may hide the chart, so the closest match is also written under the box.
    const numbers = columns.flatMap((column, place) => (isWords(column) ? [] : `${column.label} ${matches?.[0]?.cells[place]}`));
    setText(closest, matches?.length ? [matches[0].cells[0], ...numbers].join(" · ") : "");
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

  narrow.addEventListener("change", draw);

  more.addEventListener("click", () => {
    limit += MORE_ROWS;
    draw();
  });

  return {
    search,
    /** Gives the text that is searched for, and whether any row matches it. */
    searched: () => ({ text: boxes[0].value, isFound: found()?.length !== 0 }),
    /**
     * A finished run's `view` adds the names that the charts and the probe give to its rows,
     * and the visitor's own models, which are listed first.
     * @param {Api.Row[]} rows
     * @param {Api.View | null} view
     */
    show(rows, view) {
      const own = view?.own_rows ?? [];
      const next = columnsOf([...rows, ...own], view?.labels ?? {});
      if (String(next.map(({ name }) => name)) !== String(columns.map(({ name }) => name))) {
        [columns, order] = [next, null];
        head.replaceChildren(...columns.map(heading));
      }
      columns = next;
      lines = [...rows, ...own].map((row, index) => {
        const cells = columns.map((column) => cellText(row[column.name], column));
        const [names, numbers] = ["string", "number"].map((type) =>
          columns.flatMap(({ name }, place) => (typeof row[name] === type ? [cells[place], String(row[name])] : [])),
        );
        return { index, row, cells, terms: termsOf([...names, view?.bench?.models[index] ?? ""], numbers) };
      });
      lines.unshift(...lines.splice(rows.length));
      section.hidden = !rows.length;
      draw();
      if (boxes[0].value) highlight();
    },
  };
}
