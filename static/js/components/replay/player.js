// "Watch it learn": a player for the training of one model, or of two side by side.

import { apiWithRetry, failureMessage } from "../../core/api.js";
import { button, el, setText } from "../../core/dom.js";
import { _, page } from "../../core/page.js";
import { modelHeads, modelName } from "./models.js";
import { createScreen } from "./screen.js";

/**
 * `rows` are one or two rows of the run, by default the lab's own pair. Unless `choose` is false,
 * the viewer can pick other models. `panels` keeps only the pictures of these names.
 * @typedef {{rows?: number[], choose?: boolean, panels?: string[]}} ReplayOptions
 */

document.head.append(el("link", { rel: "stylesheet", href: new URL("../../../css/replay.css", import.meta.url).href }));

/**
 * Puts a player into `container`. It fetches nothing until it is on screen, since a replay that
 * nobody has asked for yet costs the server a worker's time.
 * @param {Element} container
 */
export function mountReplay(container) {
  /** @type {{run: string | null} & ReplayOptions} */
  let wanted = { run: null };
  /** @type {{offer: Replay.Offer, rows: number[]} | null} */
  let selection = null;
  /** @type {string[]} */
  let chosenNames = [];
  /** @type {Map<number, Replay.Recording>} */
  const recordings = new Map();
  let loading = new AbortController();
  let [visible, loadWhenVisible] = [false, false];

  const screen = createScreen();
  const [status, retry] = [el("span", { role: "status" }), button(_("Try again"), load, { hidden: true })];
  const node = el("div", { class: "replay empty" }, el("p", { class: "replay-status" }, status, retry), screen.node);
  container.replaceChildren(node);

  const observer = new IntersectionObserver((entries) => {
    visible = entries[entries.length - 1].isIntersecting;
    if (!visible) screen.pause();
    else if (loadWhenVisible) load();
  });
  observer.observe(node);

  /** @param {Replay.Offer} offer */
  function select(offer) {
    // The viewer's own choice outlives a change of settings, as long as those models still exist.
    const offered = Object.keys(offer.models).map(Number);
    const kept = chosenNames.flatMap((name) => offered.find((row) => offer.models[row] === name) ?? []);
    const rows = kept.length && kept.length === chosenNames.length ? kept : (wanted.rows ?? offer.rows).slice(0, 2);

    /** @param {number[]} next */
    function choose(next) {
      selection = { offer, rows: next };
      chosenNames = next.map((row) => modelName(offer, row));
      load();
    }

    screen.heads.replaceChildren(...modelHeads(offer, rows, wanted.choose === false ? null : choose));
    return { offer, rows };
  }

  function rest() {
    loading.abort();
    loading = new AbortController();
    screen.pause();
    node.classList.add("waiting");
    setText(status, "");
    [loadWhenVisible, retry.hidden] = [false, true];
  }

  async function load() {
    rest();
    if (!wanted.run) return;
    const [{ signal }, run] = [loading, `${page.runs ?? "runs"}/${wanted.run}`];
    const options = { signal, onWait: (/** @type {string} */ text) => setText(status, text) };

    /** @param {number} row */
    async function recording(row) {
      const found = recordings.get(row) ?? (await apiWithRetry(`${run}/replay`, { ...options, query: { row: `${row}` } }));
      recordings.set(row, found);
      return found;
    }

    setText(status, _("Recording the training…"));
    try {
      const { offer, rows } = (selection ??= select(await apiWithRetry(`${run}/replays`, options)));
      const panels = Object.fromEntries(Object.entries(offer.panels).filter(([name]) => wanted.panels?.includes(name) ?? true));
      screen.show({ ...offer, panels }, await Promise.all(rows.map(recording)), rows.map((row) => modelName(offer, row)));
      node.className = "replay";
      setText(status, "");
    } catch (error) {
      if (signal.aborted) return;
      node.className = "replay empty";
      setText(status, failureMessage(error));
      retry.hidden = false;
    }
  }

  return {
    /**
     * Shows a finished run. Without a run, the last one rests until there is another.
     * @param {string | null} run
     * @param {ReplayOptions} [options]
     */
    show(run, { rows, choose = true, panels } = {}) {
      const next = { run, rows, choose, panels };
      if (JSON.stringify(next) === JSON.stringify(wanted)) return;
      if (rows) chosenNames = [];
      [wanted, selection] = [next, null];
      recordings.clear();
      rest();
      screen.heads.querySelectorAll("select").forEach((one) => (one.disabled = true));
      if (visible) load();
      else loadWhenVisible = true;
    },
    destroy() {
      rest();
      observer.disconnect();
      node.remove();
    },
  };
}
