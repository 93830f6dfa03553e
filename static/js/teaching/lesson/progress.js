// What this browser keeps of a student's way through each lesson. The server stores none of it.

/**
 * @typedef {object} Progress
 * @property {string} edition The answers fit only this edition of the lesson.
 * @property {string} title
 * @property {number} place This is the index of the step. At `work.length` it is the ending.
 * @property {boolean} isFinished
 * @property {number} asked This counts the questions that can be right or wrong.
 * @property {import("./page.js").Work[]} work
 */

export const LESSON = "shiftlab lesson ";

/**
 * @param {string} key
 * @param {"localStorage" | "sessionStorage"} [where]
 */
export function load(key, where = "localStorage") {
  try {
    return JSON.parse(window[where].getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value Null removes it.
 * @param {"localStorage" | "sessionStorage"} [where]
 */
export function store(key, value, where = "localStorage") {
  try {
    if (value === null) window[where].removeItem(key);
    else window[where].setItem(key, JSON.stringify(value));
  } catch {
    // A browser that blocks storage keeps the work only for as long as the page.
  }
}

/** @returns {[string, Progress][]} Each lesson that was begun, by its id. */
export function begun() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(LESSON));
    return keys.flatMap((key) => (load(key)?.work ? [[key.slice(LESSON.length), load(key)]] : []));
  } catch {
    return [];
  }
}

/** @param {Progress["work"]} work */
export const countRight = (work) => work.filter(({ result }) => result?.correct).length;
