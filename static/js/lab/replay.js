// The "Watch it learn" tab. The player's scripts are fetched only once somebody opens it.

import { $ } from "../core/dom.js";
import { isTabOpen } from "./tabs.js";

/** @type {string | null} */
let runId = null;
/** @type {Promise<ReturnType<typeof import("../components/replay/player.js").mountReplay>> | undefined} */
let player;

async function refresh() {
  if (isTabOpen("replay") && !$("#replay").hidden) {
    player ??= import("../components/replay/player.js").then(({ mountReplay }) => mountReplay($("#replay > div")));
  }
  (await player)?.show(runId);
}

/**
 * Offers a finished run's replays. Without a run, the old ones rest until there is one.
 * @param {string | null} id
 */
export function offerReplay(id) {
  runId = id;
  refresh();
}

$("#tabs").addEventListener("change", refresh);
