"""A grid's table of means with intervals: as numbers for scripts, and as text for a paper."""

import re
from collections.abc import Sequence

from ...i18n import Rounded, _
from ...kit.intervals import Estimate
from ...kit.trial import Row
from ..runs.table import flat
from .cells import Cell, Cells
from .contrasts import Contrast, gains

Text = Sequence[Sequence[str]]  # The headings, and then a line for each row.

_LATEX = str.maketrans(
    {sign: rf"\{sign}" for sign in "&%$#_{}"}
    # After a line's end, LaTeX would take a bracket or a star for an option.
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "ε": r"$\varepsilon$", "∞": r"$\infty$"}
    | {"β": r"$\beta$", "λ": r"$\lambda$"}
)


def _settings(grid: Cells, cell: Cell) -> Row:
    pairs = zip(grid.varied, cell.place, strict=True)
    return {one.name: flat(one.values[index]) for one, index in pairs}


def _parts(value: Estimate | None, *names: str) -> Row:
    return dict(zip(names, vars(value).values() if value else [None] * 3, strict=True))


def means(grid: Cells, contrasts: list[Contrast]) -> list[Row]:
    """A row for each arm of each run."""
    gained = gains(contrasts)
    return [
        {
            **_settings(grid, cell),
            "arm": cell.arm,
            "score": grid.score,
            "n": cell.count,
            **_parts(cell.mean, "mean", "low", "high"),
            "control": gain.theirs.arm if gain else None,
            **_parts(gain.difference if gain else None, "gain", "gain_low", "gain_high"),
            "verdict": gain.judged.verdict if gain else None,
        }
        for cell in grid.cells
        for gain in [gained.get(cell)]
    ]


def contrast_rows(grid: Cells, contrasts: list[Contrast]) -> list[Row]:
    """A row for each contrast. One along a `setting` is `against` that setting's first value."""
    return [
        {
            **_settings(grid, one.ours),
            "arm": one.ours.arm,
            "setting": one.along.name if one.along else None,
            "against": _settings(grid, one.theirs)[one.along.name] if one.along else one.theirs.arm,
            **_parts(one.difference, "difference", "low", "high"),
            "margin": one.judged.margin,
            "verdict": one.judged.verdict,
        }
        for one in contrasts
    ]


def _written(value: Estimate | None, floor: float, sign: str = "") -> str:
    """In percent or in points. As in a chart, an interval stops where the quantity does."""
    if value is None:
        return "–"
    points = value.in_points()
    text = f"{Rounded(points.mean):{sign}z.1f}"
    if points.low is not None and points.high is not None:
        low, high = Rounded(max(points.low, floor)), Rounded(min(points.high, 100))
        text += f" [{low:{sign}z.1f}, {high:{sign}z.1f}]"
    return text.replace("-", "−")


def text(grid: Cells, contrasts: list[Contrast]) -> list[list[str]]:
    """The table as people read it, headings first."""
    gained = gains(contrasts)
    headings = [*(one.title for one in grid.varied), _("Arm"), f"{grid.score_label} (%)"]
    lines = [headings + ([_("Control"), _("Gain in points")] if gained else [])]
    for cell in grid.cells:
        line = [one.labels[index] for one, index in zip(grid.varied, cell.place, strict=True)]
        line += [cell.arm, _written(cell.mean, 0)]
        if gain := gained.get(cell):
            star = " *" if gain.judged.sign else ""
            line += [gain.theirs.arm, _written(gain.difference, -100, "+") + star]
        lines.append(line + [""] * (len(lines[0]) - len(line)))
    return lines


def legend() -> str:
    return _(
        "Means with 95% intervals. The gains' intervals hold all at once, and a "
        "star marks a gain or a loss of 1 point or more whose interval misses zero."
    )


def _one_line(cell: str) -> str:
    return " ".join(cell.split())


def markdown(table: Text) -> str:
    def escaped(cell: str) -> str:
        """A bracket is left as it is, unless it could close a link's text."""
        return re.sub(r"[\\`*_|<>&~$]|\](?=[(\[])", r"\\\g<0>", _one_line(cell))

    head, *body = ([escaped(cell) for cell in line] for line in table)
    lines = [f"| {' | '.join(line)} |" for line in (head, ["---"] * len(head), *body)]
    return "\n".join([*lines, "", legend(), ""])


def latex(table: Text) -> str:
    """A ``tabular`` that needs no package."""
    head, *body = (
        " & ".join(_one_line(cell).translate(_LATEX) for cell in line) + r" \\" for line in table
    )
    begin, rule = rf"\begin{{tabular}}{{{'l' * len(table[0])}}}", r"\hline"
    return "\n".join([f"% {legend()}", begin, rule, head, rule, *body, rule, r"\end{tabular}", ""])
