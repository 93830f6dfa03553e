"""A grid's finished runs, reduced to one score of every arm in every run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import SettingsError
from ..i18n import _
from ..labkit.experiment import Column, Experiment
from ..labkit.intervals import Estimate, estimate
from ..labkit.series import Series
from ..labkit.trial import Json, Row
from ..labs.links import to_text
from ..labs.schema import is_numeric, schema, value_label
from ..runs.snapshot import Snapshot
from .plan import distinct

Labels = Mapping[str, Mapping[str, str]]
Place = tuple[int, ...]  # For each of a grid's settings, the index of one of its values.
Key = tuple[Any, ...]  # An arm's value in each of its experiment's `Arms.columns`.


@dataclass(frozen=True)
class Varied:
    """One setting of a grid. `labels` are its `values` in words."""

    name: str
    field: Json
    values: list[Any]
    labels: list[str]

    @property
    def title(self) -> str:
        return str(self.field["title"])

    @property
    def is_numeric(self) -> bool:
        return is_numeric(self.field) and None not in self.values


@dataclass(frozen=True, eq=False)
class Cell:
    """One arm of one run.

    control: the arm of the same run that it is set against, if it is not a control itself.
    repeats: its rows that have the score, with their folds. Empty where nothing is repeated.
    mean: None if it has no score, as when every model diverged.
    count: the repeats behind the mean, or the rows where nothing is repeated.
    """

    place: Place
    arm: str
    control: str | None
    repeats: Series
    mean: Estimate | None
    count: int


@dataclass(frozen=True)
class Cells:
    """others: the titles of further settings in which the runs differ.
    lack_folds: whether a run was stored before runs kept their folds.
    """

    experiment: Experiment[Any]
    varied: list[Varied]
    score: str
    cells: list[Cell]
    others: list[str]
    lack_folds: bool

    @property
    def score_label(self) -> str:
        return _(self.experiment.columns[self.score].label)

    def where(self, place: Place, without: Varied | None = None) -> list[str]:
        """A place in words, such as "Real images = 40"."""
        pairs = zip(self.varied, place, strict=True)
        return [f"{one.title} = {one.labels[index]}" for one, index in pairs if one is not without]


def scores(experiment: Experiment[Any]) -> dict[str, str]:
    """The columns that a grid can compare, with their labels. The usual one is first."""
    arms, columns = experiment.arms, experiment.columns
    shares = [name for name in columns if columns[name].format == "percent"]
    usual_first = sorted(shares, key=lambda name: name != arms.score)
    return {name: _(columns[name].label) for name in usual_first if name not in arms.columns}


def check_score(experiment: Experiment[Any], score: str) -> None:
    """An empty `score` asks for the usual one."""
    offered = scores(experiment)
    if (score or next(iter(offered), "")) not in offered:
        problem = _("A grid here can compare one of these scores: {names}.")
        raise SettingsError({"score": problem.format(names=", ".join(offered) or "–")})


def _usual_score(run: Snapshot) -> str:
    """The first score that the run has. One without OOD labels lacks its lab's first."""
    analysis = run.analysis
    assert analysis
    return max(
        scores(run.experiment),
        key=lambda name: any(row.get(name) is not None for row in analysis.rows),
    )


def _varied(name: str, runs: Sequence[Snapshot], choices: Labels) -> Varied:
    field = schema(runs[0].experiment.settings)["properties"][name]
    values = distinct([run.params[name] for run in runs])
    if is_numeric(field) and None not in values:
        values.sort()
    labels = [value_label(value, field, choices.get(name, {})) for value in values]
    return Varied(name, field, values, _told_apart(labels))


def _told_apart(names: Sequence[str]) -> list[str]:
    return [n if names.count(n) == 1 else f"{n} ({place})" for place, n in enumerate(names, 1)]


def _part(value: Any, column: Column, labels: Mapping[str, str]) -> str:
    if isinstance(value, str):
        return labels.get(value) or (_(column.labels[value]) if value in column.labels else value)
    if value is None or isinstance(value, bool):
        return _(column.label) if value else ""
    number = f"{100 * value:.10g}%" if column.format == "percent" else f"{value:.10g}"
    return f"{_(column.label)} {number}"


def _arm_names(
    experiment: Experiment[Any], runs: Iterable[Iterable[Key]], labels: Labels
) -> dict[Key, str]:
    """Name arms by the columns that tell them apart within some run.

    Any other column is constant or follows the grid's own settings, so arms that differ only in
    such columns get one name, and make one curve.
    """
    arms, each = experiment.arms, [list(keys) for keys in runs]
    telling = [
        (place, name)
        for place, name in enumerate(arms.columns)
        if any(len({key[place] for key in keys}) > 1 for keys in each)
    ]

    def name_of(key: Key) -> str:
        if telling and key in arms.names:
            return _(arms.names[key])
        parts = (_part(key[at], experiment.columns[c], labels.get(c, {})) for at, c in telling)
        return _(", ").join(filter(None, parts)) or (_("Plain") if telling else _("All models"))

    told = {key: tuple(key[at] for at, _name in telling) for keys in each for key in keys}
    names = {short: name_of(key) for key, short in told.items()}
    unique = dict(zip(names, _told_apart(list(names.values())), strict=True))
    return {key: unique[short] for key, short in told.items()}


def _reduced(rows: Sequence[Row], score: str) -> tuple[Series, Estimate | None, int]:
    scored = [row for row in rows if row.get(score) is not None]
    if "repeat" not in rows[0]:
        return Series({}), estimate(row[score] for row in scored), len(scored)
    repeats = Series.of({name: row[name] for name in (score, "repeat", "folds")} for row in scored)
    return repeats, repeats.estimate(score), len(repeats.by_repeat(score))


def cells_of(names: Sequence[str], runs: Sequence[Snapshot], score: str, choices: Labels) -> Cells:
    """`choices` holds the labels of values that depend on the data. Runs are read one by one."""
    experiment, score = runs[0].experiment, score or _usual_score(runs[0])
    arms, varied = experiment.arms, [_varied(name, runs, choices) for name in names]
    found: dict[Place, dict[Key, tuple[Series, Estimate | None, int]]] = {}
    labels: dict[str, dict[str, str]] = {}
    lack_folds = False
    for run in runs:
        analysis = run.analysis
        assert analysis
        rows = analysis.rows
        if experiment.training:
            lack_folds |= analysis.folds is None
            folds = analysis.folds or [{} for _row in rows]
            rows = [row | {"folds": own} for row, own in zip(rows, folds, strict=True)]
            assert run.result
            for column, more in experiment.row_labels(run.result).items():
                labels[column] = more | labels.get(column, {})
        by_arm: dict[Key, list[Row]] = {}
        for row in rows:
            by_arm.setdefault(tuple(row.get(column) for column in arms.columns), []).append(row)
        place = tuple(one.values.index(run.params[one.name]) for one in varied)
        found[place] = {key: _reduced(own, score) for key, own in by_arm.items()}

    named, cells = _arm_names(experiment, found.values(), labels), []
    for place in sorted(found):
        controls: dict[Key, Key] = {}
        for key, reduced in found[place].items():
            first = controls.setdefault(key[: len(arms.conditions)], key)
            cells.append(Cell(place, named[key], None if first == key else named[first], *reduced))
    others = [
        field["title"]
        for name, field in schema(experiment.settings)["properties"].items()
        if name not in names and len({to_text(run.params.get(name)) for run in runs}) > 1
    ]
    return Cells(experiment, varied, score, cells, others, lack_folds)
