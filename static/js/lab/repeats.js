// When a finding says that there were too few repeats to tell, a button beside it runs more.

import { isInvalid } from "../core/api.js";
import { $, $$, button } from "../core/dom.js";
import { _ } from "../core/page.js";
import { resolveSettings } from "../core/runs.js";
import { isOffered } from "./address.js";
import { lab } from "./page.js";

/** @import { Waiting } from "../core/api.js" */

// An interval narrows with the square root of the repeats, so a small step would change little.
const GROWTH = 3;

/**
 * Gives a larger number of repeats that the server would run with these settings, if there is one.
 * @param {Api.Resolution} resolution
 * @param {Waiting} options
 */
async function moreRepeats({ params: { repeats }, overrides }, options) {
  const most = lab.experiment.schema.properties.repeats?.maximum ?? 0;
  for (let extra = Math.min(Math.max(GROWTH * repeats, 5), most) - repeats; extra > 0; extra = Math.floor(extra / 2)) {
    try {
      await resolveSettings(lab.experiment.id, { ...overrides, repeats: repeats + extra }, options);
      return repeats + extra;
    } catch (error) {
      if (!isInvalid(error)) throw error;
    }
  }
  return null;
}

export function withdrawRepeats() {
  for (const offer of $$(".more-repeats")) offer.remove();
}

/**
 * Puts the button beside each unclear finding of a finished run.
 * @param {Api.Run} run
 * @param {Api.Resolution} resolution
 * @param {(repeats: number) => void} onChoose
 * @param {Waiting} options
 */
export async function offerRepeats(run, resolution, onChoose, options) {
  const unclear = (run.result?.claims ?? []).flatMap(({ verdict }, place) => (verdict === "unclear" ? place : []));
  const repeats = unclear.length && isOffered("repeats") && (await moreRepeats(resolution, options));
  if (!repeats) return;
  const choose = () => {
    $("#finding").focus();
    onChoose(repeats);
  };
  const holders = [$(".headline"), ...$$("#findings li")];
  for (const place of unclear) {
    holders[place].append(button(_("Run {repeats} repeats", { repeats }), choose, { class: "more-repeats result" }));
  }
}
