// @ts-nocheck
// The address bar, and the links that reproduce a screen.

import { page } from "../page.js";

const opened = new URLSearchParams(location.search);
const modes = document.documentElement.classList;

/** What the link's author chose. It lasts for as long as the page does. */
export const view = {
  title: opened.get("view.title") ?? "",
  question: opened.get("view.question") ?? "",
  controls: opened.get("view.controls")?.split(",").map((name) => name.trim()) ?? null,
  guess: modes.contains("guess"),
  embed: modes.contains("embed"),
};

export const linkedSweep = opened.get("view.sweep");

const encode = (text) =>
  encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\ufffd")).replaceAll("%2C", ",").replaceAll("%3D", "=");

/**
 * The path and query that show `screen`, {query, pin, sweep, run}: its stored run if it names
 * one, else its settings. `choices` overrule the present `view`.
 */
export function addressOf({ query, pin, sweep, run }, choices = {}) {
  const { title, question, controls, guess, embed, present, withKey } = {
    ...view,
    present: modes.contains("present"),
    withKey: view.embed, // an embed has no cookie, so it could not be reloaded without the key
    ...choices,
  };
  const reserved = {
    "view.pin": pin?.query,
    "view.sweep": sweep && `${sweep.name}=${sweep.values.join(",")}`,
    "view.title": title || null,
    "view.question": question || null,
    "view.controls": controls?.join(","),
    "view.guess": guess ? "1" : null,
    "view.present": present ? "1" : null,
    "view.embed": embed ? "1" : null,
    lang: opened.has("lang") ? page.lang : null,
    key: (withKey && page.key) || null,
  };
  const pairs = Object.entries(reserved).filter(([, text]) => typeof text === "string");
  const whole = [!run && query, ...pairs.map(([name, text]) => `${name}=${encode(text)}`)].filter(Boolean);
  const path = run ? `/r/${run}` : `/lab/${page.experiment.id}`;
  return whole.length ? `${path}?${whole.join("&")}` : path;
}

export const shareLink = (screen, choices) =>
  page.base + addressOf(screen, { present: false, embed: false, withKey: true, ...choices });

let written = null;

/** Puts `screen` in the address bar, as a step that Back undoes if `step` is set. */
export function record(screen, step) {
  const address = new URL(page.root + addressOf(screen), location).href;
  // An embed must not fill its course page's history.
  const push = step && !view.embed && address !== location.href.split("#")[0];
  history[push ? "pushState" : "replaceState"](screen, "", address + (push ? "" : location.hash));
  written = screen;
}

export function onTravel(show) {
  addEventListener("popstate", ({ state }) => {
    // Following a #link makes an entry without a state, for the screen that is already showing.
    if (!state) history.replaceState(written, "");
    else if (addressOf(state) !== addressOf(written)) show(state);
  });
}
