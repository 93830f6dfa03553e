// In a lab's Share dialog, this module offers the link as a step to paste into a lesson's file.

import { api, failureMessage } from "../../core/api.js";
import { $ } from "../../core/dom.js";
import { page } from "../../core/page.js";
import { paced } from "../../core/timing.js";

const fold = $("details#as-step");
const source = $("pre#share-step");

/** Call this whenever the link has changed. */
export const writeStep = paced(async () => {
  if (!fold.open) return;
  const [edit, link] = [$("a#share-edit"), new URL($("input#share-lab").value)];
  link.searchParams.delete("key");
  edit.search = String(new URLSearchParams({ link: link.pathname + link.search, lang: page.lang }));
  try {
    source.textContent = (await api("lesson-step", { json: { url: $("input#share-lab").value } })).source;
  } catch (error) {
    source.textContent = failureMessage(error);
  }
}, 300);

fold.addEventListener("toggle", () => writeStep({ urgent: true }));
