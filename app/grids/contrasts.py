"""The paired differences in a grid, judged as one family."""

from dataclasses import dataclass

from ..labkit.comparisons import Comparison, compare, interval
from ..labkit.intervals import Estimate
from .cells import Cell, Cells, Varied


@dataclass(frozen=True)
class Contrast:
    """One cell less another, paired by repeat.

    along: the setting in which they differ, or None for an arm against its control.
    difference: with its own 95% interval. The margin of `judged` holds for the whole grid at once.
    """

    ours: Cell
    theirs: Cell
    along: Varied | None
    difference: Estimate
    judged: Comparison


def contrasts_of(grid: Cells) -> list[Contrast]:
    """Each arm against its control, and against itself at the first value of each setting."""
    at = {(cell.place, cell.arm): cell for cell in grid.cells if cell.repeats}
    pairs: list[tuple[Cell, Cell, Varied | None]] = []
    for cell in at.values():
        if cell.control and (control := at.get((cell.place, cell.control))):
            pairs.append((cell, control, None))
    for index, varied in enumerate(grid.varied):
        firsts: dict[object, Cell] = {}
        for (place, arm), cell in at.items():
            first = firsts.setdefault((arm, place[:index], place[index + 1 :]), cell)
            if first is not cell:
                pairs.append((cell, first, varied))
    differences = {
        index: paired
        for index, (ours, theirs, _along) in enumerate(pairs)
        if len(paired := ours.repeats.minus(theirs.repeats, grid.score))
    }
    return [
        Contrast(*pairs[index], difference, judged)
        for index, judged in compare(differences).items()
        if (difference := interval(differences[index]))
    ]


def gains(contrasts: list[Contrast]) -> dict[Cell, Contrast]:
    """The contrast of each cell that has one with its control."""
    return {one.ours: one for one in contrasts if one.along is None}
