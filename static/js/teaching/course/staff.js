// This module runs the page of a course for its lecturer and its assistants.

import { api, apiFile, credentials } from "../../core/api.js";
import { $$ } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { save } from "../../core/save.js";
import { countToMark, reactions, showOverview } from "./overview.js";
import { act, course, forget, keepFresh, pathOf, recall, showClosed } from "./page.js";
import { openStudent } from "./seat.js";
import { offerTools, showTools } from "./tools.js";

/** @type {Api.Overview} */
let overview;

async function load() {
  overview = await api(pathOf());
  showOverview(overview);
  if (course.is_lecturer) showTools(overview);
}

act(async () => {
  const { secret } = await recall("assistant", { replace: true });
  if (secret) credentials["Shiftlab-Host"] = secret;
  const refresh = keepFresh(load, ({ message }) => showClosed(message));
  const reload = () => refresh().then(() => overview);
  reactions.onStudent = (id) => openStudent(id, reload);
  if (course.is_lecturer) offerTools(reload);
  for (const leave of $$("#leave")) leave.addEventListener("click", () => act(() => forget("assistant", secret ?? "")));
  for (const button of $$("[data-grades]")) {
    button.addEventListener("click", async () => {
      const [count, format] = [countToMark((await reload()).classes), button.dataset.grades];
      if (count && !confirm(_("Answers that still wait for a mark: {count}. Without one, an answer adds nothing to a grade. Download the grades anyway?", { count }))) return;
      await act(async () => save(await apiFile(pathOf(`grades.${format}`)), `shiftlab-grades-${course.course}.${format}`));
    });
  }
});
