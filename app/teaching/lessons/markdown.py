"""A lesson's Markdown as HTML that holds no script and loads nothing.

Raw HTML stays text, and an image becomes a link to it. ``{name}`` stands for a number of the run.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

NAME = r"[^\W\d]\w*"
_PLACEHOLDER = re.compile(rf"\{{({NAME})\}}")
PENDING = "…"


def _read_number(state: StateInline, silent: bool) -> bool:
    found = _PLACEHOLDER.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        token = state.push("number", "", 0)
        token.content = found[1]
        token.meta["lines_before"] = state.src.count("\n", 0, state.pos)
    state.pos = found.end()
    return True


def _write_number(
    _renderer: Any, tokens: Sequence[Token], index: int, _options: Any, env: Any
) -> str:
    name = tokens[index].content
    return f'<span data-number="{escape(name)}">{escape(env["numbers"].get(name, PENDING))}</span>'


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Only a web address or a path becomes a link."""
        return bool(re.match(r"https?://|[^:/?#]*([/?#]|$)", url.strip(), re.IGNORECASE))


MARKDOWN = _Markdown("commonmark", {"html": False}).disable("image")
MARKDOWN.inline.ruler.push("number", _read_number)
MARKDOWN.add_render_rule("number", _write_number)


def to_html(text: str, numbers: Mapping[str, str] | None = None) -> str:
    """A number that is not among `numbers` gets an empty place, for the page to fill."""
    return str(MARKDOWN.render(text, {"numbers": numbers or {}}))


def line_to_html(text: str, numbers: Mapping[str, str] | None = None) -> str:
    """Like `to_html`, for words that stand inside another element and so make no paragraph."""
    return str(MARKDOWN.renderInline(text, {"numbers": numbers or {}}))


def placeholders(text: str) -> Iterator[tuple[str, int]]:
    """The name of each number in `text`, with how many lines come before it."""
    for block in MARKDOWN.parse(text):
        for token in block.children or []:
            if token.type == "number" and block.map:
                yield token.content, block.map[0] + token.meta["lines_before"]
