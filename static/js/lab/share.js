// @ts-nocheck
// The Share dialog. Every choice in it lives in the link, and none changes this page.

import { apiFile, failureMessage } from "../api.js";
import { copy } from "../clipboard.js";
import { $, el, setText } from "../dom.js";
import { _, page } from "../page.js";
import { paced } from "../timing.js";
import { shareLink, view } from "./address.js";

const LONGEST_CODE = 2000;
const dialog = $("#share");
const form = $("#share-options");
const { heading, question, guess, restrict } = form.elements;
const enlarge = $("#qr-size");
let screen = null;
let runId = null;
let encoded = null;

function choices() {
  const ticked = [...$("#share-controls").querySelectorAll(":checked")].map((box) => box.value);
  return {
    title: heading.value.trim(),
    question: question.value.trim(),
    guess: guess.checked,
    controls: restrict.checked ? ticked : null,
  };
}

const chosenLink = () => $(`#share-${$("#qr-target").value}`).value;

const drawCode = paced(async () => {
  const [url, image] = [new URL(chosenLink()).href, $("#qr")];
  if (url === encoded) return;
  let problem = url.length > LONGEST_CODE ? _("This link is too long for a QR code. The link to the run is shorter.") : "";
  try {
    if (!problem) {
      const file = await apiFile("qr", { json: { url } });
      URL.revokeObjectURL(image.src);
      image.src = URL.createObjectURL(file);
    }
  } catch (error) {
    problem = failureMessage(error);
  }
  encoded = problem ? null : url;
  image.hidden = enlarge.hidden = Boolean(problem);
  setText($("#qr-error"), problem);
}, 400);

function refresh() {
  const chosen = choices();
  const lab = { ...screen, run: null };
  $("#share-controls").hidden = !restrict.checked;
  $("#share-lab").value = shareLink(lab, chosen);
  $("#share-run").value = shareLink({ ...screen, run: runId }, chosen);
  $("#share-embed").value = el("iframe", {
    src: shareLink(screen, { ...chosen, embed: true }),
    title: chosen.title || page.experiment.title,
    width: "100%",
    height: 820,
    style: "border: 0",
  }).outerHTML;
  $("#share-preview").href = chosenLink();
  drawCode();
}

function fillScreen(on) {
  dialog.classList.toggle("hall", on);
  enlarge.ariaPressed = on;
}

[heading.value, question.value] = [view.title, view.question];
[guess.checked, restrict.checked] = [view.guess, Boolean(view.controls)];
const mainFirst = ([, a], [, b]) => Boolean(b["x-main"]) - Boolean(a["x-main"]);
$("#share-controls").append(
  ...Object.entries(page.experiment.schema.properties).sort(mainFirst).map(([value, field]) => {
    const checked = view.controls?.includes(value) ?? Boolean(field["x-main"]);
    return el("label", {}, el("input", { type: "checkbox", value, checked }), field.title);
  }),
);

form.addEventListener("input", refresh);
form.addEventListener("submit", (event) => event.preventDefault());
$("#qr-target").addEventListener("change", refresh);
enlarge.addEventListener("click", () => fillScreen(!dialog.classList.contains("hall")));
dialog.addEventListener("close", () => fillScreen(false));
for (const button of dialog.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => copy($(`#${button.dataset.copy}`), button));
}

export function openShare(shown, id, unused) {
  [screen, runId] = [shown, id];
  for (const box of $("#share-controls").querySelectorAll("input")) {
    box.parentElement.hidden = unused.includes(box.value);
  }
  refresh();
  dialog.showModal();
}
