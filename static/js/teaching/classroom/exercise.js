// This module runs an exercise in a class. The server keeps a student's code, and marks each hand-in.

import { api, apiWithRetry, request } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { fetchTask, offerSolution, outcome, showExercise } from "../lesson/exercise.js";
import { remember, work } from "../lesson/page.js";
import { course, pathOf } from "./member.js";

/**
 * @typedef {object} Solver
 * @property {string} [link] Python hands in through this link, which is the student's own.
 * @property {string} [key] The browser keeps a student's code under this until the server has it.
 * @property {() => number} round
 * @property {(ask: () => Promise<Api.HandedIn>) => Promise<Api.HandedIn>} send
 * @property {() => unknown} onEntry
 */

/**
 * @param {number} index
 * @param {boolean} isClosed
 * @param {Solver} solver
 */
export function showClassExercise(index, isClosed, { link, key, round, send, onEntry }) {
  const [step, path] = [course.steps[index], pathOf(`steps/${index + 1}`)];
  showExercise(index, async () => ({
    ...(key && { key, code: (await api(`${path}/draft`)).source ?? undefined, onSave: (source) => request(`${path}/draft`, { method: "PUT", json: { source } }) }),
    prepare: ({ signal, say }) => fetchTask(`${path}/exercise`, { signal, onWait: say }),
    async handIn(data, { code, prepared, signal, say }) {
      const source = new Blob([code]);
      const sent = { method: "POST", body: new Blob([source, data]), query: { source_bytes: `${source.size}`, round: `${round()}` } };
      const { entry, verdict, unmarked } = await send(() => apiWithRetry(`${path}/hand-ins`, { ...sent, signal, onWait: say }));
      work[index].entry = entry.id;
      remember();
      onEntry();
      const note = key && unmarked ? [el("p", { class: "notice" }, unmarked, " ", _("This run earns no mark."))] : [];
      return [...note, ...(await outcome(step, verdict, entry, prepared.task))];
    },
    local: () => {
      if (!link) return `# ${_("Each student is shown how to hand in from their own computer.")}`;
      const address = link.replace("#", `?step=${index + 1}#`);
      return `import shiftlab\n\n# ${_("Whoever has this link can answer as you.")}\nprint(shiftlab.hand_in(${step.exercise?.kind}, ${JSON.stringify(address)}${course.lang === "en" ? "" : `, lang="${course.lang}"`}))`;
    },
  }));
  offerSolution(index, isClosed && `${path}/solution`);
}
