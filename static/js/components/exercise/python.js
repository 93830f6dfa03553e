// This module knows as much of Python's syntax as an editor needs: its tokens and its indentation.

export const INDENT = "    ";

const KEYWORDS =
  "and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|" +
  "lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield|True|False|None";
const KINDS = {
  comment: /#.*/,
  // A string that is still being typed ends with its line, or a long one with the text.
  string: /[rbfRBF]{0,2}(?:"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)/,
  keyword: new RegExp(`(?:${KEYWORDS})\\b`),
  number: /(?:\d[\d_]*\.?\d*|\.\d+)(?:e[+-]?\d+)?/,
  call: /[A-Za-z_]\w*(?=\()/,
  plain: /\w+|[^]/,
};
const TOKEN = new RegExp(Object.values(KINDS).map(({ source }) => `(${source})`).join("|"), "g");

/**
 * Splits `code` into pieces that join up to it again.
 * @param {string} code
 */
export function tokens(code) {
  /** @type {{kind: string, text: string}[]} */
  const found = [];
  for (const [text, ...groups] of code.matchAll(TOKEN)) {
    const [kind, last] = [Object.keys(KINDS)[groups.indexOf(text)], found.at(-1)];
    if (last?.kind === kind) last.text += text;
    else found.push({ kind, text });
  }
  return found;
}

/**
 * Gives the indentation of a new line that follows the text `before`.
 * @param {string} before
 */
export function nextIndent(before) {
  const bare = tokens(before).map(({ kind, text }) => (kind === "comment" ? "" : kind === "string" ? text.replace(/\S/g, "_") : text));
  const lines = bare.join("").split("\n");
  const last = lines[lines.length - 1];
  /** @param {string} text */
  const opened = (text) => text.replace(/[^([{]/g, "").length - text.replace(/[^)\]}]/g, "").length;
  // A statement that closes its brackets on this line began on an earlier one.
  let [first, depth] = [lines.length - 1, opened(last)];
  while (depth < 0 && first > 0) depth += opened(lines[--first]);
  const indent = lines[first].replace(/[^ ].*/, "");
  if (depth > 0 || /:\s*$/.test(last)) return indent + INDENT;
  return /^\s*(return|pass|break|continue|raise)\b/.test(lines[first]) ? indent.slice(INDENT.length) : indent;
}

/** @type {(lines: string) => string} */
export const indented = (lines) => lines.split("\n").map((line) => INDENT + line).join("\n");
/** @type {(lines: string) => string} */
export const dedented = (lines) => lines.replace(/^( {1,4}|\t)/gm, "");
