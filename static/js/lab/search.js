// A search ignores case, spaces and punctuation: "ResNet-50" finds resnet50, and "1,024" finds 1024.

/**
 * Keeps only letters, digits and decimal points, so that 0.3 and 0.03 stay different.
 * @param {string} text
 */
const bare = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/(\d)\.(?=\d)|[^\p{L}\p{N}]/gu, (_all, digit) => (digit ? `${digit}.` : ""));

/**
 * A row is found by any part of one of its `names`, or by the whole of one of its `numbers`.
 * @typedef {{names: string[], numbers: string[]}} Terms
 */

/** @type {(names: string[], numbers: string[]) => Terms} */
export const termsOf = (names, numbers) => ({ names: names.map(bare), numbers: numbers.map(bare) });

/** @type {(terms: Terms, word: string) => boolean} */
const holds = ({ names, numbers }, word) => numbers.includes(word) || names.some((name) => name.includes(word));

/**
 * Gives the items that match, or null if there is nothing to search for. The first of these
 * readings that finds anything counts: a number, then one phrase, then words in any order.
 * @template {{terms: Terms}} Item
 * @param {Item[]} items
 * @param {string} text
 */
export function matching(items, text) {
  const [phrase, words] = [bare(text), text.split(/\s+/).map(bare).filter(Boolean)];
  if (!phrase) return null;
  /** @type {((terms: Terms) => boolean)[]} */
  const readings = [
    ({ numbers }) => numbers.includes(phrase),
    (terms) => holds(terms, phrase),
    (terms) => words.every((word) => holds(terms, word)),
  ];
  const reading = readings.find((matches) => items.some(({ terms }) => matches(terms)));
  // The closest match is the one whose name has least besides the phrase.
  const excess = (/** @type {Item} */ { terms }) => terms.names.find((name) => name.includes(phrase))?.length ?? 1000;
  return items.filter(({ terms }) => reading?.(terms)).sort((a, b) => excess(a) - excess(b));
}
