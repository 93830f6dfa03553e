// This module lets a student answer a goal with a model of their own.

import { apiFile, apiWithRetry } from "../../core/api.js";
import { $, button, el } from "../../core/dom.js";
import { entrySteps, scoreCards } from "../../components/own-model.js";
import { _ } from "../../core/page.js";
import { save } from "../../core/save.js";
import { course, pathOf } from "./member.js";
import { record, recorded } from "./record.js";

/** @param {number} index */
function open(index) {
  const path = pathOf(`steps/${index + 1}`);
  const result = el("div", { class: "entry-result", role: "status" });
  const saveData = async () => save(await apiFile(`${path}/data.zip`), `${course.code}-step-${index + 1}.zip`);

  /** @type {(body: Blob, onWait: (sentence: string) => unknown) => Promise<void>} */
  async function send(body, onWait) {
    result.replaceChildren();
    // Closing the dialog does not take an entry back.
    const sent = { method: "POST", body, signal: new AbortController().signal, onWait };
    /** @type {{entry: Api.Entry, reached: boolean, answer: Classes.OwnAnswer}} */
    const { entry, reached } = await recorded(() => apiWithRetry(`${path}/entries`, sent));
    const outcome = el("p", { class: reached ? "reached" : null }, reached ? _("Goal reached") : _("This model has not reached the goal."));
    const link = course.keyless && el("a", { href: entry.url, target: "_blank" }, _("See it on the chart"));
    result.replaceChildren(...scoreCards(entry), outcome, el("p", {}, link));
    result.scrollIntoView({ block: "nearest" });
    record.onChange();
  }

  $("#own-model .body").replaceChildren(entrySteps({ saveData, send }), result);
  $("dialog#own-model").showModal();
}

/** @type {(index: number) => HTMLElement} */
export const ownModelButton = (index) => button(_("Or use a model of your own"), () => open(index), { class: "quiet own-model" });
