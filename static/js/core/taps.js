// A button often makes way for something else: Check for a row of stops, Next for the next step's
// Next. This module keeps the second half of a double tap or click from pressing that.

const SOON = 400; // A second tap comes within this many milliseconds,
const NEAR = 40; // and within this many pixels.

/** @param {unknown} target */
const controlAt = (target) => (target instanceof Element ? target.closest("button, a, summary") : null);
/** @param {Element} control */
const meaning = (control) => `${control.textContent} ${control.getAttribute("href")}`;

/** @type {{event: MouseEvent, control: Element, meaning: string} | null} */
let first = null;
let isMouse = true;

/** @param {MouseEvent} event */
function isStray(event) {
  // A key press or a script has no count of clicks.
  if (!first || !event.detail) return false;
  const { clientX: x, clientY: y, timeStamp } = first.event;
  // The system counts a mouse's clicks at its owner's pace. Safari does not count taps.
  const isSecond = isMouse ? event.detail > 1 : event.timeStamp - timeStamp < SOON && Math.hypot(event.clientX - x, event.clientY - y) < NEAR;
  return isSecond && (controlAt(document.elementFromPoint(x, y)) !== first.control || meaning(first.control) !== first.meaning);
}

/** @param {MouseEvent} event */
function onPress(event) {
  const isDropped = isStray(event);
  if (isDropped) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  if (event.type !== "click") return;
  const control = !isDropped && event.detail ? controlAt(event.target) : null;
  first = control && { event, control, meaning: meaning(control) };
}

addEventListener("pointerdown", ({ pointerType }) => (isMouse = pointerType === "mouse"), { capture: true });
// Sliders, menus and boxes act when the button goes down.
addEventListener("mousedown", onPress, { capture: true });
addEventListener("click", onPress, { capture: true });
