"""A grid's table of means with intervals: as numbers for scripts, and as text for people."""

import re
from collections.abc import Sequence

from ...i18n import Rounded, _
from ...kit.intervals import Estimate
from ...kit.trial import Row
from ..runs.table import flat
from .cells import Cell, Cells
from .contrasts import Contrast, gains

Text = Sequence[Sequence[str]]  # The headings, and then a line for each row.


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
        # An end that rounds to zero keeps its sign if the interval misses zero.
        spec = f"{sign}.1f" if high < -1e-9 else f"{sign}z.1f"
        text += f" [{low:{spec}}, {high:{spec}}]"
    return text.replace("-", "−")


def mean_text(cell: Cell) -> str:
    return _written(cell.mean, 0)


def gain_text(gain: Contrast) -> str:
    return _written(gain.difference, -100, "+") + (" *" if gain.judged.sign else "")


def text(grid: Cells, contrasts: list[Contrast]) -> list[list[str]]:
    """The table as people read it, headings first."""
    gained = gains(contrasts)
    headings = [*(one.title for one in grid.varied), _("Arm"), f"{grid.score_label} (%)"]
    lines = [headings + ([_("Control"), _("Gain in points")] if gained else [])]
    for cell in grid.cells:
        line = [one.labels[index] for one, index in zip(grid.varied, cell.place, strict=True)]
        line += [cell.arm, mean_text(cell)]
        if gain := gained.get(cell):
            line += [gain.theirs.arm, gain_text(gain)]
        lines.append(line + [""] * (len(lines[0]) - len(line)))
    return lines


def legend(*, has_gains: bool = True) -> str:
    if not has_gains:
        return _("Means, with 95% intervals where there are repeats.")
    return _(
        "Means with 95% intervals. The gains' intervals hold all at once, and a "
        "star marks a gain or a loss of 1 point or more whose interval misses zero."
    )


def markdown(table: Text) -> str:
    def escaped(cell: str) -> str:
        """A bracket is left as it is, unless it could close a link's text."""
        return re.sub(r"[\\`*_|<>&~$]|\](?=[(\[])", r"\\\g<0>", " ".join(cell.split()))

    head, *body = ([escaped(cell) for cell in line] for line in table)
    lines = [f"| {' | '.join(line)} |" for line in (head, ["---"] * len(head), *body)]
    return "\n".join([*lines, "", legend(), ""])
