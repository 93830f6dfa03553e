// The upload dialog sends one file or several, shows how they would be read, and stores them once the user agrees.

import { apiWithRetry, credentials, failureMessage } from "../core/api.js";
import { $, $$, el, setText } from "../core/dom.js";
import { percent } from "../core/format.js";
import { _ } from "../core/page.js";
import { lab } from "./page.js";
import { answered, corrected, withoutStale } from "./upload-choices.js";
import { ownTable, pickers } from "./upload-controls.js";

const dialog = $("dialog#upload");
const useButton = $("button#upload-use");
const kindList = $("select#upload-kind");
const pasted = $("textarea#upload-text");
const fileInput = $("input#upload-file");
const shareRows = $("input#upload-share");
/** @type {Api.UploadKind} */
let kind;
let files = new FormData();
let filename = "";
/** @type {import("./upload-choices.js").Choices} */
let choices = {};
/** @type {Map<string, string>} A question stays on the page once it has been answered. */
let questions = new Map();
/** @type {Api.Preview | undefined} This is the last reading that found any columns. */
let lastTable;
let sending = new AbortController();
let awaitingReading = false;
/** @type {(id: string) => void} */
let use;

/** @param {string} text */
const say = (text) => setText($("#upload-status"), text);

/**
 * Gives the server's answer, or null if the request failed or a later one has replaced it.
 * @param {string} path
 * @param {Record<string, string>} options
 */
async function send(path, options) {
  sending.abort();
  sending = new AbortController();
  const { signal } = sending;
  say(_("Reading {filename}…", { filename }));
  setText($("#upload-error"), "");
  useButton.disabled = awaitingReading = true;
  let answer = null;
  try {
    answer = await apiWithRetry(path, { method: "POST", body: files, query: { kind, filename, ...options }, signal, onWait: say });
  } catch (error) {
    if (signal.aborted) return null;
    setText($("#upload-error"), failureMessage(error));
  }
  awaitingReading = false;
  say("");
  return answer;
}

/** @returns {Promise<void>} */
async function read() {
  /** @type {Api.Preview | null} */
  const reading = await send("datasets/preview", choices);
  if (!reading) return;
  const rest = withoutStale(choices, reading, lastTable);
  if (!rest) return show(reading);
  choices = rest;
  return read();
}

/**
 * The first model's accuracies show whether the units and any error rates were understood.
 * @param {Api.Preview} reading
 */
function example({ roles, preview }) {
  const cells = preview.map((row) => ["name_column", "id_column", "ood_column"].map((role) => row[roles[role] ?? ""]));
  const [name, id, ood] = cells.find((row) => typeof row[1] === "number" && typeof row[2] === "number") ?? [];
  return name ? _("For example, {name} scores {id} and {ood}.", { name, id: percent(Number(id)), ood: percent(Number(ood)) }) : "";
}

/** @param {Api.Preview} reading */
function show(reading) {
  const { comparison, unusable, warnings, row_count: count } = reading;
  const focused = document.activeElement?.getAttribute("name");
  if (reading.columns.length) lastTable = reading;
  questions = new Map([...questions].filter(([name]) => name in choices));
  for (const { setting, question } of reading.questions) questions.set(setting, question);
  /** @type {(name: string, value: string) => void} */
  const correct = (name, value) => {
    choices = corrected(choices, reading, name, value);
    read();
  };
  const view = { kind, reading, choices: answered(choices, reading), questions, correct };
  const [answers, others] = pickers(view);
  const notes = warnings.filter((warning) => warning !== unusable);
  const parts = {
    "#upload-comparison": comparison && !unusable ? [el("strong", {}, comparison), " ", el("span", {}, example(reading))] : [],
    "#upload-questions": answers,
    "#upload-preview": reading.first_rows.length ? [ownTable(view)] : [],
    "#upload-warnings": notes.length ? [el("ul", {}, notes.map((note) => el("li", {}, note)))] : [],
    "#upload-choices": others,
  };
  for (const [place, children] of Object.entries(parts)) {
    $(place).replaceChildren(...children);
    $(place).hidden = !children.length;
  }
  $("#upload-reading").hidden = false;
  say(count ? _("Rows read from {filename}: {count}.", { filename, count }) : filename);
  setText($("#upload-error"), unusable ?? "");
  useButton.disabled = Boolean(unusable);
  useButton.onclick = () => store(view.choices);
  if (focused) $$(`[name="${focused}"]`, dialog)[0]?.focus();
}

/** @param {Record<string, string>} options */
async function store(options) {
  /** @type {Api.Dataset | null} */
  const dataset = await send("datasets", shareRows.checked ? { ...options, share_rows: "true" } : options);
  useButton.disabled = awaitingReading;
  if (!dataset) return;
  // An embedded page gets no cookie, so it shows its own rows by this header.
  if (dataset.owner_key) credentials["Shiftlab-Owner"] = dataset.owner_key;
  dialog.close();
  use(dataset.id);
}

/** @param {File[]} chosen */
async function take(chosen) {
  if (!chosen.length) return;
  const form = new FormData();
  for (const one of chosen) {
    try {
      // The file is read now, because fetch would report a folder, or a file that was edited since,
      // as a failure of the network.
      form.append("file", new Blob([await one.arrayBuffer()]), one.name);
    } catch {
      return setText($("#upload-error"), _("{filename} is not a file that can be read.", { filename: one.name }));
    }
  }
  filename = Array.from(chosen.map((one) => one.name).join(", ")).slice(0, 200).join("");
  [files, choices, questions, lastTable] = [form, {}, new Map(), undefined];
  shareRows.checked = false;
  $("#upload-reading").hidden = true;
  $("details#upload-paste").open = false;
  dialog.classList.add("has-file");
  read();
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

/** @param {Api.UploadKind} chosen */
function setKind(chosen) {
  kindList.value = kind = chosen;
  for (const part of $$("[data-kind]", dialog)) part.hidden = part.dataset.kind !== kind;
  $("a#sample-link").href = lab.samples[kind];
}

kindList.addEventListener("change", () => {
  setKind(/** @type {Api.UploadKind} */ (kindList.value));
  [choices, questions, lastTable] = [{}, new Map(), undefined];
  if (files.has("file")) read();
});

/**
 * `onUse` gets the id of the table. `dropped` are files that were dropped on the page.
 * @param {Api.UploadKind[]} kinds
 * @param {(id: string) => void} onUse
 * @param {File[]} [dropped]
 */
export function openUpload(kinds, onUse, dropped) {
  use = onUse;
  $("#upload-kinds").hidden = kinds.length < 2;
  setKind(kinds.includes(kind) ? kind : kinds[0]);
  dialog.showModal();
  if (dropped) take(dropped);
  // Closing the dialog abandoned the reading, so it starts again.
  else if (awaitingReading) read();
}
