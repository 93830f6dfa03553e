// These functions find and build elements. A child that is a string becomes text, so users' words
// are never read as markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {(Child | Child[])[]} Children */
/** @typedef {string | number | boolean | null | undefined | ((event: any) => unknown)} Attribute */
/** @typedef {Record<string, Attribute>} Attributes */

/**
 * Finds an element that must exist. A tag name gives it its type, as in `$("input#guess")`.
 * @template {string} S
 * @param {S} selector
 * @param {ParentNode} [within]
 */
export function $(selector, within = document) {
  const found = within.querySelector(selector);
  if (!found) throw new Error(`The page has no ${selector}.`);
  return /** @type {Selected<S>} */ (found);
}

/**
 * Finds every element that matches.
 * @template {string} S
 * @param {S} selector
 * @param {ParentNode} [within]
 */
export const $$ = (selector, within = document) =>
  /** @type {Selected<S>[]} */ ([...within.querySelectorAll(selector)]);

/**
 * Builds an element. An attribute such as `onclick` becomes a listener. An attribute or a child
 * that is null or false is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Children} children
 */
export function el(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * Builds an SVG element, as `el` builds an HTML one.
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {Children} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {unknown} value */
const present = (value) => value !== null && value !== undefined && value !== false;

/**
 * @template {Element} E
 * @param {E} node
 * @param {Attributes} attributes
 * @param {Children} children
 */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (present(value)) node.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat().filter(present)) {
    node.append(child instanceof Node ? child : String(child));
  }
  return node;
}

/**
 * @param {string} text
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Attributes} [attributes]
 */
export const button = (text, onclick, attributes = {}) =>
  el("button", { type: "button", class: "quiet", onclick, ...attributes }, text);

/**
 * Leaves equal text alone, so that a live region does not say it again.
 * @param {Element} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Calls `react` with true as the node nears the screen, and with false as it leaves.
 * @param {Element} node
 * @param {(near: boolean) => unknown} react
 */
export function watchNearness(node, react) {
  /** @param {IntersectionObserverEntry[]} entries */
  const report = (entries) => react(entries[entries.length - 1].isIntersecting);
  new IntersectionObserver(report, { rootMargin: "200px" }).observe(node);
}
