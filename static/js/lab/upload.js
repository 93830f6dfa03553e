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
/** @type {Record<string, string>} */
const ENCODINGS = { "utf-8": "UTF-8", "utf-16": "UTF-16", cp1252: "Windows-1252", gb18030: "GBK" };

const dialog = $("dialog#upload");
const useButton = $("button#upload-use");
const fileInput = $("input#upload-file");
/** @type {Api.UploadKind} */
let kind;
/** @type {File} */
let file;
/** @type {Record<string, string>} */
let corrections = {};
let sending = new AbortController();
/** @type {(id: string) => void} */
let use;

/**
 * @param {string} name
 * @param {string} title
 * @param {string[][]} options Each is a value and its label.
 * @param {string} value
 */
function picker(name, title, options, value) {
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = ({ target }) => {
    corrections[name] = target.value;
    if (name === "encoding") corrections = target.value ? { encoding: target.value } : {};
    send();
  };
  const entries = options.map(([v, text]) => el("option", { value: v, selected: v === value }, text));
  return el("label", {}, title, el("select", { name, onchange }, entries));
}

/**
 * The choices come from a data set, or from a refusal, which knows the columns if the header
 * could be read.
 * @param {Partial<Api.Dataset & Api.Problem>} reading
 */
function showChoices({ columns, roles, encoding }) {
  const focused = document.activeElement?.getAttribute("name");
  const pickers = Object.entries(columns ? ROLES[kind] : {}).map(([name, title]) => {
    const value = corrections[name] ?? roles?.[name] ?? "";
    const blank = name === "group_column" ? [["", _("None")]] : value ? [] : [["", _("Choose…")]];
    return picker(name, title, [...blank, ...(columns ?? []).map((column) => [column, column])], value);
  });
  // A workbook has no encoding.
  if (encoding !== null) {
    const detected = encoding && !corrections.encoding;
    const automatic = detected ? _("Detected: {encoding}", { encoding: ENCODINGS[encoding] ?? encoding }) : _("Detect");
    const options = [["", automatic], ...Object.entries(ENCODINGS)];
    pickers.push(picker("encoding", _("Encoding"), options, corrections.encoding ?? ""));
  }
  $("#upload-choices").replaceChildren(...pickers);
  $("#upload-choices").hidden = false;
  if (focused) $$(`[name="${focused}"]`, dialog)[0]?.focus();
}

/** @param {Api.Dataset} dataset */
function showPreview({ roles, preview, warnings }) {
  const used = Object.entries(ROLES[kind]).filter(([name]) => roles[name]);
  /** @param {string[]} role */
  const heading = ([name, title]) => el("th", { scope: "col" }, title, el("small", {}, roles[name]));
  /** @param {string | number | null} value */
  const cell = (value) => el("td", {}, typeof value === "number" ? percent(value) : (value ?? "–"));
  const rows = preview.map((row) => el("tr", {}, used.map(([name]) => cell(row[roles[name] ?? ""]))));
  const table = el("table", {}, el("thead", {}, el("tr", {}, used.map(heading))), el("tbody", {}, rows));
  $("#upload-preview").replaceChildren(table);
  $("#upload-preview").hidden = false;
  $("#upload-warnings ul").replaceChildren(...warnings.map((warning) => el("li", {}, warning)));
  $("#upload-warnings").hidden = !warnings.length;
}

async function send() {
  sending.abort();
  sending = new AbortController();
  const { signal } = sending;
  /** @param {string} text */
  const say = (text) => setText($("#upload-status"), text);
  say(_("Reading {filename}…", { filename: file.name }));
  setText($("#upload-error"), "");
  useButton.disabled = true;
  try {
    const query = { kind, filename: file.name, ...corrections };
    const dataset = await apiWithRetry("datasets", { method: "POST", body: file, query, signal, onWait: say });
    say(_("Rows read from {filename}: {count}.", { filename: file.name, count: dataset.row_count }));
    showChoices(dataset);
    showPreview(dataset);
    useButton.disabled = false;
    useButton.onclick = () => {
      dialog.close();
      use(dataset.id);
    };
  } catch (error) {
    if (signal.aborted) return;
    say("");
    setText($("#upload-error"), failureMessage(error));
    $("#upload-preview").hidden = $("#upload-warnings").hidden = $("#upload-choices").hidden = true;
    if (error instanceof Refusal && error.problem.status === 422) showChoices(error.problem);
  }
}

/** @param {File} [chosen] */
async function take(chosen) {
  if (!chosen) return;
  try {
    // Read now: fetch reports a folder, or a file edited since, as a failure of the network.
    file = new File([await chosen.arrayBuffer()], chosen.name);
  } catch {
    return setText($("#upload-error"), _("{filename} is not a file that can be read.", { filename: chosen.name }));
  }
  corrections = {};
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

dialog.addEventListener("close", () => sending.abort());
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
  take(dropped);
}
