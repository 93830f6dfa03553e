// This module keeps a student's token and a lecturer's key in the browser, for each class.

/** @typedef {"student" | "host"} Role */

/** @type {(role: Role, code: string) => string} */
const nameOf = (role, code) => `shiftlab class ${role} ${code}`;
const STARTED = "shiftlab classes";

/**
 * Gives null where the browser blocks storage.
 * @template T
 * @param {() => T} work
 */
function unlessBlocked(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

/**
 * The tab's own secret comes first, so that opening another person's link loses nobody their own.
 * @param {Role} role
 * @param {string} code
 */
export const kept = (role, code) => unlessBlocked(() => sessionStorage.getItem(nameOf(role, code)) ?? localStorage.getItem(nameOf(role, code)));

/**
 * Tells whether the secret will outlast this page.
 * @param {Role} role
 * @param {string} code
 * @param {string} secret
 */
export function keep(role, code, secret) {
  const name = nameOf(role, code);
  unlessBlocked(() => {
    sessionStorage.setItem(name, secret);
    if (!localStorage.getItem(name)) localStorage.setItem(name, secret);
  });
  return kept(role, code) === secret;
}

/**
 * @param {Role} role
 * @param {string} code
 * @param {string} secret
 */
export function forget(role, code, secret) {
  const name = nameOf(role, code);
  unlessBlocked(() => [sessionStorage, localStorage].forEach((storage) => storage.getItem(name) === secret && storage.removeItem(name)));
}

/**
 * Gives the classes that this browser has led and still has the keys of, the latest first.
 * @returns {Classes.Started[]}
 */
export const startedHere = () =>
  unlessBlocked(() => JSON.parse(localStorage.getItem(STARTED) ?? "[]").filter((/** @type {Classes.Started} */ one) => kept("host", one.code))) ?? [];

/** @param {Classes.Started} started */
export function noteStarted(started) {
  const earlier = startedHere();
  if (!earlier.some(({ code }) => code === started.code)) unlessBlocked(() => localStorage.setItem(STARTED, JSON.stringify([started, ...earlier])));
}
