// This module keeps an exercise's code as it is typed: in the browser at once, and on a server soon after.

import { codeName, load, store } from "../../core/storage.js";
import { paced } from "../../core/timing.js";

const [PAUSE, RETRY] = [1000, 5000]; // milliseconds

/**
 * @param {object} options
 * @param {string} options.starter
 * @param {string} [options.key] The browser keeps the code under this name.
 * @param {string | null} [options.code] This is the server's copy.
 * @param {(code: string) => unknown} [options.onSave] This sends the code to the server.
 * @param {(error: Error | null) => void} onSent
 * @param {(code: string) => void} onElsewhere Another tab has changed the code to this.
 */
export function createSaving({ starter, key, code, onSave }, onSent, onElsewhere) {
  const name = codeName(key);
  /** @type {{code: string, isUnsent: boolean} | null} */
  const kept = key ? load(name) : null;
  let isUnsent = Boolean(onSave && kept?.isUnsent);
  let latest = (isUnsent ? kept?.code : (code ?? kept?.code)) ?? starter;
  let timer = 0;
  /** This is the browser's copy, as this tab last read or wrote it. */
  let seen = kept?.code;

  function keep() {
    seen = latest;
    // Starter code that is untouched is not kept, so that a lesson's next edition can change it.
    if (key) store(name, latest === starter && !isUnsent ? null : { code: latest, isUnsent });
  }

  const send = paced(async () => {
    clearTimeout(timer);
    if (!isUnsent) return;
    const sent = latest;
    try {
      await onSave?.(sent);
      isUnsent = sent !== latest;
      keep();
      onSent(null);
    } catch (error) {
      onSent(/** @type {Error} */ (error));
      // A refusal, such as after a deadline, would only be repeated. The next edit tries again.
      const { status = 500 } = /** @type {any} */ (error).problem ?? {};
      if (status >= 500 || status === 429) sendAfter(RETRY);
    }
  }, 0);

  /** @param {number} delay */
  function sendAfter(delay) {
    clearTimeout(timer);
    timer = setTimeout(send, delay);
  }

  /** Otherwise one key in a tab that was left open would replace all the work of another. */
  function follow() {
    /** @type {typeof kept} */
    const theirs = key ? load(name) : null;
    if (!theirs || theirs.code === seen) return;
    [seen, latest, isUnsent] = [theirs.code, theirs.code, theirs.isUnsent];
    onElsewhere(latest);
  }

  addEventListener("storage", (event) => event.key === name && follow());
  // A page that Back brings out of the browser's memory has heard nothing meanwhile.
  addEventListener("pageshow", ({ persisted }) => persisted && follow());
  if (onSave) document.addEventListener("visibilitychange", () => document.hidden && send());
  if (isUnsent) sendAfter(PAUSE);

  return {
    opening: latest,
    flush: () => void send(),
    /** @param {string} text */
    edited(text) {
      [latest, isUnsent] = [text, Boolean(onSave)];
      keep();
      if (isUnsent) sendAfter(PAUSE);
    },
  };
}
