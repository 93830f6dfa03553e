"""Rows from a Markdown table, alone or among the other text of a README."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from ....i18n import phrase
from .cells import FileRow, clean, number
from .header import HEAD_ROWS
from .headings import ColumnChoices
from .notes import Notes, Unreadable
from .raw_table import CHUNK_ROWS
from .sheets import choose_sheet, sheet_names

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_TABLES = 100

# This is the line under a table's header, such as "|:--|--:|".
_DASHES = r"[ \t]*+:?-+:?[ \t]*+"
_RULE = re.compile(rf"^[ \t]*+\|?{_DASHES}(\|{_DASHES})+\|?[ \t]*+$", re.MULTILINE)
_HEADING = re.compile(r" {0,3}#{1,6} +(.*)")
_MARKUP = re.compile(r"[*_`~<&\[\\]")
_FORMATTING = re.compile(
    r"<(/?)(a|b|i|u|em|strong|ins|span|font|img|br|small|sup|sub)\b", re.IGNORECASE
)

BAD_TABLE = phrase(
    "upload.bad_markdown",
    "This Markdown table cannot be read. Its header must stand right above the line of dashes, "
    "and have as many cells.",
)


def is_markdown(text: str) -> bool:
    """A CSV file may hold a table inside a quoted cell, as a chat model's answers do."""
    if "|" not in text:
        return False
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not (rule := _RULE.search(text)):
        return False
    return text.count('"', 0, rule.start()) % 2 == 0 or bool(re.match(r"\s*(\||#+ )", text))


def markdown_rows(
    text: str, sheet: str | None, choices: ColumnChoices, notes: Notes
) -> Iterator[FileRow]:
    """Yields the rows of one table, numbered by line. A table goes by the heading above it."""
    lines = re.split(r"\r\n?|\n", text)
    found: dict[int, str] = {}
    title = ""
    for place, line in enumerate(lines):
        if heading := _HEADING.fullmatch(line):
            title = heading[1]
        elif place and "|" in lines[place - 1] and _RULE.match(line) and len(found) < MAX_TABLES:
            found[place - 1] = title
    starts = dict(zip(sheet_names(list(found.values())), found, strict=True))
    heads = {name: list(_rows(lines, start, HEAD_ROWS)) for name, start in starts.items()}
    if not any(heads.values()):
        raise Unreadable(BAD_TABLE())
    yield from _rows(lines, starts[choose_sheet(heads, sheet, choices, notes)], len(lines))


def _rows(lines: list[str], start: int, most: int) -> Iterator[FileRow]:
    """The parser gets a few rows at a time, since its tokens take a hundred times their size."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero").enable("table")
    parser.core.ruler.disable(["inline", "text_join"])
    inline = MarkdownIt("commonmark").enable("strikethrough")

    def shown(cell: str) -> str:
        """Most cells have no markup, and parsing them would take most of the time."""
        if not _MARKUP.search(cell):
            return cell
        return _text(inline.parseInline(cell)[0].children or [])

    below = range(start + 2, min(start + 2 + most, len(lines)))
    body = takewhile(lambda place: "|" in lines[place], below)
    first = True
    while (chunk := list(islice(body, CHUNK_ROWS))) or first:
        places, line = [start, start + 1, *chunk], None
        cells: list[str] = []
        for token in parser.parse("\n".join(lines[place].strip() for place in places)):
            if token.type == "tr_open" and token.map:
                line, cells = places[token.map[0]] + 1, []
            elif token.type == "inline":
                cells.append(shown(token.content))
            elif token.type == "tr_close" and line and (first or line != start + 1):
                yield FileRow(line, cells)
        first = False


def _text(tokens: "list[Token]") -> str:
    """A cell as it is shown. What is raised or lowered beside a number is a footnote or a spread.

    So 76.1<sup>2</sup> is 76.1, whereas Net<sub>large</sub> is "Net large".
    """
    depth, pieces = 0, []
    for token in tokens:
        if token.type == "html_inline" and (tag := _FORMATTING.match(token.content)):
            name = tag[2].lower()
            depth += (name in ("sup", "sub")) * (-1 if tag[1] else 1)
            pieces.append((depth, " " * (name in ("br", "sup", "sub"))))
        elif token.type in ("text", "code_inline", "html_inline"):
            pieces.append((depth, token.content))
    line = min((level for level, text in pieces if text.strip()), default=0)
    on_the_line = "".join(text for level, text in pieces if level == line)
    return on_the_line if number(clean(on_the_line)) else "".join(text for _, text in pieces)
