"""A grid's table for a paper. It needs no package, and is as wide as the text around it."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from ...i18n import _
from .cells import Cell, Cells
from .contrasts import Contrast, gains
from .latex_text import escaped, is_chinese, stand_ins
from .table import gain_text, legend, mean_text

# A part of this many lines fits a page of the class `article`, with room for a caption. A line
# there holds at least this many letters of an arm's name, and of a heading.
PART_LINES, NAME_LETTERS, HEADING_LETTERS = 46, 32, 70
GAP = 1.0  # between columns, in ems
OPENING = r"""\par\begingroup\footnotesize\raggedright
\def\arm{\raggedright\hangindent=1.5em\relax}%
\def\treated{\raggedright\leftskip=1em\hangindent=1em\relax}%"""
_EMS = dict.fromkeys(".,[] ", 0.32) | dict.fromkeys("+−", 0.8)


@dataclass(frozen=True)
class Line:
    """heading: the settings of the run that this arm is in, unless they are its `name`.
    numbers: its mean, and its gain over the last arm above it that has none.
    """

    heading: str
    name: str
    numbers: list[str]

    @property
    def is_treated(self) -> bool:
        return len(self.numbers) > 1


def _beyond(arm: str, control: str) -> str:
    """An arm's name, without the opening that it shares with its control's just above."""
    comma = _(", ")
    parts = arm.split(comma)
    for part in control.split(comma):
        if len(parts) == 1 or parts[0] != part:
            break
        del parts[0]
    return comma.join(parts)


def _lines(grid: Cells, contrasts: list[Contrast]) -> tuple[str, list[Line]]:
    """What the first column holds, and the lines. Each control comes before its treatments."""
    gained, places = gains(contrasts), {cell: place for place, cell in enumerate(grid.cells)}
    has_arms = len({cell.arm for cell in grid.cells}) > 1

    def position(cell: Cell) -> tuple[int, bool]:
        return places[gained[cell].theirs if cell in gained else cell], cell in gained

    lines = []
    for cell in sorted(grid.cells, key=position):
        values = [one.labels[index] for one, index in zip(grid.varied, cell.place, strict=True)]
        named = [
            _("{setting}: {value}").format(setting=one.title, value=value)
            for one, value in zip(grid.varied, values, strict=True)
        ]
        headings, name = (named, cell.arm) if has_arms else (named[:-1], values[-1])
        numbers = [mean_text(cell)]
        if gain := gained.get(cell):
            name, numbers = _beyond(name, gain.theirs.arm), [*numbers, gain_text(gain)]
        lines.append(Line("; ".join(headings), name, numbers))
    return _("Arm") if has_arms else grid.varied[-1].title, lines


def _height(text: str, letters: int) -> int:
    """A stand-in for a character is as wide as four letters."""
    return ceil(sum(1 if ord(sign) < 0x400 else 4 for sign in text) / letters)


def _lines_taken(part: list[Line]) -> float:
    headings = {line.heading for line in part}
    names = sum(_height(line.name, NAME_LETTERS) for line in part)
    return names + sum(_height(heading, HEADING_LETTERS) + 0.5 for heading in headings)


def _parts(lines: list[Line]) -> Iterator[list[Line]]:
    """A tabular cannot break across pages, so a long table is several. Each repeats its control."""
    part: list[Line] = []
    for line in lines:
        if part and _lines_taken([*part, line]) > PART_LINES:
            yield part
            part = [one for one in part if not one.is_treated][-1:] if line.is_treated else []
        part.append(line)
    yield part


def _width(texts: list[str]) -> float:
    """In ems, of a column of numbers and the column of their intervals."""
    halves = zip(*(text.partition(" ")[::2] for text in texts), strict=True)
    widest = (max(sum(_EMS.get(sign, 0.52) for sign in one) for one in half) for half in halves)
    return max(sum(widest) + 0.6, 7)


def _number(text: str) -> str:
    """Two cells, so that the numbers line up and so do their intervals."""
    number, _space, interval = text.replace("+", "$+$").replace("−", "$-$").partition(" ")
    return f"{number.replace('–', '--')} & {interval.replace(' *', '$^*$')}"


def _tabular(titles: list[str], widths: list[float], lines: list[Line]) -> Iterator[str]:
    name_width = rf"\dimexpr\linewidth-{sum(widths) + GAP * len(widths):.1f}em\relax"
    pairs = rf"@{{\hspace{{{GAP:g}em}}}}r@{{\ }}l" * len(widths)
    yield rf"\begin{{tabular*}}{{\linewidth}}{{@{{}}p{{{name_width}}}{pairs}@{{}}}}"
    yield r"\noalign{\hrule height 0.8pt \smallskip}"
    box = rf"\parbox[b]{{{name_width}}}{{\raggedright {escaped(titles[0])}\strut}}"
    heads = [rf"\multicolumn{{1}}{{@{{}}l@{{\hspace{{{GAP:g}em}}}}}}{{{box}}}"]
    for title, width, is_last in zip(titles[1:], widths, [len(widths) == 1, True], strict=False):
        after = "@{}" if is_last else rf"@{{\hspace{{{GAP:g}em}}}}"
        box = rf"\parbox[b]{{{width:.1f}em}}{{\raggedright {escaped(title)}\strut}}"
        heads.append(rf"\multicolumn{{2}}{{@{{}}l{after}}}{{{box}}}")
    yield " & ".join(heads) + r" \\"
    yield r"\noalign{\smallskip \hrule \smallskip}"
    heading = ""
    for line in lines:
        if line.heading != heading:
            yield from [r"\noalign{\smallskip}"] if heading else []
            whole, heading = (
                rf"{{{1 + 2 * len(widths)}}}{{@{{}}p{{\linewidth}}@{{}}}}",
                line.heading,
            )
            yield rf"\multicolumn{whole}{{\raggedright\itshape {escaped(heading)}}} \\"
        name = (r"\treated " if line.is_treated else r"\arm ") + escaped(line.name)
        name = name.replace(r"\% ", r"\%~")  # A share stays with what it is a share of.
        yield " & ".join([name, *map(_number, line.numbers)]) + r" \\"
    yield r"\noalign{\smallskip \hrule height 0.8pt}"
    yield r"\end{tabular*}\par\smallskip"


def _comment(body: str, *, is_long: bool, has_gains: bool) -> Iterator[str]:
    """What whoever pastes the file must know."""
    notes = [_("This table needs no package, and is as wide as the text around it.")]
    if has_gains and not is_long:
        notes.append(_("In a paper with two columns, put it in a table* environment."))
    if is_long:
        notes.append(_("It is too long for a float. Put it in the text, where it spans pages."))
    if any(map(is_chinese, body)):
        advice = _(
            "Chinese needs a font. In pdflatex, load the package CJKutf8 and put this file between "
            "{start} and {end}. In xelatex, load ctex."
        )
        notes.append(advice.format(start=r"\begin{CJK}{UTF8}{gbsn}", end=r"\end{CJK}"))
    if not body.isascii():
        notes.append(
            _(
                "A character for which pdflatex has no font is printed as its Unicode number. "
                "xelatex and lualatex print every character that the document's font has."
            )
        )
    return (f"% {line}" for note in notes for line in textwrap.wrap(note, 98))


def latex(grid: Cells, contrasts: list[Contrast]) -> str:
    first, lines = _lines(grid, contrasts)
    means = [line.numbers[0] for line in lines] or ["–"]
    gained = [gain for line in lines for gain in line.numbers[1:]]
    titles = [first, f"{grid.score_label} (%)", _("Gain in points")]
    widths = [_width(texts) for texts in (means, gained) if texts]
    note = legend(has_gains=bool(gained))
    if gained:
        note += " " + _("An indented arm's gain is over its control, the unindented arm above it.")
    parts = ["\n".join(_tabular(titles, widths, part)) for part in _parts(lines)]
    body = "\n".join([*(rf"\noindent{part}" for part in parts), rf"\noindent {escaped(note)}\par"])
    lacking = sorted(sign for sign in set(body) if not sign.isascii())
    opening = [*_comment(body, is_long=len(parts) > 1, has_gains=bool(gained)), OPENING]
    return "\n".join([*opening, *([stand_ins(lacking)] if lacking else []), body, "\\endgroup\n"])
