"""A lesson's Markdown as HTML that holds no script, and loads nothing but the lesson's images.

Raw HTML stays text, and an image from elsewhere becomes a link to it. ``{name}`` stands for a
number of the run.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from html import escape
from typing import Any
from unicodedata import east_asian_width

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, image
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from .formulas import FORMULA, mathml
from .lesson import Markup

NAME = r"[^\W\d]\w*"
PLACEHOLDER = re.compile(rf"\{{({NAME})\}}")
PENDING = "…"
TODAY = Markup(version=2)
FORMULAS = ("math_inline", "math_block")


def _placed(token: Token, state: StateInline, start: int) -> Token:
    token.meta["lines_before"] = state.src.count("\n", 0, start)
    return token


def _read_number(state: StateInline, silent: bool) -> bool:
    found = PLACEHOLDER.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        _placed(state.push("number", "", 0), state, state.pos).content = found[1]
    state.pos = found.end()
    return True


def _read_formula(state: StateInline, silent: bool) -> bool:
    """The plug-in's own rule misses a formula that opens a text which ends in a digit."""
    found = FORMULA.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        token = state.push("math_block" if found["block"] else "math_inline", "", 0)
        _placed(token, state, state.pos).content = found["block"] or found["line"]
    state.pos = found.end()
    return True


def _read_image(state: StateInline, silent: bool) -> bool:
    start = state.pos
    if (is_image := image(state, silent)) and not silent:
        _placed(state.tokens[-1], state, start)
    return is_image


def _read_emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space outside ``**`` if punctuation is inside. Chinese has no spaces."""
    start = state.pos
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if state.src[start] == "*" and {east_asian_width(before), east_asian_width(after)} & {"W", "F"}:
        for delimiter in state.delimiters[start - state.pos :]:
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


def _write_number(_self: Any, tokens: Sequence[Token], index: int, _options: Any, env: Any) -> str:
    name = tokens[index].content
    return f'<span data-number="{escape(name)}">{escape(env["numbers"].get(name, PENDING))}</span>'


def _write_formula(_self: Any, tokens: Sequence[Token], index: int, *_rest: Any) -> str:
    try:
        return typeset(tokens[index])
    except ValueError:  # A later converter may refuse what was stored.
        return f"<code>{escape(tokens[index].content)}</code>"


def _write_image(self: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """The page gives an image its address, which differs in a class and in an exported site."""
    address = str(tokens[index].attrs["src"])
    words = escape(self.renderInlineAsText(tokens[index].children, options, env))
    if not (found := env["images"].get(address)):
        return f'<a href="{escape(address)}">{words or escape(address)}</a>'
    size = f'width="{found.width}" height="{found.height}"'
    return f'<img data-image="{found.file}" {size} alt="{words}" loading="lazy">'


class _Markdown(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False})
        self.inline.ruler.push("number", _read_number)
        self.add_render_rule("number", _write_number)

    def validateLink(self, url: str) -> bool:
        """Only a web address or a path becomes a link."""
        return bool(re.match(r"https?://|[^:/?#]*([/?#]|$)", url.strip(), re.IGNORECASE))


MARKDOWN = _Markdown().enable("table")
MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_blank_lines=False)
MARKDOWN.inline.ruler.at("math_inline", _read_formula)
MARKDOWN.inline.ruler.at("image", _read_image)
MARKDOWN.inline.ruler.at("emphasis", _read_emphasis)
MARKDOWN.add_render_rule("image", _write_image)
for _kind in FORMULAS:
    MARKDOWN.add_render_rule(_kind, _write_formula)
_VERSIONS = {1: _Markdown().disable("image"), 2: MARKDOWN}


def typeset(formula: Token) -> str:
    return mathml(formula.content, is_block=formula.type == "math_block")


def to_html(text: str, numbers: Mapping[str, str] | None = None, markup: Markup = TODAY) -> str:
    """A number that is not among `numbers` gets an empty place, for the page to fill."""
    return _html(text, tuple((numbers or {}).items()), markup.version, tuple(markup.images.items()))


# Every answer in a class is checked against the same few reasons.
@lru_cache(maxsize=256)
def _html(
    text: str, numbers: tuple[tuple[str, str], ...], version: int, images: tuple[Any, ...]
) -> str:
    return str(_VERSIONS[version].render(text, {"numbers": dict(numbers), "images": dict(images)}))


def line_to_html(
    text: str, numbers: Mapping[str, str] | None = None, markup: Markup = TODAY
) -> str:
    """Like `to_html`, for words that stand inside another element and so make no paragraph."""
    env = {"numbers": numbers or {}, "images": markup.images}
    return str(_VERSIONS[markup.version].renderInline(text, env))


def parts(text: str, markup: Markup = TODAY) -> Iterator[tuple[Token, int]]:
    """Each number, formula and image in `text`, with how many lines come before it."""
    for block in _VERSIONS[markup.version].parse(text):
        first = block.map[0] if block.map else 0
        if block.type == "math_block":
            yield block, first
        for token in block.children or []:
            if "lines_before" in token.meta:
                yield token, first + token.meta["lines_before"]


def placeholders(text: str, markup: Markup = TODAY) -> Iterator[tuple[str, int]]:
    """The name of each number in `text`, with how many lines come before it."""
    return ((token.content, line) for token, line in parts(text, markup) if token.type == "number")
