"""A run's rows gathered into series, which findings compare and charts draw."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from statistics import fmean
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..i18n import _
from .charts import SHARE, Bounds, Style, curve, of_rows
from .comparisons import SMALLEST_EFFECT, Comparison, Differences, compare
from .intervals import Estimate, as_json, estimate
from .parts import Measure, Trained
from .trial import Json, Row

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Series:
    """Some of a run's rows, by their index in the run. None of them diverged.

    A series equals only itself, so it can be the key of what is found out about it.
    """

    rows: Mapping[int, Row]

    @staticmethod
    def of(rows: Iterable[Row]) -> "Series":
        """All of a run's rows that have scores."""
        return Series({index: row for index, row in enumerate(rows) if not row.get("diverged")})

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows.values())

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def index(self) -> int:
        """The index of the first row, which is the one that a click on the series probes."""
        return next(iter(self.rows))

    @property
    def first(self) -> Row:
        return self.rows[self.index]

    def where(self, **values: Any) -> "Series":
        key = itemgetter(*values)
        wanted = key(values)
        return Series({index: row for index, row in self.rows.items() if key(row) == wanted})

    def filter(self, wanted: Callable[[Row], object]) -> "Series":
        return Series({index: row for index, row in self.rows.items() if wanted(row)})

    def largest(self, column: str) -> "Series":
        """The rows that have the column's largest value."""
        return self.where(**{column: max(self.column(column), default=None)})

    def by(self, *columns: str) -> dict[Any, "Series"]:
        """One series for each value of a column, or each tuple of values of several columns."""
        groups: dict[Any, dict[int, Row]] = defaultdict(dict)
        key = itemgetter(*columns)
        for index, row in self.rows.items():
            groups[key(row)][index] = row
        return {values: Series(rows) for values, rows in groups.items()}

    def select(self, items: Sequence[Item]) -> list[Item]:
        """From a list that runs parallel to the run's rows, the items of this series."""
        return [items[index] for index in self.rows]

    def column(self, name: str) -> list[Any]:
        return [row[name] for row in self]

    def mean(self, column: str) -> float:
        return fmean(self.column(column))

    def means(self, **columns: str) -> dict[str, float]:
        """Several means at once, under the names that a sentence has for them."""
        return {name: self.mean(column) for name, column in columns.items()}

    def by_repeat(self, column: str) -> dict[int, float]:
        """Rows of one repeat share their data, so they are averaged and count as one value."""
        values = defaultdict(list)
        for row in self:
            if row[column] is not None:
                values[row["repeat"]].append(row[column])
        return {repeat: fmean(known) for repeat, known in values.items()}

    def estimate(self, column: str) -> Estimate | None:
        """The mean over the repeats, or None if no row has a value."""
        return estimate(self.by_repeat(column).values())

    def summary(self, *columns: str) -> Json:
        return {column: as_json(self.estimate(column)) for column in columns}

    def _by_repeat_and_fold(self, column: str) -> dict[int, NDArray[np.float64]]:
        folds = defaultdict(list)
        for row in self:
            if column in row.get("folds", ()):
                folds[row["repeat"]].append(row["folds"][column])
        found = {}
        for repeat, mean in self.by_repeat(column).items():
            if shared := folds[repeat]:
                by_fold = np.add.reduce(shared) / len(shared)
                found[repeat] = mean + by_fold - by_fold.sum() / len(by_fold)
            else:  # Fresh data is a single fold.
                found[repeat] = np.array([mean])
        return found

    def values(self, column: str) -> Differences:
        """A column that is itself a difference, such as effective robustness."""
        return np.array(list(self._by_repeat_and_fold(column).values()))

    def minus(self, other: "Series", column: str, their_column: str = "") -> Differences:
        """This series less another, paired by repeat. Both use `column` unless two are named."""
        ours = self._by_repeat_and_fold(column)
        theirs = other._by_repeat_and_fold(their_column or column)
        return np.array([ours[repeat] - theirs[repeat] for repeat in ours if repeat in theirs])

    def against(
        self, other: "Series", column: str, their_column: str = "", least: float = SMALLEST_EFFECT
    ) -> Comparison:
        """Judge one difference that was not picked from among several."""
        return compare({column: self.minus(other, column, their_column)}, least)[column]

    def curve(self, name: str, x: str, y: str, look: Style, within: Bounds = SHARE) -> Json:
        """A trace of column `y` against column `x`."""
        groups = sorted(self.by(x).items())
        points = {at: one.estimate(y) for at, one in groups}
        rows = of_rows([one.index for at, one in groups if points[at]])
        return curve(name, points, look, within, **rows)

    def measure(self, id: str, label: str, column: str) -> list[Measure]:
        """A column as a headline accuracy. The list is empty until a row has finished."""
        value = self.estimate(column)
        return [Measure(id, label, value)] if value else []


AnySeries = TypeVar("AnySeries", bound=Series)


def highest(some: Iterable[AnySeries], column: str) -> AnySeries:
    return max(some, key=lambda one: one.mean(column))


def each_against(
    family: Iterable[AnySeries], reference: Series, column: str, least: float = SMALLEST_EFFECT
) -> dict[AnySeries, Comparison]:
    """Judge every series against one reference, so that a sentence may pick any of them."""
    return compare({one: one.minus(reference, column) for one in family}, least)


def with_folds(rows: Sequence[Row], trained: Sequence[Trained]) -> list[Row]:
    """Rows with their trials' `Folds`, which comparisons need and stored rows leave out."""
    pairs = zip(rows, trained, strict=True)
    return [{**row, "folds": model.details.get("folds", {})} for row, model in pairs]


@dataclass(frozen=True, eq=False)
class Arm(Series):
    """The repeats of one of the methods that a run compares.

    label: what a stored sentence calls it, before translation.
    name: what a chart calls it, translated.
    """

    id: str
    label: str
    name: str
    look: Style

    def estimate(self, column: str) -> Estimate:
        found = super().estimate(column)
        assert found is not None, f"{self.id} has no {column}"
        return found

    def mark(self, name: str, x: float, y: str, **more: Any) -> Json:
        """A trace of a single mark, at the mean of column `y`."""
        look = {"mode": "markers", "marker": self.look.marker(14), **of_rows([self.index])}
        return curve(name, {x: self.estimate(y)}, self.look) | look | more


AnyArm = TypeVar("AnyArm", bound=Arm)


def find(arms: Iterable[AnyArm], method: str) -> AnyArm | None:
    return next((arm for arm in arms if arm.first["method"] == method), None)


def in_first_repeat(arms: Sequence[AnyArm]) -> list[AnyArm]:
    """The arms whose first models share one repeat's data, and so can be shown side by side."""
    repeat = min(arm.first["repeat"] for arm in arms)
    return [arm for arm in arms if arm.first["repeat"] == repeat]


def arm_measures(arms: Sequence[Arm], labels: Mapping[str, str]) -> list[Measure]:
    """Each arm's score in each column of `labels`, whose texts have a place for {method}."""
    return [
        Measure(f"{arm.id}.{column}", _(label).format(method=arm.name), arm.estimate(column))
        for column, label in labels.items()
        for arm in arms
    ]


def model_name(name: str, row: Row) -> str:
    """What a probe calls one row's model. The first repeat goes without saying."""
    later = _("{method}, repeat {repeat}")
    return later.format(method=name, repeat=row["repeat"]) if row["repeat"] else name


def model_names(arms: Sequence[Arm]) -> dict[int, str]:
    return {index: model_name(arm.name, row) for arm in arms for index, row in arm.rows.items()}
