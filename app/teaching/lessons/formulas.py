"""LaTeX between dollar signs, typeset as MathML."""

import re
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import tostring

from ...i18n import _

MAX_CHARACTERS = 1000
# As in Pandoc, a formula hugs its signs and no digit touches them, so "$5 or $10" stays text.
FORMULA = re.compile(
    r"\$\$(?P<block>[^$]+)\$\$|(?<!\d)\$(?!\s)(?P<line>(?:\\.|[^\\$`])+)(?<!\s)\$(?!\d)", re.DOTALL
)
# A macro can grow without bound, and the others would link elsewhere or restyle the page.
_REFUSED = re.compile(r"\\((re)?new[a-z]+|def|let|Declare\w+|href|style|class)(?![a-zA-Z])")
_ATTRIBUTES = re.compile(
    r"display(style)?|math(variant|color|size)|stretchy|fence|separator|form|accent(under)?|largeop"
    r"|movablelimits|(min|max)size|[lr]space|linethickness|scriptlevel|width|notation"
    r"|(column|row)(align|spacing|lines)"
)
_ARGUMENTS = dict.fromkeys(("mfrac", "mroot", "msub", "msup"), 2) | {"msubsup": 3}


def mathml(latex: str, *, is_block: bool) -> str:
    """Raises `ValueError` with the reason, already translated."""
    if len(latex) > MAX_CHARACTERS:
        reason = _("A formula may have at most {limit:,} characters.")
        raise ValueError(reason.format(limit=MAX_CHARACTERS))
    try:
        return _converted(latex, is_block)
    except _UnknownCommand as error:
        reason = _("A formula cannot use the command {command}.")
        raise ValueError(reason.format(command=str(error)[:80])) from None
    # The converter has an exception of its own for each slip, with no common base and no message.
    except Exception:
        reason = _(
            "This formula is incomplete: check its braces and arguments. For a plain dollar sign, "
            "write \\$."
        )
        raise ValueError(reason) from None


class _UnknownCommand(Exception):
    pass


@lru_cache(maxsize=1024)
def _converted(latex: str, is_block: bool) -> str:
    """The converter's own serialiser lets markup in a formula through, so this one is used."""
    from latex2mathml.converter import convert_to_element

    if refused := _REFUSED.search(latex):
        raise _UnknownCommand(refused[0])
    braces = re.sub(r"\\.", "", latex)
    if braces.count("{") != braces.count("}"):
        raise ValueError
    # To LaTeX a percent sign begins a comment, which no author of a lesson means. The converter
    # knows `aligned` only by its other name.
    escaped = re.sub(r"(?<!\\)%", r"\\%", latex).replace("{aligned}", "{align*}")
    math = convert_to_element(escaped, display="block" if is_block else "inline")
    for element in math.iter():
        element.text = element.text and unescape(element.text)
        if element.tag != "mtext" and re.match(r"\\[a-zA-Z]", element.text or ""):
            raise _UnknownCommand(element.text)
        if len(element) < _ARGUMENTS.get(element.tag, 0):
            raise ValueError
        element.attrib = {k: v for k, v in element.attrib.items() if _ATTRIBUTES.fullmatch(k)}
    return tostring(math, encoding="unicode", short_empty_elements=False)
