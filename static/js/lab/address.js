// This module writes the address bar, and the links that reproduce a screen.

import { LAYERS } from "../components/charts/layers.js";
import { $$ } from "../core/dom.js";
import { lab } from "./page.js";

/**
 * A screen is what one step of the browser's history holds.
 * @typedef {object} Screen
 * @property {Api.Settings} given These settings differ from their defaults.
 * @property {string} query This is `given` as the server writes it in a link.
 * @property {{given: Api.Settings, query: string} | null} pin
 * @property {Grid | null} grid
 * @property {string | null} preset This preset's question heads the page, although other settings
 *   have been changed since it was chosen.
 * @property {string | null} run This stored run is shown, instead of running the settings.
 * @property {{id: string} | null} [entry] This model or method of the visitor's own is drawn in, for
 *   as long as the screen's run has the test that it was scored on.
 */
/** @typedef {{vary: Record<string, string>, score: string | null}} Grid The server reads and writes its values' text. */

export const openedQuery = new URLSearchParams(location.search);
const modes = document.documentElement.classList;

/** These choices of the link's author last for as long as the page does. */
export const view = {
  title: openedQuery.get("view.title") ?? "",
  question: openedQuery.get("view.question") ?? "",
  controls: openedQuery.get("view.controls")?.split(",").map((name) => name.trim()) ?? null,
  guess: modes.contains("guess"),
  embed: modes.contains("embed"),
  /** These layers of the first chart are drawn. The reader may choose others. */
  layers: LAYERS.filter((layer) => openedQuery.get("view.show")?.split(",").includes(layer)),
};

/** @typedef {Partial<typeof view & {present: boolean, withKey: boolean}>} ViewChoices */

/**
 * Tells whether the link leaves this setting to the visitor. A run whose plug-in is gone leaves none.
 * @param {string} name
 */
export const isOffered = (name) => !modes.contains("frozen") && (!view.controls || view.controls.includes(name));

/**
 * Half of a surrogate pair is replaced, since it cannot be encoded.
 * @param {string} text
 */
const encode = (text) =>
  encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\ufffd")).replaceAll("%2C", ",").replaceAll("%3D", "=");

/**
 * Gives the path and query that show a screen. `choices` overrule the page's own view.
 * @param {Screen} screen
 * @param {ViewChoices} [choices]
 */
function addressOf({ query, pin, grid, preset, run, entry }, choices = {}) {
  const { title, question, controls, guess, embed, present, withKey } = {
    ...view,
    present: modes.contains("present"),
    withKey: view.embed, // An embed has no cookie, so it could not be reloaded without the key.
    ...choices,
  };
  const [first, second] = Object.entries(grid?.vary ?? {}).map((pair) => pair.join("="));
  const reserved = {
    "view.pin": pin?.query,
    "view.grid": first,
    "view.by": second,
    "view.score": grid?.score,
    "view.preset": preset,
    "view.entry": entry?.id,
    "view.title": title || null,
    "view.question": question || null,
    "view.controls": controls?.join(","),
    "view.show": view.layers.join(",") || null,
    "view.guess": guess ? "1" : null,
    "view.tab": embed ? null : $$("#tabs [aria-selected=true]")[0]?.dataset.tab,
    "view.present": present ? "1" : null,
    "view.embed": embed ? "1" : null,
    lang: openedQuery.has("lang") ? lab.lang : null,
    key: (withKey && lab.key) || null,
  };
  const pairs = Object.entries(reserved).flatMap(([name, text]) => (typeof text === "string" ? `${name}=${encode(text)}` : []));
  const whole = [!run && query, ...pairs].filter(Boolean).join("&");
  const path = run ? `/r/${run}` : `/lab/${lab.experiment.id}`;
  return whole ? `${path}?${whole}` : path;
}

/** @type {(screen: Screen, choices?: ViewChoices) => string} */
export const shareLink = (screen, choices) =>
  lab.base + addressOf(screen, { present: false, embed: false, withKey: true, ...choices });

/** @type {Screen | null} */
let recorded = null;
/** @type {Screen | undefined} Each step of the history holds this too, so it outlives a reload. */
let linked = history.state?.linked;

/**
 * Gives the screen of the link that was followed to this page. After a reload, that is not the one
 * that `opened` the page.
 * @param {Screen} opened
 */
export const linkedScreen = (opened) => (linked ??= opened);

/**
 * Puts `screen` in the address bar. If `isStep` is set, Back undoes it.
 * @param {Screen} screen
 * @param {boolean} isStep
 */
export function record(screen, isStep) {
  const address = new URL(lab.root + addressOf(screen), location.href).href;
  // An embed must not fill its course page's history.
  const push = isStep && !view.embed && address !== location.href.split("#")[0];
  history[push ? "pushState" : "replaceState"]({ ...screen, linked }, "", address);
  recorded = screen;
}

/** Writes the address again, after the open tab or the presentation mode has changed. */
export const recordView = () => recorded && record(recorded, false);

/**
 * Calls `show` with the screen that Back or Forward leads to.
 * @param {(screen: Screen) => void} show
 */
export function onTravel(show) {
  addEventListener("popstate", ({ state }) => {
    // Following a link to a #fragment makes an entry without a state, for the screen that is showing.
    if (state) show((recorded = state));
    else history.replaceState({ ...recorded, linked }, "");
  });
}
