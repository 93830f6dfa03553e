"""Any text as LaTeX that pdflatex sets with no package."""

import re
import unicodedata
from collections.abc import Iterable

_MATHS = {
    "<": "<", ">": ">", "|": "|", "$": r"\$", "−": "-", "±": r"\pm", "×": r"\times", "·": r"\cdot",
    "÷": r"\div", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "∞": r"\infty",
    "ℓ": r"\ell", "√": r"\surd", "°": r"^\circ", "→": r"\rightarrow", "←": r"\leftarrow",
    "•": r"\bullet", "●": r"\bullet", "▲": r"\triangle", "ε": r"\varepsilon", "λ": r"\lambda",
    "Λ": r"\Lambda", "µ": r"\mu",
    **{sign: "\\" + unicodedata.name(sign).split()[-1].lower() for sign in "αβγδζηθικμνξπρστυφχψω"},
    **{sign: "\\" + unicodedata.name(sign).split()[-1].title() for sign in "ΓΔΘΞΠΣΥΦΨΩ"},
    **{sign: f"_{digit}" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{sign: f"^{digit}" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
}  # fmt: skip
_WRITTEN = {
    **{sign: f"${maths}$" for sign, maths in _MATHS.items()},
    **{sign: rf"\{sign}" for sign in "&%#_{}"},
    # After a line's end, LaTeX would take a bracket or a star for an option.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    '"': r"\texttt{\char34}", "`": r"\`{}", "–": "{--}", "—": "{---}", "…": r"\dots{}",
    "“": "{``}", "”": "{''}", "‘": "{`}", "’": "{'}", "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}",
    "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}",
    "ı": r"\i{}",
}  # fmt: skip
# The combining accents that LaTeX's own fonts have, and their commands.
_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c",
}  # fmt: skip
LONGEST_WORD, PIECE = 15, 5

# pdflatex looks a character up under the name "u8:" and its bytes, and stops if there is none.
_STAND_INS = r"""\def\standin#1#2{{\expandafter\def\csname u8:\detokenize{{#1}}\endcsname
  {{{{\tiny[#2]}}\allowbreak}}}}%
\ifdefined\Umathcode\else {others}%
\ifdefined\CJKfamily\else {chinese}%
\fi\fi"""


def _written(sign: str) -> str:
    if sign in _WRITTEN:
        return _WRITTEN[sign]
    parts = unicodedata.normalize("NFD", sign)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return rf"\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return sign


def _word(word: str) -> str:
    """A long word may break, where nothing else will make it fit."""
    signs = [_written(sign) for sign in word if unicodedata.category(sign)[0] != "C"]
    # Chinese has no spaces, and may break anywhere as it is.
    if sum(not is_chinese(sign) for sign in word) <= LONGEST_WORD:
        return "".join(signs)
    pieces = ("".join(signs[start : start + PIECE]) for start in range(0, len(signs), PIECE))
    return r"\nolinebreak[3]".join(pieces)


def escaped(text: str) -> str:
    """One line. A character that LaTeX's own fonts lack stays as it is, for `stand_ins`."""
    words = " ".join(map(_word, unicodedata.normalize("NFC", text).split()))
    return re.sub("-(?=-)(?!-+})", "-{}", words)


def is_chinese(sign: str) -> bool:
    return "\u3000" <= sign <= "\u9fff" or "\uff00" <= sign <= "\uffef"


def stand_ins(signs: Iterable[str]) -> str:
    """Makes pdflatex print each of these as its code, unless it has a font for Chinese."""
    lists = {True: "", False: ""}
    for sign in signs:
        lists[is_chinese(sign)] += rf"\standin{{{sign}}}{{{ord(sign):04X}}}"
    return _STAND_INS.format(chinese=lists[True], others=lists[False])
