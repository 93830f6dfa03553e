// This module runs the Share dialog. Every choice in it lives in the link, and none changes this page.

import { apiFile, failureMessage } from "../core/api.js";
import { offerToStart } from "../teaching/classroom/start.js";
import { copy } from "../core/clipboard.js";
import { $, $$, el, setText } from "../core/dom.js";
import { writeStep } from "../teaching/lesson/paste.js";
import { offerToPrepare } from "../teaching/lesson/prepare.js";
import { _ } from "../core/page.js";
import { paced } from "../core/timing.js";
import { shareLink, view } from "./address.js";
import { lab } from "./page.js";
import { offerToShareRows } from "./rows.js";

const LONGEST_CODE = 2000;
const dialog = $("dialog#share");
const form = $("#share-options");
const [heading, question] = [$("input[name=heading]", form), $("textarea[name=question]", form)];
const [guess, restrict] = [$("input[name=guess]", form), $("input[name=restrict]", form)];
const [enlarge, preparing] = [$("#qr-size"), $("details#prepare-fold")];
/** @type {import("./screen.js").Shown} */
let shown;
/** @type {string | null} The QR code holds this link. */
let encoded = null;

function choices() {
  const ticked = $$("#share-controls label:not([hidden]) input").filter((box) => box.checked).map((box) => box.value);
  return {
    title: heading.value.trim(),
    question: question.value.trim(),
    guess: guess.checked,
    controls: restrict.checked ? ticked : null,
  };
}

const chosenLink = () => $(`input#share-${$("select#qr-target").value}`, dialog).value;

const drawCode = paced(async () => {
  const [url, image] = [new URL(chosenLink()).href, $("img#qr")];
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
  image.classList.toggle("stale", url !== new URL(chosenLink()).href);
  image.hidden = enlarge.hidden = Boolean(problem);
  setText($("#qr-error"), problem);
}, 400);

function refresh() {
  const chosen = choices();
  const { screen, resolution } = shown;
  $("#share-controls").hidden = !restrict.checked;
  $("input#share-lab").value = shareLink({ ...screen, run: null }, chosen);
  $("input#share-run").value = shareLink({ ...screen, run: resolution.run }, chosen);
  $("input#share-embed").value = el("iframe", {
    src: shareLink(screen, { ...chosen, embed: true }),
    title: chosen.title || lab.experiment.title,
    width: "100%",
    height: 820,
    style: "border: 0",
  }).outerHTML;
  $("a#share-preview").href = chosenLink();
  // A code for the link as it was must never be scanned while the new one is on its way.
  $("#qr").classList.toggle("stale", new URL(chosenLink()).href !== encoded);
  drawCode();
  writeStep();
  offerToStart($("input#share-lab").value);
  showCost();
}

function showCost() {
  if (preparing.open) offerToPrepare($("input#share-lab").value);
}

/** @param {boolean} on */
function fillScreen(on) {
  dialog.classList.toggle("hall", on);
  enlarge.ariaPressed = String(on);
}

[heading.value, question.value] = [view.title, view.question];
[guess.checked, restrict.checked] = [view.guess, Boolean(view.controls)];
/** @type {(a: [string, Api.Field], b: [string, Api.Field]) => number} */
const mainFirst = ([, a], [, b]) => Number(b["x-main"] ?? false) - Number(a["x-main"] ?? false);
$("#share-controls").append(
  ...Object.entries(lab.experiment.schema.properties).sort(mainFirst).map(([value, field]) => {
    const checked = view.controls?.includes(value) ?? Boolean(field["x-main"]);
    return el("label", {}, el("input", { type: "checkbox", value, checked }), field.title);
  }),
);

form.addEventListener("input", refresh);
form.addEventListener("submit", (event) => event.preventDefault());
preparing.addEventListener("toggle", showCost);
$("#qr-target").addEventListener("change", refresh);
enlarge.addEventListener("click", () => fillScreen(!dialog.classList.contains("hall")));
dialog.addEventListener("close", () => fillScreen(false));
for (const button of $$("[data-copy]", dialog)) {
  button.addEventListener("click", () => copy($(`#${button.dataset.copy}`), button));
}

/** @param {import("./screen.js").Shown} settled */
export function openShare(settled) {
  // An entry has a link of its own, and must not reach a class by accident.
  shown = { ...settled, screen: { ...settled.screen, entry: null } };
  for (const label of $$("#share-controls label")) {
    label.hidden = shown.resolution.unused.includes($("input", label).value);
  }
  offerToShareRows(shown.resolution.params);
  refresh();
  dialog.showModal();
}
