// These functions wait, in ways that an AbortSignal can cut short.

export const abortError = () => new DOMException("The work was abandoned.", "AbortError");

/**
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function sleep(milliseconds, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const stop = () => reject(abortError());
    signal?.addEventListener("abort", stop, { once: true });
    setTimeout(() => {
      signal?.removeEventListener("abort", stop);
      resolve();
    }, milliseconds);
  });
}

/** @param {AbortSignal} [signal] */
export async function untilVisible(signal) {
  while (document.hidden) {
    await new Promise((resolve) =>
      document.addEventListener("visibilitychange", resolve, { once: true }),
    );
  }
  signal?.throwIfAborted();
}

/**
 * Runs `task` on request, never overlapping and with `gap` ms between runs. Requests made
 * meanwhile become one. An urgent request skips the gap. The promise settles once the task has
 * caught up with every request.
 * @param {() => unknown} task
 * @param {number} gap
 */
export function paced(task, gap) {
  let wanted = false;
  let hurry = false;
  let wake = () => {};
  /** @type {Promise<void> | null} */
  let loop = null;
  let lastEnd = -Infinity;

  async function drain() {
    try {
      while (wanted) {
        await new Promise((resolve) => {
          wake = () => resolve(null);
          setTimeout(resolve, hurry ? 0 : lastEnd + gap - performance.now());
        });
        wanted = hurry = false;
        await task();
        lastEnd = performance.now();
      }
    } finally {
      loop = null;
    }
  }

  return ({ urgent = false } = {}) => {
    wanted = true;
    hurry ||= urgent;
    if (urgent) wake();
    return (loop ??= drain());
  };
}

/**
 * Pass this to `catch`, since work that was abandoned is no fault.
 * @param {Error} error
 */
export function unlessAborted(error) {
  if (error.name !== "AbortError") throw error;
}
