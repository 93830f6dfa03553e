// The editor is a plain text area with clear letters, over a coloured copy of its text. So selecting,
// undo, input methods and screen readers all work as they do in any other box.

import { button, el } from "../../core/dom.js";
import { _ } from "../../core/page.js";
import { INDENT, dedented, indented, nextIndent, tokens } from "./python.js";

// Only a page that shows code pays for this sheet.
const sheet = document.head.appendChild(el("link", { rel: "stylesheet", href: new URL("../../../css/exercise.css", import.meta.url).href }));
/** Nothing here is shown until it has its look. */
const styled = new Promise((resolve) => (sheet.onload = sheet.onerror = resolve));
let editors = 0;

/** @param {HTMLElement} node */
export function onceStyled(node) {
  node.style.display = "none";
  styled.then(() => (node.style.display = ""));
  return node;
}

/** @param {string} code */
function colouredLines(code) {
  const lines = [el("span")];
  for (const { kind, text } of tokens(code)) {
    for (const [i, part] of text.split("\n").entries()) {
      if (i) lines.push(el("span"));
      lines[lines.length - 1].append(kind === "plain" ? part : el("span", { class: `py-${kind}` }, part));
    }
  }
  return lines;
}

/**
 * Shows code that cannot be edited or run.
 * @param {string} code
 * @param {string} label
 */
export function codeView(code, label) {
  const lines = el("pre", {}, colouredLines(code.replace(/\r\n?/g, "\n").trimEnd()));
  return onceStyled(el("div", { class: "python", role: "group", "aria-label": label, tabindex: 0 }, el("div", {}, lines)));
}

/**
 * @param {string} code
 * @param {{onEdit: (code: string) => void, onRun: () => void}} listeners
 */
export function createEditor(code, { onEdit, onRun }) {
  const hint = el("p", { id: `python-keys-${++editors}`, class: "note python-hint" }, _("Ctrl+Enter runs. Tab indents; press Esc first to move on."));
  // Without a spelling check, iOS also leaves quotes and dashes as they are typed.
  const unaided = { spellcheck: "false", autocapitalize: "off", autocorrect: "off", autocomplete: "off", wrap: "off" };
  const box = el("textarea", { ...unaided, "aria-label": _("Your Python code"), "aria-describedby": hint.id, dir: "ltr" });
  const copy = el("pre", { "aria-hidden": "true" });
  // Somebody who only passes through with the Tab key is not held up.
  let takesTab = false;
  let isReplacing = false;

  function colour() {
    copy.replaceChildren(...colouredLines(box.value));
    box.scrollLeft = box.scrollTop = 0;
  }

  /** Unlike an edit, this takes no focus and tells nobody. */
  function show(/** @type {string} */ text) {
    box.value = text;
    colour();
  }

  /** `execCommand` is the only way to edit that the browser can undo. */
  function replace(/** @type {string} */ text, start = box.selectionStart, end = box.selectionEnd) {
    if (box.value.slice(start, end) === text) return;
    box.focus({ preventScroll: true });
    box.setSelectionRange(start, end);
    isReplacing = true;
    const isDone = document.activeElement === box && document.execCommand(text ? "insertText" : "delete", false, text);
    isReplacing = false;
    if (isDone) return;
    box.setRangeText(text, start, end, "end");
    box.dispatchEvent(new Event("input"));
  }

  const lineStart = () => box.value.slice(0, box.selectionStart).lastIndexOf("\n") + 1;

  /** @param {(lines: string) => string} change */
  function shiftLines(change) {
    const { value, selectionStart: from, selectionEnd: to } = box;
    // A selection that ends at the start of a line leaves that line out.
    const [start, end] = [lineStart(), `${value}\n`.indexOf("\n", to > from ? to - 1 : to)];
    replace(change(value.slice(start, end)), start, end);
    const moved = Math.max(start, to + box.value.length - value.length);
    box.setSelectionRange(to > from ? start : moved, moved);
  }

  box.addEventListener("keydown", (event) => {
    const { key, shiftKey, ctrlKey, metaKey, altKey, isComposing } = event;
    if (isComposing || key === "Shift") return;
    if (key === "Enter" && (ctrlKey || metaKey)) {
      event.preventDefault();
      if (!event.repeat) onRun();
    } else if (key !== "Tab") {
      takesTab = key !== "Escape";
    } else if (takesTab && !ctrlKey && !altKey && !metaKey) {
      event.preventDefault();
      shiftLines(shiftKey ? dedented : indented);
    }
  });
  // A tablet's keyboard sends no usable keys, but it does send these.
  box.addEventListener("beforeinput", (event) => {
    if (isReplacing || event.isComposing || !event.cancelable) return;
    const { value, selectionStart: at, selectionEnd } = box;
    const [line, typed] = [value.slice(lineStart(), at), event.data ?? ""];
    if (event.inputType === "insertLineBreak") {
      event.preventDefault();
      replace(`\n${nextIndent(value.slice(0, at))}`);
    } else if (event.inputType === "deleteContentBackward" && at === selectionEnd && /^ +$/.test(line)) {
      event.preventDefault();
      replace("", at - (line.length % INDENT.length || INDENT.length));
    } else if (event.inputType === "insertText" && /^[‘’“”]$/.test(typed)) {
      event.preventDefault();
      replace("‘’".includes(typed) ? "'" : '"');
    }
  });
  box.addEventListener("input", () => {
    colour();
    onEdit(box.value);
  });
  box.addEventListener("pointerdown", () => (takesTab = true));
  box.addEventListener("blur", () => (takesTab = false));
  show(code);

  /** @type {(label: string, act: () => unknown) => HTMLElement} A press leaves the keyboard open. */
  const key = (label, act) => button(label, act, { class: null, onmousedown: (event) => event.preventDefault() });
  const keys = [key(_("Indent"), () => shiftLines(indented)), key(_("Unindent"), () => shiftLines(dedented))];
  keys.push(key(_("Undo"), () => (box.focus(), document.execCommand("undo"))));

  return {
    node: el("div", {}, el("div", { class: "python-keys" }, keys), el("div", { class: "python" }, el("div", {}, copy, box)), hint),
    box,
    show,
    /** @param {string} text */
    set: (text) => replace(text, 0, box.value.length),
    /** Marks a line, counted from 1, until the next edit. Null only takes the mark away. */
    mark: (/** @type {number | null} */ line) => [...copy.children].forEach((node, i) => node.classList.toggle("faulty", i + 1 === line)),
    /** @param {number} line */
    goTo(line) {
      const end = box.value.split("\n", line).join("\n").length;
      box.focus();
      box.setSelectionRange(end, end);
    },
  };
}
