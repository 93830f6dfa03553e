// The upload dialog sends a file, shows how it was read, and lets the user correct that.

import { Refusal, apiWithRetry, failureMessage } from "../api.js";
import { $, $$, el, setText } from "../dom.js";
import { percent } from "../format.js";
import { _ } from "../page.js";
import { lab } from "./page.js";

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

/**
 * A reading is a data set, or a refusal, which knows the columns if the header could be read.
 * @typedef {Partial<Api.Dataset & Api.Problem>} Reading
 */

const dialog = $("dialog#upload");
const useButton = $("button#upload-use");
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
  // An empty value undoes a correction, except that for the group it means "none".
  if (!value && name !== "group_column") delete corrections[name];
  send();
}

/**
 * @param {string} role
 * @param {string} column
 */
function chooseColumn(role, column) {
  // A column has one role, so it is taken from any other. A unit belongs to the old column.
  for (const other of Object.keys(ROLES[kind])) {
    if (other !== role && corrections[other] !== column) continue;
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
function columnPickers(role, title, { roles, units }) {
  const column = corrections[role] ?? roles?.[role] ?? "";
  const none = role === "group_column" ? [["", _("None")]] : [];
  const options = [...none, ...knownColumns.map((name) => [name, name])];
  const pickers = [picker(role, title, options, column, (value) => chooseColumn(role, value))];
  if (role in UNIT_OPTIONS && column) {
    const [name, unitTitle] = UNIT_OPTIONS[role];
    const unit = corrections[name] ?? units?.[column] ?? "";
    const choices = unit ? UNITS : [["", _("Detect")], ...UNITS];
    pickers.push(picker(name, unitTitle, choices, unit, (value) => correct(name, value)));
  }
  return pickers;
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
  const groups = roles.map(([role, title]) => el("div", {}, columnPickers(role, title, reading)));
  // A workbook has no encoding.
  if (reading.encoding !== null) groups.push(el("div", { class: "encoding" }, encodingPickers(reading.encoding)));
  $("#upload-choices").replaceChildren(...groups);
  $("#upload-choices").hidden = false;
  if (focused) $$(`[name="${focused}"]`, dialog)[0]?.focus();
}

/**
 * Another encoding may spell the headings differently, so a chosen column is found again by its
 * place. Tells whether any correction changed.
 * @param {string[]} columns
 */
function respellCorrections(columns) {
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

/** @param {File} [chosen] */
async function take(chosen) {
  if (!chosen) return;
  try {
    // The file is read now, because fetch would report a folder, or a file that was edited since,
    // as a failure of the network.
    file = new File([await chosen.arrayBuffer()], chosen.name);
  } catch {
    return setText($("#upload-error"), _("{filename} is not a file that can be read.", { filename: chosen.name }));
  }
  [corrections, knownColumns] = [{}, []];
  $("#upload-preview").hidden = $("#upload-warnings").hidden = $("#upload-choices").hidden = true;
  send();
}

fileInput.addEventListener("change", async () => {
  await take(fileInput.files?.[0]);
  fileInput.value = ""; // The same file, once mended, can then be chosen again.
});

$("#upload-sample").addEventListener("click", async () => {
  const sample = await (await fetch(lab.samples[kind])).blob();
  take(new File([sample], `${kind}.csv`));
});

// The event comes late, so the dialog may be open again by then.
dialog.addEventListener("close", () => dialog.open || sending.abort());
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  dialog.addEventListener(type, (event) => {
    event.preventDefault();
    $("#drop").classList.toggle("over", type === "dragover");
    if (type === "drop") take(event.dataTransfer?.files[0]);
  });
}

/**
 * `onUse` gets the id of the table. `dropped` is a file that was dropped on the page.
 * @param {Api.UploadKind} wanted
 * @param {(id: string) => void} onUse
 * @param {File} [dropped]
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
