// The upload dialog's controls: the user's own table with a role above each column, and the lists
// that answer a question or correct the rest of the reading.

import { el } from "../core/dom.js";
import { _ } from "../core/page.js";
import { AXES, JOINER, OPTIONAL } from "./upload-choices.js";

/**
 * @typedef {object} View
 * @property {Api.UploadKind} kind
 * @property {Api.Preview} reading
 * @property {Record<string, string>} choices These include the likeliest answers.
 * @property {Map<string, string>} questions The sentence that asks for each open option.
 * @property {(name: string, value: string) => void} correct
 */

/** @type {Record<Api.UploadKind, Record<string, string>>} */
const ROLES = {
  texts: { text_column: _("Text"), label_column: _("Label"), source_column: _("Source"), shift_column: _("Split by") },
  features: { label_column: _("Label"), source_column: _("Source"), prediction_column: _("Prediction") },
  accuracies: {
    name_column: _("Model name"),
    id_column: _("ID accuracy"),
    ood_column: _("OOD accuracy"),
    group_column: _("Group"),
    test_set_column: _("Test set"),
    accuracy_column: _("Accuracy"),
  },
};
/** @type {Record<string, string>} A further column can be joined to the one that has such a role. */
const MORE = { text_column: _("More of the text"), name_column: _("More of the name"), test_set_column: _("More of the test set") };
/** @type {Record<string, string>} */
const UNIT_TITLES = { id_unit: _("ID unit"), ood_unit: _("OOD unit") };
const UNITS = [["percent", _("Percent")], ["fraction", _("Fraction of 1")]];
const HEADERS = [["true", _("Headings")], ["false", _("Values")]];
const REPEATS = [["models", _("Different models")], ["test_sets", _("Different test sets")], ["average", _("Average them")]];
const SHIFTS = [["length", _("By length")], ["date", _("By date")], ["column", _("By another column")], ["random", _("At random (a control)")]];
/** @type {Record<string, string>} */
const ENCODINGS = {
  "utf-8": "UTF-8",
  "utf-16": "UTF-16",
  gb18030: "GBK",
  cp950: "Big5",
  cp932: "Shift JIS",
  cp949: "EUC-KR",
  cp874: "Windows-874",
  ...Object.fromEntries([0, 1, 2, 3, 4, 5, 6, 7, 8].map((n) => [`cp125${n}`, `Windows-125${n}`])),
  "koi8-r": "KOI8-R",
  "mac-roman": "Mac Roman",
};
const ANOTHER_ENCODING = "another";

/**
 * @param {import("../core/dom.js").Attributes} attributes
 * @param {string[][]} options Each is a value and its label.
 * @param {string} value
 * @param {(value: string) => void} choose
 */
function list(attributes, options, value, choose) {
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = ({ target }) => choose(target.value);
  const shown = options.some(([v]) => v === value) ? options : [[value, value || _("Choose…")], ...options];
  return el("select", { ...attributes, onchange }, shown.map(([v, text]) => el("option", { value: v, selected: v === value }, text)));
}

/** @param {string[]} names */
const asOptions = (names) => names.map((name) => [name, name]);

/**
 * The list above one of the file's columns.
 * @param {View} view
 * @param {string} column
 * @param {number} place
 */
function roleList({ kind, reading: { roles, shape }, choices, questions, correct }, column, place) {
  const isLong = Boolean(roles.test_set_column);
  // In a long table the two tests are values in a column, and a shift's sources are in none.
  const absent = [...(isLong ? Object.keys(AXES) : ["accuracy_column"]), ...(roles.shift_column ? [] : ["shift_column"])];
  const offered = Object.entries(ROLES[kind]).filter(([role]) => !absent.includes(role));
  /** @param {string} role */
  const partsOf = (role) => (role === "source_column" && shape.shift ? [] : (shape.joined[role] ?? [roles[role] ?? choices[role] ?? ""]).filter(Boolean));
  const [role = ""] = offered.find(([name]) => partsOf(name).includes(column)) ?? [];
  const rest = partsOf(role).filter((part) => part !== column);
  const value = role && partsOf(role)[0] !== column ? `+${role}` : role;
  const more = offered.filter(([name]) => name in MORE && partsOf(name).length && partsOf(name)[0] !== column);
  // A role that the lab needs is given up only by giving it to another column.
  const canBeUnused = !role || rest.length || [...OPTIONAL, "source_column"].includes(role);
  const options = [...(canBeUnused ? [["", kind === "features" ? _("Feature") : _("Not used")]] : []), ...offered, ...more.map(([name]) => [`+${name}`, MORE[name]])];
  const attributes = { name: `role_${place + 1}`, class: questions.has(role) ? "in-doubt" : role && "used", "aria-label": _("Role of {column}", { column }) };
  return list(attributes, options, value, (chosen) => {
    if (chosen.startsWith("+")) correct(chosen.slice(1), [...partsOf(chosen.slice(1)), column].join(JOINER));
    else if (chosen) correct(chosen, column);
    else if (role === "source_column" && kind === "texts") correct("shift", shape.shifts[0]);
    else correct(role, rest.join(JOINER));
  });
}

/** @param {View} view */
export function ownTable(view) {
  const { columns } = view.reading.shape;
  const lists = columns.map((column, place) => roleList(view, column, place));
  /** @type {(tag: "th" | "td", texts: string[]) => HTMLElement} */
  const row = (tag, texts) =>
    el("tr", {}, texts.map((text, place) => el(tag, { scope: tag === "th" && "col", class: !lists[place].value && view.kind !== "features" && "unused" }, text)));
  const head = el("thead", {}, el("tr", { class: "roles" }, lists.map((one) => el("td", {}, one))), row("th", columns));
  return el("table", {}, head, el("tbody", {}, view.reading.first_rows.map((cells) => row("td", columns.map((name) => cells[name])))));
}

/**
 * Gives the title, the options and the value of each list that is not above a column.
 * @param {View} view
 */
function lists({ kind, reading, choices, questions }) {
  const { shape, roles, units, test_sets: tests } = reading;
  /** @type {Record<string, [string, string[][], string | null | undefined]>} */
  const found = {};
  if (shape.sheets.length > 1) found.sheet = [shape.format === "xlsx" ? _("Sheet") : _("Table"), asOptions(shape.sheets), shape.sheet];
  if ("header" in choices || (shape.columns.length && !["json", "parquet"].includes(shape.format ?? ""))) {
    found.header = [_("First row"), HEADERS, String(shape.header)];
  }
  if ("repeats" in choices) found.repeats = [_("Repeated rows"), REPEATS.filter(([id]) => id !== "test_sets" || roles.test_set_column), ""];
  for (const [role, title] of Object.entries(ROLES[kind])) {
    const isTest = role in AXES && tests.length > 0;
    const none = OPTIONAL.includes(role) || (kind === "features" && role === "source_column") ? [["", _("None")]] : [];
    if (isTest || questions.has(role)) found[role] = [title, [...none, ...asOptions(isTest ? tests : shape.columns)], roles[role]];
  }
  for (const [role, name] of Object.entries(AXES)) {
    if (roles[role]) found[name] = [UNIT_TITLES[name], UNITS, units[roles[role]]];
  }
  if (shape.shifts.length) {
    const offered = SHIFTS.filter(([id]) => id === shape.shift || shape.shifts.some((shift) => shift === id));
    found.shift = [_("Make a shift"), questions.has("shift") ? offered : [["", _("None")], ...offered], shape.shift];
  }
  return found;
}

/**
 * Gives the lists that answer a question, in the order of the questions, and then the others.
 * @param {View} view
 */
export function pickers(view) {
  const { reading, choices, questions, correct } = view;
  const found = lists(view);
  /** @param {string} name */
  const picker = (name) => {
    const [title, options, value] = found[name];
    const chosen = list({ name }, options, choices[name] ?? value ?? "", (answer) => correct(name, answer));
    return el("label", {}, questions.get(name) ?? title, chosen);
  };
  const others = Object.keys(found).filter((name) => !questions.has(name)).map(picker);
  // A workbook has no encoding, and nor has Parquet.
  if (!["xlsx", "parquet"].includes(reading.shape.format ?? "")) others.push(...encodingPickers(view));
  return [[...questions.keys()].filter((name) => name in found).map(picker), others];
}

/**
 * The list holds the usual encodings, and its last entry opens a box for the name of any other.
 * @param {View} view
 */
function encodingPickers({ reading: { encoding }, choices, correct }) {
  const chosen = choices.encoding ?? "";
  const isTyped = chosen !== "" && !(chosen in ENCODINGS);
  const automatic = encoding && !chosen ? _("Detected: {encoding}", { encoding: ENCODINGS[encoding] ?? encoding }) : _("Detect");
  const options = [["", automatic], ...Object.entries(ENCODINGS), [ANOTHER_ENCODING, _("Another…")]];
  const box = el("input", {
    type: "text",
    name: "encoding_name",
    value: isTyped && chosen,
    placeholder: "iso-8859-2",
    maxlength: 40,
    autocapitalize: "off",
    spellcheck: "false",
  });
  box.addEventListener("change", () => correct("encoding", box.value.trim()));
  const typed = el("label", { hidden: !isTyped }, _("Name of the encoding"), box);
  const usual = list({ name: "encoding" }, options, isTyped ? ANOTHER_ENCODING : chosen, (value) => {
    typed.hidden = value !== ANOTHER_ENCODING;
    if (typed.hidden) correct("encoding", value);
    else box.focus();
  });
  return [el("label", { class: "encoding" }, _("Encoding"), usual), typed];
}
