"""A Markdown file cut at its headings, with the line on which each part begins."""

import re
from dataclasses import dataclass, field

from ....data.uploads.reading.encoding import decode
from ....data.uploads.reading.notes import Unreadable
from ....i18n import _
from ..markdown import MARKDOWN
from ..mistakes import Mistake, not_among, wrong_form

_FIELD = re.compile(r"([\w-]+)\s*[:：]\s*(\S.*)")


@dataclass(frozen=True)
class Line:
    """Some text, and the number of the line on which it begins."""

    number: int
    text: str

    def items(self) -> list["Line"]:
        """What stands between its commas."""
        return [Line(self.number, item.strip()) for item in self.text.split(",")]

    def labelled(self) -> tuple["Line", str | None]:
        """What stands before its vertical bar, and the label after it, if it has one."""
        text, _bar, label = self.text.partition("|")
        return Line(self.number, text.strip()), label.strip() or None


@dataclass
class Section:
    """A heading, the prose under it, and its ``step`` blocks, which are blanked in the prose."""

    level: int
    heading: Line
    prose: Line
    blocks: list[Line] = field(default_factory=list)


def decoded(data: bytes) -> str:
    """The text of a file in any encoding, and with any system's line ends."""
    try:
        return re.sub(r"\r\n?", "\n", decode(data)[0])
    except Unreadable:
        reason = _("This is not text. Save the lesson as a plain text file.")
        raise Mistake(1, reason) from None


def sections(source: str) -> list[Section]:
    """The first has level 0 and no heading: it holds whatever comes before the first heading."""
    lines, tokens = source.split("\n"), MARKDOWN.parse(source)
    found = [Section(0, Line(1, ""), Line(1, ""))]
    starts, ends = [0], []
    for place, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        first, after = token.map
        if token.type == "heading_open":
            heading = Line(first + 1, tokens[place + 1].content)
            found.append(Section(int(token.tag[1]), heading, Line(after + 1, "")))
            ends.append(first)
            starts.append(after)
        elif token.type == "fence" and token.info.strip() == "step":
            if token.content.count("\n") != after - first - 2 or "\n```" in token.content:
                raise Mistake(first + 1, _("This block never ends. End it with a line of ```."))
            found[-1].blocks.append(Line(first + 1, token.content))
            lines[first:after] = [""] * (after - first)
    for section, start, end in zip(found, starts, [*ends, len(lines)], strict=True):
        while start < end and not lines[start].strip():
            start += 1
        section.prose = Line(start + 1, "\n".join(lines[start:end]).rstrip())
    return found


def fields(block: Line, known: tuple[str, ...]) -> list[tuple[str, Line]]:
    """The ``name: value`` lines of a ``step`` block, in order."""
    found = []
    for number, text in enumerate(block.text.split("\n"), block.number + 1):
        if not text.strip():
            continue
        if not (parts := _FIELD.fullmatch(text.strip())):
            raise wrong_form(number, "chart: scatter")
        if parts[1] not in known:
            raise not_among(number, parts[1], known)
        found.append((parts[1], Line(number, parts[2])))
    return found
