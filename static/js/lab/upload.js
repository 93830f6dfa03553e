// The upload dialog sends one file or several, shows how they were read, and lets the user correct that.

import { Refusal, apiWithRetry, failureMessage } from "../api.js";
import { $, $$, el, setText } from "../dom.js";
import { percent } from "../format.js";
import { _ } from "../page.js";
import { lab } from "./page.js";
import { zipped } from "./zip.js";

const ROLES = {
  texts: { text_column: _("Text"), label_column: _("Label"), source_column: _("Source") },
  accuracies: {
    name_column: _("Model name"),
    id_column: _("ID accuracy"),
    ood_column: _("OOD accuracy"),
    group_column: _("Group"),
  },
};
/**
 * Each column of accuracies has an option for its unit, given here with its label.
 * @type {Record<string, string[]>}
 */
const UNIT_OPTIONS = { id_column: ["id_unit", _("ID unit")], ood_column: ["ood_unit", _("OOD unit")] };
const UNITS = [["percent", _("Percent")], ["fraction", _("Fraction of 1")]];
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
/** @type {Record<string, string>} */
const SHIFTS = {
  length: _("By length"),
  date: _("By date"),
  column: _("By another column"),
  random: _("At random (a control)"),
};
const HEADERS = [["true", _("Headings")], ["false", _("Values")]];
// Several columns can fill these roles together. The server takes their names with this between.
const JOINED = ["text_column", "name_column", "test_set_column"];
const JOINER = " + ";
// An empty choice for these means "none". For any other it undoes the correction.
const OPTIONAL = ["group_column", "test_set_column"];
const AXIS_OPTIONS = Object.entries(UNIT_OPTIONS).flatMap(([role, [unit]]) => [role, unit]);
/**
 * A change to one of these makes another table, to which the listed corrections no longer apply.
 * @type {Record<string, string[]>}
 */
const OUTDATES = {
  shift: ["source_column", "shift_column"],
  source_column: ["shift", "shift_column"],
  test_set_column: [...AXIS_OPTIONS, "accuracy_column"],
  accuracy_column: AXIS_OPTIONS,
};

/**
 * A reading is a data set, or a refusal, which knows the columns if the header could be read.
 * @typedef {Partial<Api.Dataset & Api.Problem>} Reading
 */

const dialog = $("dialog#upload");
const useButton = $("button#upload-use");
const pasted = $("textarea#upload-text");
const fileInput = $("input#upload-file");
/** @type {Api.UploadKind} */
let kind;
/** @type {File} */
let file;
/** @type {Record<string, string>} */
let corrections = {};
/**
 * These are the file's columns, from the last reading that found any.
 * @type {string[]}
 */
let knownColumns = [];
let sending = new AbortController();
let awaitingReading = false;
/** @type {(id: string) => void} */
let use;

/**
 * @param {string} name
 * @param {string} title
 * @param {string[][]} options Each is a value and its label.
 * @param {string} value
 * @param {(value: string) => void} choose
 */
function picker(name, title, options, value, choose) {
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = ({ target }) => choose(target.value);
  const known = options.some(([v]) => v === value);
  const shown = known ? options : [["", _("Choose…")], ...options];
  const entries = shown.map(([v, text]) => el("option", { value: v, selected: v === value }, text));
  return el("label", {}, title, el("select", { name, onchange }, entries));
}

/**
 * @param {string} name
 * @param {string} value
 */
function correct(name, value) {
  corrections[name] = value;
  if (!value && !OPTIONAL.includes(name)) delete corrections[name];
  // Another sheet or header has other columns altogether.
  const columns = Object.keys(corrections).filter((other) => /_(column|unit)$/.test(other));
  const outdated = ["sheet", "header"].includes(name) ? columns : (OUTDATES[name] ?? []);
  for (const other of outdated) delete corrections[other];
  send();
}

/**
 * @param {string} role
 * @param {string} column
 */
function chooseColumn(role, column) {
  // A column has one role, so it is taken from any other. A unit belongs to the old column.
  const holders = Object.keys(corrections).filter((name) => name.endsWith("_column") && corrections[name] === column);
  for (const other of [role, ...holders]) {
    delete corrections[other];
    if (other in UNIT_OPTIONS) delete corrections[UNIT_OPTIONS[other][0]];
  }
  correct(role, column);
}

/**
 * @param {string} role
 * @param {string} title
 * @param {Reading} reading
 */
function columnPickers(role, title, { roles, units, shape }) {
  const column = corrections[role] ?? roles?.[role] ?? "";
  const none = OPTIONAL.includes(role) ? [["", _("None")]] : [];
  // The axes are columns of the table that was made. Every other role is one of the file's.
  const columns = role in UNIT_OPTIONS || !shape?.columns.length ? knownColumns : shape.columns;
  const options = columns.map((name) => [name, name]);
  const parts = JOINED.includes(role) && !columns.includes(column) ? column.split(JOINER) : [column];
  /** @type {(place: number) => (value: string) => void} */
  const choose = (place) => (value) => {
    const chosen = [...parts.slice(0, place), value, ...parts.slice(place + 1)];
    chooseColumn(role, [...new Set(chosen.filter(Boolean))].join(JOINER));
  };
  const pickers = [picker(role, title, [...none, ...options], parts[0], choose(0))];
  // Each part after the first has a list, and one more list adds a part.
  for (const [k, part] of (JOINED.includes(role) && column ? [...parts.slice(1), ""] : []).entries()) {
    const others = options.filter(([name]) => name === part || ![...parts, ...Object.values(roles ?? {})].includes(name));
    if (!others.length) continue;
    pickers.push(picker(`${role}_${k + 2}`, _("Joined with"), [["", _("Nothing")], ...others], part, choose(k + 1)));
  }
  if (role in UNIT_OPTIONS && column) {
    const [name, unitTitle] = UNIT_OPTIONS[role];
    const unit = corrections[name] ?? units?.[column] ?? "";
    const choices = unit ? UNITS : [["", _("Detect")], ...UNITS];
    pickers.push(picker(name, unitTitle, choices, unit, (value) => correct(name, value)));
  }
  return pickers;
}

/**
 * Texts take their sources from a column, or from a shift that is made for them.
 * @param {Reading} reading
 */
function sourcePickers(reading) {
  const shift = corrections.shift ?? reading.shape?.shift ?? "";
  const offered = Object.entries(SHIFTS).filter(([id]) => id === shift || reading.shape?.shifts.includes(id));
  const options = [["", _("None")], ...offered];
  const list = picker("shift", _("Make a shift"), options, shift, (value) => correct("shift", value));
  const source = columnPickers("source_column", ROLES.texts.source_column, reading);
  const byColumn = ["date", "column"].includes(shift) ? columnPickers("shift_column", _("Split by"), reading) : [];
  // A source cannot be chosen beside a chosen shift, nor where no column is left to hold one.
  const hasSource = !shift || (!corrections.shift && reading.shape?.shifts.includes("column"));
  return [...(hasSource ? source : []), list, ...byColumn];
}

/**
 * These say where the table is in the file, and how it is laid out.
 * @param {Reading} reading
 */
function layoutPickers(reading) {
  const { shape, roles } = reading;
  const found = [];
  if (shape && shape.sheets.length > 1) {
    const title = shape.format === "xlsx" ? _("Sheet") : _("Table");
    const options = shape.sheets.map((name) => [name, name]);
    found.push(picker("sheet", title, options, shape.sheet ?? "", (value) => correct("sheet", value)));
  }
  if ("header" in corrections || (knownColumns.length && !["json", "parquet"].includes(shape?.format ?? ""))) {
    const value = corrections.header ?? String(shape?.header);
    found.push(picker("header", _("First row"), HEADERS, value, (chosen) => correct("header", chosen)));
  }
  if (kind === "accuracies" && knownColumns.length) {
    const isLong = corrections.test_set_column ?? roles?.test_set_column;
    found.push(...columnPickers("test_set_column", _("Test sets in"), reading));
    if (isLong) found.push(...columnPickers("accuracy_column", _("Accuracies in"), reading));
  }
  return found;
}

/**
 * The list holds the usual encodings, and its last entry opens a box for the name of any other.
 * @param {string | undefined} detected
 */
function encodingPickers(detected) {
  const chosen = corrections.encoding ?? "";
  const isTyped = chosen !== "" && !(chosen in ENCODINGS);
  const automatic =
    detected && !chosen ? _("Detected: {encoding}", { encoding: ENCODINGS[detected] ?? detected }) : _("Detect");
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
  const list = picker("encoding", _("Encoding"), options, isTyped ? ANOTHER_ENCODING : chosen, (value) => {
    typed.hidden = value !== ANOTHER_ENCODING;
    if (typed.hidden) correct("encoding", value);
    else box.focus();
  });
  return [list, typed];
}

/** @param {Reading} reading */
function showChoices(reading) {
  const focused = document.activeElement?.getAttribute("name");
  knownColumns = reading.columns ?? knownColumns;
  const roles = knownColumns.length ? Object.entries(ROLES[kind]) : [];
  // The columns that have a unit go last, so that they stand side by side on a phone too.
  roles.sort(([a], [b]) => Number(a in UNIT_OPTIONS) - Number(b in UNIT_OPTIONS));
  const columns = roles.map(([role, title]) =>
    el("div", {}, role === "source_column" ? sourcePickers(reading) : columnPickers(role, title, reading)),
  );
  const layout = layoutPickers(reading).map((one) => el("div", {}, one));
  // A workbook has no encoding, and nor has Parquet.
  if (reading.encoding !== null && !["xlsx", "parquet"].includes(reading.shape?.format ?? "")) {
    layout.push(el("div", { class: "encoding" }, encodingPickers(reading.encoding)));
  }
  const rows = [columns, layout].filter((row) => row.length);
  $("#upload-choices").replaceChildren(...rows.map((row) => el("div", { class: "choices" }, row)));
  $("#upload-choices").hidden = false;
  if (focused) $$(`[name="${focused}"]`, dialog)[0]?.focus();
}

/**
 * Another encoding may spell the headings differently, so a chosen column is found again by its
 * place. Tells whether any correction changed.
 * @param {string[]} columns
 */
function respellCorrections(columns) {
  if (columns.length !== knownColumns.length) return false;
  const renamed = Object.keys(ROLES[kind])
    .filter((role) => corrections[role] && !columns.includes(corrections[role]))
    .map((role) => [role, columns[knownColumns.indexOf(corrections[role])]])
    .filter(([, column]) => column);
  Object.assign(corrections, Object.fromEntries(renamed));
  knownColumns = columns;
  return renamed.length > 0;
}

/** @param {Api.Dataset} dataset */
function showPreview({ roles, preview, warnings, unusable }) {
  const used = Object.entries(ROLES[kind]).filter(([name]) => roles[name]);
  /** @param {string[]} role */
  const heading = ([name, title]) => el("th", { scope: "col" }, title, el("small", {}, roles[name]));
  /** @param {string | number | null} value */
  const cell = (value) => el("td", {}, typeof value === "number" ? percent(value) : (value ?? "–"));
  const rows = preview.map((row) => el("tr", {}, used.map(([name]) => cell(row[roles[name] ?? ""]))));
  const table = el("table", {}, el("thead", {}, el("tr", {}, used.map(heading))), el("tbody", {}, rows));
  $("#upload-preview").replaceChildren(table);
  $("#upload-preview").hidden = false;
  const notes = warnings.filter((warning) => warning !== unusable);
  $("#upload-warnings ul").replaceChildren(...notes.map((note) => el("li", {}, note)));
  $("#upload-warnings").hidden = !notes.length;
}

async function send() {
  sending.abort();
  sending = new AbortController();
  const { signal } = sending;
  /** @param {string} text */
  const say = (text) => setText($("#upload-status"), text);
  say(_("Reading {filename}…", { filename: file.name }));
  setText($("#upload-error"), "");
  useButton.disabled = awaitingReading = true;
  try {
    const query = { kind, filename: file.name, ...corrections };
    /** @type {Api.Dataset} */
    const dataset = await apiWithRetry("datasets", { method: "POST", body: file, query, signal, onWait: say });
    awaitingReading = false;
    say(_("Rows read from {filename}: {count}.", { filename: file.name, count: dataset.row_count }));
    showChoices(dataset);
    showPreview(dataset);
    setText($("#upload-error"), dataset.unusable ?? "");
    useButton.disabled = Boolean(dataset.unusable);
    useButton.onclick = () => {
      dialog.close();
      use(dataset.id);
    };
  } catch (error) {
    if (signal.aborted) return;
    /** @type {Reading | null} */
    const refusal = error instanceof Refusal && error.problem.status === 422 ? error.problem : null;
    if (refusal?.columns && respellCorrections(refusal.columns)) return send();
    awaitingReading = false;
    say("");
    setText($("#upload-error"), failureMessage(error));
    $("#upload-preview").hidden = $("#upload-warnings").hidden = true;
    if (refusal) showChoices(refusal);
  }
}

/** @param {File[]} chosen */
async function take(chosen) {
  if (!chosen.length) return;
  const read = [];
  for (const one of chosen) {
    try {
      // The file is read now, because fetch would report a folder, or a file that was edited since,
      // as a failure of the network.
      read.push({ name: one.name, bytes: new Uint8Array(await one.arrayBuffer()) });
    } catch {
      return setText($("#upload-error"), _("{filename} is not a file that can be read.", { filename: one.name }));
    }
  }
  const name = Array.from(read.map((one) => one.name).join(", ")).slice(0, 200).join("");
  file = new File([read.length > 1 ? zipped(read) : read[0].bytes], name);
  [corrections, knownColumns] = [{}, []];
  $("#upload-preview").hidden = $("#upload-warnings").hidden = $("#upload-choices").hidden = true;
  send();
}

fileInput.addEventListener("change", async () => {
  await take([...(fileInput.files ?? [])]);
  fileInput.value = ""; // The same file, once mended, can then be chosen again.
});

$("#upload-sample").addEventListener("click", async () => {
  const sample = await (await fetch(lab.samples[kind])).blob();
  take([new File([sample], `${kind}.csv`)]);
});

$("#upload-read-text").addEventListener("click", () => take([new File([pasted.value], _("Pasted table"))]));

// The event comes late, so the dialog may be open again by then.
dialog.addEventListener("close", () => dialog.open || sending.abort());
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  dialog.addEventListener(type, (event) => {
    // Text that is dragged into the box for pasting is the browser's business.
    if (event.target === pasted && !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    $("#drop").classList.toggle("over", type === "dragover");
    if (type === "drop") take([...(event.dataTransfer?.files ?? [])]);
  });
}

/**
 * `onUse` gets the id of the table. `dropped` are files that were dropped on the page.
 * @param {Api.UploadKind} wanted
 * @param {(id: string) => void} onUse
 * @param {File[]} [dropped]
 */
export function openUpload(wanted, onUse, dropped) {
  [kind, use] = [wanted, onUse];
  for (const part of $$("[data-kind]", dialog)) part.hidden = part.dataset.kind !== kind;
  $("a#sample-link").href = lab.samples[kind];
  dialog.showModal();
  if (dropped) take(dropped);
  // Closing the dialog abandoned the reading, so it starts again.
  else if (awaitingReading) send();
}
