// This module says when an upload's rows are withheld, and lets their owner share them.

import { api, failureMessage } from "../core/api.js";
import { $, setText } from "../core/dom.js";
import { _ } from "../core/page.js";
import { lab } from "./page.js";

const part = $("#share-rows");
const [box, meaning, problem] = [$("input", part), $(".note", part), $(".error", part)];
/** @type {string | undefined} This is the id of the upload that Share is about. */
let upload;

/**
 * The tabs that need the rows give way to the reason.
 * @param {Api.Run} run
 */
export function showWithheld({ withheld, result }) {
  // A run that only judged an upload's labels has no model to watch.
  const hasSuspects = result?.summary.suspects !== undefined;
  $("#download-suspects").hidden = !hasSuspects || Boolean(withheld);
  setText($("#withheld"), withheld ?? "");
  $("#withheld").hidden = !withheld;
  $("#replay").hidden = !lab.experiment.has_replay || hasSuspects || Boolean(withheld);
  $("#entry").hidden = !lab.experiment.has_entries || Boolean(withheld);
}

/** @param {Api.Dataset} dataset */
function show({ id, share_rows: shared, owned }) {
  if (id !== upload) return;
  [box.checked, box.disabled] = [shared, !owned];
  const state = shared
    ? _("Everyone who has one of these links can read and download the rows.")
    : _("The rows are private. These links, classes, reports and exported sites give others only charts and numbers.");
  const yours = owned ? !shared && _("Your own browser shows everything.") : _("Only whoever uploaded the table, or the lecturer, can change this.");
  setText(meaning, [state, yours].filter(Boolean).join(" "));
}

/** @param {import("../core/api.js").RequestOptions} [options] */
async function ask(options) {
  box.disabled = true;
  setText(problem, "");
  try {
    show(await api(`datasets/${upload}`, options));
  } catch (error) {
    setText(problem, failureMessage(error));
    // The box must not show a choice that the server did not take.
    if (options) [box.checked, box.disabled] = [!box.checked, false];
  }
}

/**
 * Offers the choice if these settings use an upload.
 * @param {Api.Settings} params
 */
export function offerToShareRows(params) {
  const fields = lab.experiment.schema.properties;
  const chosen = Object.keys(fields).flatMap((name) => (fields[name]["x-upload"] ? String(params[name]) : []));
  upload = chosen.find((value) => /^[0-9a-f]{32}$/.test(value));
  part.hidden = !upload;
  if (upload) ask();
}

box.addEventListener("change", () => ask({ method: "PATCH", json: { share_rows: box.checked } }));
