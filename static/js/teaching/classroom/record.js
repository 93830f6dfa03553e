// This module holds the server's record of a student, and brings their answers to it. The page shows
// nothing else as saved, and sends nothing but what the student has just done.

import { Refusal, Unreachable, api } from "../../core/api.js";
import { remember, studentMessage, work } from "../lesson/page.js";
import { pathOf } from "./member.js";
import { keepUnsent, leftUnsent } from "./outbox.js";

// A request from a phone that has left the network may never end by itself.
const PATIENCE_MILLISECONDS = 20_000;

/** @type {{state: Classes.StudentState | null, onChange: () => unknown}} */
export const record = { state: null, onChange() {} };
/** @type {Set<number>} These steps have an answer on its way. */
const sending = new Set();
/** @type {Set<number>} These steps have an answer that has failed to get through so far. */
export const stalled = new Set();
let retrying = 0;

/** @param {Classes.StudentState} state */
export function receive(state) {
  if (!record.state) work.forEach((done, index) => (done.unsent = done.unsent?.length ? done.unsent : leftUnsent(state, index)));
  record.state = state;
  record.onChange();
  deliverAll();
}

/**
 * Makes a request whose reply holds an answer. The stream tells of that answer too, and may be
 * ahead of the reply, so the reply is taken only if the stream has been silent meanwhile.
 * @template {{answer: Classes.OwnAnswer | null}} Reply
 * @param {() => Promise<Reply>} request
 */
export async function recorded(request) {
  const { state } = record;
  const reply = await request();
  if (!reply.answer) return reply;
  const { step, round } = reply.answer;
  if (state && state === record.state && state.steps[step - 1].round === round) {
    state.answers = [reply.answer, ...state.answers.filter((other) => other.step !== step)];
  }
  return reply;
}

/**
 * A step's answers are sent in their order, through a reload, a closed tab, a turn of the step and a lost connection.
 * @param {number} index
 * @param {Classes.Sent} sent
 */
export function send(index, sent) {
  (work[index].unsent ??= []).push(sent);
  delete work[index].draft;
  delete work[index].refusal;
  keep(index);
  record.onChange();
  deliver(index);
}

/** @param {number} index */
function keep(index) {
  remember();
  if (record.state) keepUnsent(record.state, index, work[index].unsent ?? []);
}

const deliverAll = () => work.forEach((_done, index) => deliver(index));

/** @param {number} index */
async function deliver(index) {
  const [json] = work[index].unsent ?? [];
  if (!json || sending.has(index)) return;
  sending.add(index);
  const attempt = new AbortController();
  const timer = setTimeout(() => attempt.abort(), PATIENCE_MILLISECONDS);
  try {
    await recorded(async () => ({ answer: await api(pathOf(`answers/${index + 1}`), { method: "PUT", json, signal: attempt.signal }) }));
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Unreachable || attempt.signal.aborted)) throw error;
    // A server that does not know this student may know them again, and then sends a state.
    const isUnknown = error instanceof Refusal && [403, 404].includes(error.problem.status ?? 0);
    if (!(error instanceof Refusal) || error.retryAfter || isUnknown) {
      stalled.add(index);
      clearTimeout(retrying);
      // A whole class loses a server at the same moment, and should not return as one.
      const seconds = (error instanceof Refusal && error.retryAfter) || 1;
      if (!isUnknown) retrying = setTimeout(deliverAll, (seconds + 2 * Math.random()) * 1000);
      return record.onChange();
    }
    work[index].refusal = studentMessage(error);
    if (typeof json.value === "string") work[index].draft ??= json.value;
  } finally {
    clearTimeout(timer);
    sending.delete(index);
  }
  work[index].unsent?.shift();
  stalled.delete(index);
  keep(index);
  record.onChange();
  deliver(index);
}
