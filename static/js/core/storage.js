// These functions keep JSON in the browser, and do without where it blocks storage.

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

/** @param {string | undefined} key The browser keeps an exercise's code under the name that this gives. */
export const codeName = (key) => `shiftlab code ${key}`;
