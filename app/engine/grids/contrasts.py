"""The paired differences in a grid, judged as one family."""

from dataclasses import dataclass
from functools import cached_property

from ...kit.comparisons import Comparison, compare
from ...kit.intervals import Estimate
from .cells import Cell, Cells, Models, Varied

NO_DIFFERENCE = Comparison(0, 0)


@dataclass(frozen=True)
class Pair:
    """along: the setting in which two cells differ, or None for an arm and its control."""

    ours: Cell
    theirs: Cell
    along: Varied | None

    @cached_property
    def models(self) -> tuple[Models, Models]:
        """Each side's models, in the repeats that both have."""
        sides = self.ours.models, self.theirs.models
        shared = set.intersection(*({model.repeat for model in side} for side in sides))
        ours, theirs = (frozenset(m for m in side if m.repeat in shared) for side in sides)
        return ours, theirs

    @property
    def is_same(self) -> bool:
        """Whether both sides are the very same trials, which can differ by nothing at all."""
        ours, theirs = self.models
        return bool(ours) and ours == theirs


@dataclass(frozen=True)
class Contrast(Pair):
    """One cell less another, paired by repeat. Its margin holds for the whole grid at once."""

    judged: Comparison

    @property
    def difference(self) -> Estimate:
        found = self.judged.estimate
        assert found
        return found


def pairs_along(grid: Cells, varied: Varied) -> list[Pair]:
    """Each arm with itself at the setting's first value."""
    index, pairs = grid.varied.index(varied), []
    firsts: dict[object, Cell] = {}
    for cell in grid.cells:
        if cell.mean:
            elsewhere = cell.arm, cell.place[:index], cell.place[index + 1 :]
            if (first := firsts.setdefault(elsewhere, cell)) is not cell:
                pairs.append(Pair(cell, first, varied))
    return pairs


def contrasts_of(grid: Cells) -> list[Contrast]:
    """Each arm against its control, and along each setting. An unfinished grid judges nothing.

    Two models that several runs share are compared once, and a model is never set against itself.
    """
    if grid.is_partial:
        return []
    at = {(cell.place, cell.arm): cell for cell in grid.cells}
    pairs = [Pair(cell, at[cell.place, cell.control], None) for cell in grid.cells if cell.control]
    pairs += [pair for varied in grid.varied for pair in pairs_along(grid, varied)]
    pairs = [pair for pair in pairs if pair.ours.repeats and pair.models[0]]
    differences = {
        pair.models: pair.ours.repeats.minus(pair.theirs.repeats, grid.score)
        for pair in pairs
        if not pair.is_same
    }
    judged = compare(differences)
    return [Contrast(p.ours, p.theirs, p.along, judged.get(p.models, NO_DIFFERENCE)) for p in pairs]


def gains(contrasts: list[Contrast]) -> dict[Cell, Contrast]:
    """The contrast of each cell that has one with its control."""
    return {one.ours: one for one in contrasts if one.along is None}
