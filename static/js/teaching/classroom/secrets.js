// This module gets a student's token or a lecturer's key for a class. The server's cookie keeps it
// for the browser, and each tab keeps the one that it uses. No error ever erases either.

import { api, apiWithRetry, request } from "../../core/api.js";
import { _, page } from "../../core/page.js";

/** @typedef {"student" | "host" | "assistant"} Role */

/** @type {(role: Role, code: string) => string} A course's student has one token for all its classes. */
const nameOf = (role, code) => `shiftlab class ${role} ${(role === "student" && page.course) || code}`;
const STARTED = "shiftlab classes";

/**
 * Gives null where the browser blocks storage.
 * @template T
 * @param {() => T} work
 */
export function unlessBlocked(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

/** @type {(role: Role, code: string) => string | null} */
export const tabSecret = (role, code) => unlessBlocked(() => sessionStorage.getItem(nameOf(role, code)));

/**
 * Tells whether the secret will outlast this page.
 * @param {Role} role
 * @param {string} code
 * @param {string} secret
 */
export function keepInTab(role, code, secret) {
  // What another student left in this tab, in any class of the course, must not pass to this one.
  if (role === "student" && page.course && tabSecret(role, code) !== secret) unlessBlocked(() => sessionStorage.clear());
  unlessBlocked(() => sessionStorage.setItem(nameOf(role, code), secret));
  return tabSecret(role, code) === secret;
}

/** Gives the secret that the page's address holds, if it holds one. */
export function linkedSecret() {
  // Pasting the link into a tab that has this page open already loads nothing by itself.
  window.onhashchange = () => location.hash.length > 32 && location.reload();
  return location.hash.match(/^#([\w-]{32,64})$/)?.[1];
}

/** @type {(role: Role, code: string) => string | null} An earlier Shiftlab kept secrets here. */
const storedSecret = (role, code) => unlessBlocked(() => localStorage.getItem(nameOf(role, code)));

/**
 * Asks the server which of the browser's secrets it knows, and has it renew the cookie.
 * @param {Role} role
 * @param {string} code
 * @param {{own?: string, joining?: boolean}} offer
 * @param {(note: string) => unknown} onWait
 * @returns {Promise<Classes.Recalled>}
 */
export function recall(role, code, { own, joining }, onWait) {
  const json = { own: own ?? tabSecret(role, code), stored: storedSecret(role, code), joining };
  return apiWithRetry(`classes/${code}/cookies/${role}`, { json, signal: new AbortController().signal, onWait });
}

/** @param {string} number In a course, a slip of one digit is often another student's number. */
export const confirmNumber = (number) => confirm(_("Is {number} your own number? You cannot change it yourself.", { number }));
/** @param {string} other */
export const confirmInstead = (other) => confirm(_("This browser remembers {other}, who can come back only with their own link. Remember this link's student instead?", { other }));
export const confirmLeaving = () => confirm(_("This browser will forget you. Your answers stay, but you can come back to them only with your own link."));

/** @type {(code: string, own: string) => Promise<unknown>} */
export const rememberInstead = (code, own) => api(`classes/${code}/cookies/student`, { json: { own, replace: true } });

/**
 * @param {string} code
 * @param {string} own
 */
export async function forgetStudent(code, own) {
  await request(`classes/${code}/cookies/student`, { method: "DELETE", json: { own } });
  const name = nameOf("student", code);
  unlessBlocked(() => [sessionStorage, localStorage].forEach((storage) => storage.getItem(name) === own && storage.removeItem(name)));
}

/**
 * Gives the classes that this browser has led, the latest first. The list holds no secret.
 * @returns {Classes.Started[]}
 */
export const startedHere = () => unlessBlocked(() => JSON.parse(localStorage.getItem(STARTED) ?? "[]")) ?? [];

/** @param {Classes.Started[]} classes */
const listStarted = (classes) => unlessBlocked(() => localStorage.setItem(STARTED, JSON.stringify(classes)));

/** @param {Classes.Started} started */
export function noteStarted(started) {
  if (!startedHere().some(({ code }) => code === started.code)) listStarted([started, ...startedHere()]);
}

/** @param {string} deleted */
export const noteDeleted = (deleted) => listStarted(startedHere().filter(({ code }) => code !== deleted));
