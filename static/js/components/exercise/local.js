// Where Python cannot run in the page, this module gives the script that does the same on a computer.

import { copy } from "../../core/clipboard.js";
import { button, el } from "../../core/dom.js";
import { _ } from "../../core/page.js";

/** @typedef {string | {experiment: string, settings: Api.Settings}} Local */

/** @type {(value: unknown) => string} */
function literal(value) {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, each]) => `${literal(key)}: ${literal(each)}`).join(", ")}}`;
}

/**
 * @param {string} code
 * @param {string} kind
 * @param {Local} local This is the lab to run, or else the lines that follow the function.
 */
export function localScript(code, kind, local) {
  if (typeof local === "string") return `${code.trimEnd()}\n\n\n${local.trim()}\n`;
  const settings = Object.entries(local.settings).map(([name, value]) => `, ${name}=${literal(value)}`);
  const lines = `run = shiftlab.run("${local.experiment}"${settings.join("")})\nprint(run.evaluate(${kind}, kind="${kind}"))`;
  return localScript(`import shiftlab\n${code}`, kind, lines);
}

/**
 * @param {import("./runtime.js").Unavailable} reason
 * @param {string} script
 */
export function localAdvice({ message, detail }, script) {
  const source = el("code", {}, script);
  /** @type {HTMLElement} */
  const copier = button(_("Copy"), () => copy(source, copier), { class: null });
  const advice = _("You can do this exercise on your own computer instead. Install Shiftlab there, and run this script.");
  const notice = el("div", { class: "notice", role: "alert" }, el("p", {}, el("strong", {}, message), " ", advice), el("p", { class: "note" }, detail));
  return [notice, el("pre", { tabindex: 0 }, source), copier];
}
