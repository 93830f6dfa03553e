"""A grid's runs, reduced to one score of every arm in every run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from ...errors import SettingsError
from ...i18n import _
from ...kit.analysis import result
from ...kit.intervals import Estimate
from ...kit.lab import Lab
from ...kit.parts import Measure
from ...kit.series import Series
from ...kit.trial import Json, Row
from ..requests.links import to_text
from ..requests.request import digest
from ..requests.schema import is_numeric, schema
from ..requests.wording import setting_text
from ..runs.snapshot import Snapshot
from .arms import Labels, RunArm, arm_names, told_apart
from .plan import distinct

Place = tuple[int, ...]  # For each of a grid's settings, the index of one of its values.


class Model(NamedTuple):
    """trial: a hash of its trial's inputs, or its row's index where nothing is trained.
    score: a setting that only changes the analysis can change this, and leave `trial` as it is.
    """

    repeat: int
    trial: str | int
    score: float


Models = frozenset[Model]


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
    models: Models


@dataclass(frozen=True)
class Cells:
    """others: the titles of further settings in which the runs differ.
    done, planned: how many runs have finished, and how many the whole grid has.
    headlines: each run's headline accuracies, where one setting is varied and no score is chosen.
    """

    experiment: Lab[Any]
    varied: list[Varied]
    score: str
    cells: list[Cell]
    others: list[str]
    done: int
    planned: int
    headlines: Mapping[Place, list[Measure]]

    @property
    def is_partial(self) -> bool:
        return self.done < self.planned

    @property
    def score_label(self) -> str:
        return _(self.experiment.columns[self.score].label)

    def where(self, place: Place, without: Varied | None = None) -> list[str]:
        """A place in words, such as "Real images = 40"."""
        pairs = zip(self.varied, place, strict=True)
        return [f"{one.title} = {one.labels[index]}" for one, index in pairs if one is not without]


def scores(experiment: Lab[Any]) -> dict[str, str]:
    """The columns that a grid can compare, with their labels. The usual one is first."""
    arms, columns = experiment.arms, experiment.columns
    shares = [name for name in columns if columns[name].format == "percent"]
    usual_first = sorted(shares, key=lambda name: name != arms.score)
    return {name: _(columns[name].label) for name in usual_first if name not in arms.columns}


def check_score(experiment: Lab[Any], score: str) -> None:
    """An empty `score` asks for the usual one."""
    offered = scores(experiment)
    if (score or next(iter(offered), "")) not in offered:
        problem = _("A grid here can compare one of these scores: {names}.")
        raise SettingsError({"score": problem.format(names=", ".join(offered) or "–")})


def _usual_score(run: Snapshot) -> str:
    """The first score that the run has. One without OOD labels lacks its lab's first."""
    rows = analysis.rows if (analysis := run.analysis) else []
    return max(scores(run.experiment), key=lambda name: any(r.get(name) is not None for r in rows))


def _varied(name: str, runs: Sequence[Snapshot], choices: Labels) -> Varied:
    field = schema(runs[0].experiment.settings)["properties"][name]
    values = distinct([run.params[name] for run in runs])
    if is_numeric(field) and None not in values:
        values.sort()
    having = (next(run for run in runs if run.params[name] == value) for value in values)
    labels = [setting_text(run.experiment, run.params, name, choices) for run in having]
    return Varied(name, field, values, told_apart(labels))


def _reduced(
    rows: Mapping[int, Row], run: Snapshot, score: str
) -> tuple[Series, Estimate | None, int, Models]:
    """The last four fields of an arm's `Cell`, from its rows by their index in the run."""
    scored = {index: row for index, row in rows.items() if row.get(score) is not None}
    specs = run.trial_specs if run.status == "done" else []
    models = frozenset(
        Model(
            row.get("repeat", 0),
            digest(specs[index].inputs, specs[index].content) if specs else index,
            row[score],
        )
        for index, row in scored.items()
    )
    if not run.experiment.training:  # Listed models are no sample, so their mean has no interval.
        mean = Estimate(fmean(row[score] for row in scored.values())) if scored else None
        return Series({}), mean, len(scored), models
    repeats = Series.of({n: row[n] for n in (score, "repeat", "folds")} for row in scored.values())
    return repeats, repeats.estimate(score), len(repeats.by_repeat(score)), models


def cells_of(
    names: Sequence[str], runs: Sequence[Snapshot], chosen: str, choices: Labels, planned: int
) -> Cells:
    """`choices` holds the labels of values that depend on the data. Runs are read one by one."""
    experiment, usual = runs[0].experiment, _usual_score(runs[0])
    arms, varied = experiment.arms, [_varied(name, runs, choices) for name in names]
    places = [tuple(one.values.index(run.params[one.name]) for one in varied) for run in runs]
    score = chosen or usual
    found: dict[RunArm, tuple[Series, Estimate | None, int, Models]] = {}
    labels: dict[str, dict[str, str]] = {}
    headlines = {}
    for number in sorted(range(len(runs)), key=places.__getitem__):
        run = runs[number]
        if not (analysis := run.analysis):
            continue
        rows, drawn = analysis.rows, result(experiment, run.params, analysis)
        if experiment.training:
            folds = analysis.folds or [{} for _row in rows]
            rows = [row | {"folds": own} for row, own in zip(rows, folds, strict=True)]
            for column, more in experiment.row_labels(drawn).items():
                labels[column] = more | labels.get(column, {})
            if score == usual and len(varied) == 1:
                headlines[places[number]] = experiment.measures(drawn)
        by_arm: dict[RunArm, dict[int, Row]] = {}
        for index, row in enumerate(rows):
            both = row, row | arms.roles(drawn.params, row)
            values, role = (tuple(map(one.get, arms.columns)) for one in both)
            by_arm.setdefault(RunArm(number, values, role), {})[index] = row
        found |= {arm: _reduced(own, run, score) for arm, own in by_arm.items()}

    named, cells = arm_names(experiment, list(found), labels), []
    controls: dict[object, RunArm] = {}
    for arm, reduced in found.items():
        first = controls.setdefault((arm.run, arm.values[: len(arms.conditions)]), arm)
        control = None if first == arm else named[first]
        cells.append(Cell(places[arm.run], named[arm], control, *reduced))
    others = [
        field["title"]
        for name, field in schema(experiment.settings)["properties"].items()
        if name not in names and len({to_text(run.params.get(name)) for run in runs}) > 1
    ]
    done, planned = sum(run.status == "done" for run in runs), max(planned, len(runs))
    return Cells(experiment, varied, score, cells, others, done, planned, headlines)
