// This module runs what only the lecturer can do to a course.

import { api, apiFile, request } from "../../core/api.js";
import { $, $$, button, el, setText } from "../../core/dom.js";
import { localTime } from "../../core/format.js";
import { _ } from "../../core/page.js";
import { save } from "../../core/save.js";
import { reactions } from "./overview.js";
import { act, addressOf, course, onSubmit, pathOf, showClosed, update, when } from "./page.js";
import { offerRoster } from "./roster.js";
import { secretLink } from "./seat.js";

const DAY = 86_400_000;

/** @type {Api.Overview} */
let overview;
/** @type {() => Promise<unknown>} */
let reload;

/** @param {Api.CourseChange} json */
const change = (json) => request(pathOf(), { method: "PATCH", json }).then(reload);

function offerClasses() {
  const dialog = $("dialog#class");
  const form = $("form", dialog);
  const lesson = $("select", form);
  const [address, heading, opens, deadline] = ["address", "heading", "opens", "deadline"].map((name) => $(`input[name=${name}]`, form));
  /** @type {Api.ClassTally | undefined} */
  let edited;
  const askAddress = () => address.closest("label")?.toggleAttribute("hidden", !(address.required = !lesson.value));

  /** @param {string} [code] */
  function open(code) {
    edited = overview.classes.find((one) => one.code === code);
    form.reset();
    askAddress();
    setText($("h2", dialog), edited ? _("Title and dates") : _("Add a class"));
    setText($(".error", form), "");
    $("fieldset", form).hidden = Boolean(edited);
    heading.value = edited?.title ?? "";
    opens.value = edited?.opens ? localTime(edited.opens) : "";
    deadline.value = edited?.deadline ? localTime(edited.deadline) : "";
    dialog.showModal();
  }

  lesson.addEventListener("change", askAddress);
  onSubmit(form, async () => {
    const timeIn = (/** @type {HTMLInputElement} */ { value }) => (value ? new Date(value) : null);
    const json = { title: heading.value.trim() || null, opens: timeIn(opens), deadline: timeIn(deadline) };
    if (edited) await request(`classes/${edited.code}`, { method: "PATCH", json });
    else if (json.deadline && json.deadline < new Date()) return setText($(".error", form), _("That deadline has passed already."));
    else await request("classes", { json: { ...json, course: course.course, lesson: lesson.value || address.value, mode: $("input[name=mode]:checked", form).value } });
    dialog.close();
    await reload();
  });
  $("#add-class").addEventListener("click", () => open());
  reactions.onEdit = open;
}

function offerAssistants() {
  const form = $("form", $("#assistants"));
  onSubmit(form, async () => {
    /** @type {Api.InvitedAssistant} */
    const { name, url } = await api(pathOf("assistants"), { json: { name: $("input#assistant-name").value } });
    form.reset();
    $("#invited").replaceChildren(secretLink(url, _("Copy the link of {name}, which is shown only now, and send it to them alone.", { name })));
    await reload();
  });
}

/** @param {Api.ListedAssistant} assistant */
function assistantRow({ id, name }) {
  function withdraw() {
    if (!confirm(_("Withdraw the link of {name}? Their marks stay.", { name }))) return;
    $("#invited").replaceChildren();
    act(() => request(pathOf(`assistants/${id}`), { method: "DELETE" }).then(reload), $("#assistants"));
  }
  return el("li", { "data-id": id }, el("span", {}, name), button(_("Withdraw"), withdraw, { class: "danger" }));
}

function offerLinks() {
  const [form, box] = [$("form", $("#links")), $("input#by-number")];
  onSubmit(form, async () => {
    save(await apiFile(pathOf("links.csv"), { method: "POST" }), `shiftlab-links-${course.course}.csv`);
    await reload();
  });
  box.addEventListener("change", async () => {
    if (!(await act(() => change({ links_only: !box.checked }), form))) box.checked = !box.checked;
  });
}

function offerAgain() {
  const form = $("form", $("#again"));
  const [heading, day] = $$("input", form);
  let firstDay = 0;
  $("[data-opens=again]").addEventListener("click", () => {
    const [first] = overview.classes.flatMap(({ opens, deadline }) => [opens ?? [], deadline ?? []].flat()).sort();
    heading.value = overview.title;
    day.closest("label")?.toggleAttribute("hidden", (day.disabled = !first));
    if (!first) return;
    firstDay = Date.parse(localTime(first).slice(0, 10));
    // After 52 weeks, each date falls on the same day of the week.
    day.valueAsNumber = firstDay + 364 * DAY;
    setText($("#first-date"), _("The first date is {time}. All dates move with it, to:", { time: when(first) }));
  });
  onSubmit(form, async () => {
    const days = day.disabled ? 0 : Math.round((day.valueAsNumber - firstDay) / DAY);
    const { id } = await api(pathOf("again"), { json: { title: heading.value, days, timezone: Intl.DateTimeFormat().resolvedOptions().timeZone } });
    // Another tap, now or after going back, would make a second copy.
    $("dialog#again").close();
    location.assign(addressOf(`course/${id}/staff`));
  });
}

/** @param {Api.Overview} now */
export function showTools(now) {
  overview = now;
  update($("#assistant-list"), now.assistants.map(assistantRow));
  $("input#by-number").checked = !now.links_only;
}

/** @param {() => Promise<unknown>} onChanged */
export function offerTools(onChanged) {
  reload = onChanged;
  offerRoster(reload);
  for (const offer of [offerClasses, offerAssistants, offerLinks, offerAgain]) offer();
  for (const opener of $$("[data-opens]")) opener.addEventListener("click", () => $(`dialog#${opener.dataset.opens}`).showModal());
  $("#rename").addEventListener("click", () => {
    const title = prompt(_("Title of the course"), overview.title)?.trim();
    if (title) act(() => change({ title }));
  });
  $("#delete").addEventListener("click", async () => {
    if (!confirm(_("Delete “{title}” with its list, its classes and all answers and marks? This cannot be undone.", overview))) return;
    if (!(await act(() => request(pathOf(), { method: "DELETE" })))) return;
    showClosed(_("This course has been deleted."));
    $("#closed a").hidden = true;
  });
}
