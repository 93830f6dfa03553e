// This module runs a lesson's Share dialog: the link to the step on screen, and its QR code.

import { apiFile, failureMessage } from "../../core/api.js";
import { copy } from "../../core/clipboard.js";
import { $ } from "../../core/dom.js";
import { addressOf, lesson } from "./page.js";

const [link, image, problem] = [$("input#share-link"), $("img#lesson-qr"), $("#qr-error")];

/** @param {number} index */
export async function openShare(index) {
  const query = [index > 0 && `step=${index + 1}`, lesson.key && `key=${encodeURIComponent(lesson.key)}`];
  link.value = lesson.base + addressOf(`/lesson/${lesson.id}`, query.filter(Boolean).join("&"));
  image.hidden = true;
  problem.textContent = "";
  $("dialog#share").showModal();
  try {
    const code = await apiFile("qr", { json: { url: new URL(link.value).href } });
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(code);
    image.hidden = false;
  } catch (error) {
    problem.textContent = failureMessage(error);
  }
}

$("#share-copy").addEventListener("click", () => copy(link, $("#share-copy")));
