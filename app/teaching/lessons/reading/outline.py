"""A Markdown file cut at its headings, with the line on which each part begins."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ....data.uploads.reading.encoding import decode
from ....data.uploads.reading.notes import Unreadable
from ....i18n import _
from ..markdown import MARKDOWN
from ..mistakes import Mistake, not_among, wrong_form

# A short row is filled up with cells, so these two bound the work that a small file can cause.
MAX_LINES, MAX_COLUMNS = 4000, 12

_FIELD = re.compile(r"([\w-]+)\s*[:：]\s*(\S.*)")
# Word processors and Chinese keyboards type spaces that Markdown does not take for one.
_ODD_SPACE = re.compile(r"^(#{1,6})[^\S\n]", re.MULTILINE)
_UNSPACED = re.compile(r"(#{2,6}|＃{1,6})[^#＃]")
_CODE = re.compile(r"(?:python\s+)?(starter|solution)", re.IGNORECASE)
_STRAY_CODE = re.compile(r"(```|~~~).*(starter|solution)", re.IGNORECASE)
_STRAY_LINK = re.compile(r"\s*link\s*[:：].*/lab/")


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


@dataclass(frozen=True)
class Code:
    """A block of an exercise's code, from its opening line to its closing one.

    role: "starter" or "solution".
    """

    role: str
    text: str
    first: int
    last: int


@dataclass
class Section:
    """A heading, the prose under it, and its blocks and code, which are blanked in the prose.

    slips: lines in it that were meant as a heading or a block, and are none.
    """

    level: int
    heading: Line
    prose: Line
    blocks: list[Line] = field(default_factory=list)
    code: list[Code] = field(default_factory=list)
    slips: list[Mistake] = field(default_factory=list)


def decoded(data: bytes) -> str:
    """The text of a file in any encoding, and with any system's line ends."""
    try:
        return re.sub(r"\r\n?", "\n", decode(data)[0])
    except Unreadable:
        reason = _("This is not text. Save the lesson as a plain text file.")
        raise Mistake(1, reason) from None


def sections(source: str) -> list[Section]:
    """The first has level 0 and no heading: it holds whatever comes before the first heading."""
    source = _ODD_SPACE.sub(r"\1 ", source)
    _check_size(lines := source.split("\n"))
    tokens = MARKDOWN.parse(source)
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
        elif token.type == "fence" and (
            (role := _CODE.fullmatch(token.info.strip())) or token.info.strip().lower() == "step"
        ):
            if token.content.count("\n") != after - first - 2 or "\n```" in token.content:
                raise Mistake(first + 1, _("This block never ends. End it with a line of ```."))
            if role:
                found[-1].code.append(Code(role[1].lower(), token.content, first + 1, after))
            else:
                found[-1].blocks.append(Line(first + 1, token.content))
            lines[first:after] = [""] * (after - first)
        else:
            is_code = token.type in ("fence", "code_block", "math_block")
            found[-1].slips += _slips(lines, range(first, after), is_code=is_code)
    for section, start, end in zip(found, starts, [*ends, len(lines)], strict=True):
        while start < end and not lines[start].strip():
            start += 1
        section.prose = Line(start + 1, "\n".join(lines[start:end]).rstrip())
    return found


def _check_size(lines: Sequence[str]) -> None:
    if len(lines) > MAX_LINES:
        reason = _("A lesson may have at most {limit:,} lines.")
        raise Mistake(MAX_LINES + 1, reason.format(limit=MAX_LINES))
    for number, line in enumerate(lines, 1):
        if not line.strip("|-:> \t") and line.strip("|> \t").count("|") >= MAX_COLUMNS:
            reason = _("A table may have at most {limit} columns.")
            raise Mistake(number, reason.format(limit=MAX_COLUMNS))


def _slips(lines: Sequence[str], places: range, *, is_code: bool) -> Iterator[Mistake]:
    """Left as text, these would show students a question's rules and reasons, or a solution."""
    for place in places:
        line = lines[place].strip()
        if _STRAY_LINK.match(line):
            reason = _("A step's link belongs in a block that begins with ```step, unindented.")
            yield Mistake(place + 1, reason)
        elif _STRAY_CODE.match(line.lstrip(">-*+0123456789. ")):
            reason = _("An exercise's code begins with {starter} or {solution}, unindented.")
            opening = {role: f"```python {role}" for role in ("starter", "solution")}
            yield Mistake(place + 1, reason.format(**opening))
        elif not is_code and (found := _UNSPACED.match(line)):
            reason = _("A heading needs a space after its marks, like this: {example}")
            example = f"{'#' * len(found[1])} {line[len(found[1]) :].strip()[:80]}"
            yield Mistake(place + 1, reason.format(example=example))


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
