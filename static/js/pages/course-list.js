// This module starts a course from the lecturer's home page.

import { api, failureMessage } from "../core/api.js";
import { $, setText } from "../core/dom.js";
import { page } from "../core/page.js";

const form = $("form", $("#courses"));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  $("button", form).disabled = true;
  try {
    const { id } = await api("courses", { json: { title: $("input", form).value } });
    form.reset();
    location.assign(`${page.root}/course/${id}/staff?lang=${page.lang}`);
  } catch (error) {
    setText($("#courses .error"), failureMessage(error));
  }
  $("button", form).disabled = false;
});
