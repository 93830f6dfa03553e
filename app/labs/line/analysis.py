"""What is stored of a run: the line, and each model measured against it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from operator import itemgetter
from statistics import fmean
from typing import NotRequired

import numpy as np

from ...data import toy_reviews
from ...data.datasets import Datasets
from ...i18n import _
from ...labkit.comparisons import FEWEST_REPEATS, Differences, compare, interval
from ...labkit.experiment import Measure, Result, Trained
from ...labkit.intervals import as_json
from ...labkit.on_the_line import (
    ID,
    OOD,
    ROBUSTNESS,
    FitDetails,
    accuracies,
    fit_and_score,
    fit_table,
)
from ...labkit.series import Series, with_folds
from ...labkit.trial import Json, Row
from ...ml.line_fit import Axis, Vector
from .embedded import EMBEDDING_MODELS, PRETRAINED
from .estimates import ESTIMATE, AgreementDetails, errors, estimate
from .mixtures import label, shares
from .names import mixture_texts, source_text
from .preview import Preview, preview
from .settings import LineSettings
from .tasks import TOY
from .trial import TrialDetails

# Models have skill if they are clearly the first of these above chance, or the second in any case.
LEAST_SKILL, PLAIN_SKILL = 0.05, 0.1
# Rows that agree in these differ only in the sources of their training texts.
_SETUP = itemgetter("repeat", "model", "n_train")
_CONFIGURATION = itemgetter("shares", "model", "n_train")


class Details(FitDetails, Preview):
    """Everything that the charts and the examples need besides the rows.

    `agreement` is None where the labels were used, and absent from the oldest runs.
    """

    highlight: list[int]
    agreement: NotRequired[AgreementDetails | None]


LineResult = Result[LineSettings, Details]
Classifiers = Sequence[Trained[TrialDetails]]


def baseline(rows: Sequence[Row]) -> Series:
    """The models that make the line."""
    return Series.of(rows).where(baseline=True)


def _distinct(series: Series) -> Series:
    """A pretrained model may be listed twice, for `models` and for the unmixed mixture."""
    equal = series.by("repeat", "shares", "model", "n_train").values()
    return Series({one.index: one.first for one in equal})


def mixed(params: LineSettings, rows: Sequence[Row]) -> Series:
    """The models that the settings for mixtures ask for."""
    wanted = set(product(map(shares, params.mixtures), params.mixture_models, params.mixture_sizes))
    others = Series.of(rows).where(baseline=False)
    return _distinct(others.filter(lambda row: _CONFIGURATION(row) in wanted))


def by_mixture(params: LineSettings, rows: Sequence[Row]) -> dict[str, Series]:
    return mixed(params, rows).by("mixture")


def unmixed(params: LineSettings, rows: Sequence[Row]) -> Series:
    return Series.of(rows).where(shares=shares({params.train_source: 1}))


def pretrained(params: LineSettings, rows: Sequence[Row]) -> dict[str, Series]:
    """The pretrained model and its control, on the training source alone."""
    kinds = unmixed(params, rows).by("model")
    return {model: _distinct(kinds[model]) for model in EMBEDDING_MODELS if model in kinds}


def _from_scratch(series: Series) -> Series:
    return series.filter(lambda row: row["model"] not in EMBEDDING_MODELS)


def configurations(series: Series) -> list[Series]:
    """The repeats of each model, size and mixture. Each is one mark in the scatter."""
    return list(series.by("shares", "model", "n_train").values())


def line_points(rows: Sequence[Row]) -> Vector:
    """The (ID, OOD) pairs that the line is fitted to."""
    marks = configurations(baseline(rows))
    return accuracies([{column: one.mean(column) for column in (ID, OOD)} for one in marks])


def novel_share(params: LineSettings, source: str) -> float:
    shares = toy_reviews.adjective_shares(source, params.unseen_share)
    return float(shares[len(toy_reviews.COMMON[0]) :].sum())


def ceiling(params: LineSettings) -> float | None:
    """The OOD accuracy of knowing every common adjective and guessing at the novel ones."""
    if params.dataset != TOY or novel_share(params, params.train_source):
        return None
    unseen = novel_share(params, params.test_source)
    return (1 - unseen) * (1 - params.label_noise) + unseen / 2 if unseen else None


def most_like(rows: Series, candidates: Series) -> Series:
    """Under the index of each row, the candidate of its repeat that is most like it.

    That is the same kind of model at the same size, if there is one.
    """
    same, by_repeat = {_SETUP(row): row for row in candidates}, candidates.by("repeat")

    def likest(row: Row) -> Row | None:
        def unlikeness(other: Row) -> tuple[bool, bool, int]:
            surplus = other["n_train"] - row["n_train"]
            return other["model"] != row["model"], surplus < 0, abs(surplus)

        others = by_repeat.get(row["repeat"], ())
        return same.get(_SETUP(row)) or min(others, key=unlikeness, default=None)

    return Series({index: found for index, row in rows.rows.items() if (found := likest(row))})


def _controls(params: LineSettings, rows: Sequence[Row]) -> Series:
    """Pretrained models keep to their own kind, or their gain would pass for the mixture's."""
    ours, alone = mixed(params, rows), unmixed(params, rows)
    controls = dict(most_like(_from_scratch(ours), _from_scratch(alone)).rows)
    for model in EMBEDDING_MODELS:
        controls |= most_like(ours.where(model=model), alone.where(model=model)).rows
    return Series(controls)


def gains(mixture: Series, controls: Series, column: str) -> Differences:
    """What the models of one mixture gain over their `controls`."""
    paired = [index for index in mixture.rows if index in controls.rows]
    ours, theirs = (Series({i: side.rows[i] for i in paired}) for side in (mixture, controls))
    return ours.minus(theirs, column)


@dataclass(frozen=True)
class Evidence:
    """A run's rows, grouped once for the summary and the findings.

    usual: the models that make the line.
    mixed: the mixtures' models, by mixture.
    pretrained: the pretrained model and its control, which are neither.
    controls: under the index of each mixed row, the unmixed model to compare it with.
    """

    usual: Series
    mixed: dict[str, Series]
    pretrained: dict[str, Series]
    controls: Series

    @cached_property
    def largest(self) -> Series:
        return self.usual.largest("n_train")

    @cached_property
    def at_chance(self) -> bool:
        """Whether no kind of model on the line beats the commonest answer."""
        leads = {m: one.minus(one, ID, "chance") for m, one in self.largest.by("model").items()}
        skills = compare(leads, LEAST_SKILL).values()
        return bool(skills) and all(one.sign <= 0 and one.mean < PLAIN_SKILL for one in skills)


def needs_folds(params: LineSettings) -> bool:
    """Enough repeats on fresh reviews hold all the luck in their spread."""
    return params.dataset != TOY or params.repeats < FEWEST_REPEATS


def _evidence(
    params: LineSettings, rows: Sequence[Row], trained: Classifiers, slope: float
) -> Evidence:
    """Its rows have what comparisons need besides: the chance level, and the folds."""
    pairs = zip(rows, trained, strict=True)
    rows = [{**row, "chance": model.details["chance"][ID]} for row, model in pairs]
    if needs_folds(params):
        rows = with_folds(rows, trained)
    if OOD in rows[0].get("folds", ()):
        ids, oods = (np.array([row["folds"][column] for row in rows]) for column in (ID, OOD))
        heights = oods - slope * ids
        # The line is fitted to the same tests, so what a fold does to all its models moves it too.
        if fitted := list(baseline(rows).rows):
            heights -= heights[fitted].mean(axis=0)
        for row, height in zip(rows, heights, strict=True):
            row["folds"] = {**row["folds"], ROBUSTNESS: height}
    mixtures = by_mixture(params, rows)
    return Evidence(baseline(rows), mixtures, pretrained(params, rows), _controls(params, rows))


def _intervals(groups: Mapping[str, Differences]) -> Json:
    return {name: as_json(mean) for name, one in groups.items() if (mean := interval(one))}


def measured(
    params: LineSettings, trained: Classifiers, datasets: Datasets
) -> tuple[list[Row], Json, Details, Evidence]:
    """Fit the line. Returns the rows with their further columns, and what follows from them."""
    rows, is_hidden = [model.row for model in trained], params.ood_labels == "hidden"
    points = line_points([] if is_hidden else rows)
    scale = Axis(params.scale, 0.5 / params.test_size)
    line, fit, heights = fit_and_score(scale, points, accuracies(rows))
    rows = [{**row, ROBUSTNESS: height} for row, height in zip(rows, heights, strict=True)]
    evidence = _evidence(params, rows, trained, line["slope"] or 0)
    usual, mixtures = evidence.usual, evidence.mixed
    # A gain is reported only against a control of the row's own kind of model and size.
    controls = evidence.controls.rows.items()
    exact = Series({i: control for i, control in controls if _SETUP(control) == _SETUP(rows[i])})
    for index, row in enumerate(rows):
        control = exact.rows.get(index)
        for gain, column in ("ood_gain", OOD), ("id_gain", ID):
            is_known = control and row[column] is not None
            row[gain] = round(row[column] - exact.rows[index][column], 12) if is_known else None
    kinds = usual.by("model") | evidence.pretrained
    summary = {
        **line,
        "ceiling": ceiling(params),
        "chance": {
            "id": fmean(model.details["chance"][ID] for model in trained),
            "ood": None if is_hidden else fmean(model.details["chance"][OOD] for model in trained),
        },
        "shift": as_json(interval(usual.minus(usual, ID, OOD))),
        "by_model": _intervals({model: one.values(ROBUSTNESS) for model, one in kinds.items()}),
        "by_mixture": _intervals({name: one.values(ROBUSTNESS) for name, one in mixtures.items()}),
        "ood_gain": _intervals({name: gains(one, exact, OOD) for name, one in mixtures.items()}),
        "id_gain": _intervals({name: gains(one, exact, ID) for name, one in mixtures.items()}),
        "not_ood": [label(m, params) for m in params.mixtures if params.test_source in m],
    }
    details = Details(**fit, **preview(params, datasets), highlight=[], agreement=None)
    if params.ood_labels != "used":
        peers = _from_scratch(unmixed(params, rows))
        found = estimate(peers, trained, scale.margin, skilled=not evidence.at_chance)
        rows = [{**row, ESTIMATE: found.by_row.get(index)} for index, row in enumerate(rows)]
        error = None if is_hidden else errors(Series.of(rows))
        summary |= {"agreement": found.summary, "estimate_error": error}
        details["agreement"] = found.details
    return rows, summary, details, evidence


def fitted_line(result: LineResult) -> list[Row]:
    params, points = result.params, len(configurations(baseline(result.rows)))
    tests = [source_text(params.dataset, one) for one in (params.train_source, params.test_source)]
    return fit_table(result.summary, params.scale, tests, points)


def measures(result: LineResult) -> list[Measure]:
    params = result.params
    tested = {"train": params.train_source, "test": params.test_source}
    names = {role: source_text(params.dataset, source) for role, source in tested.items()}
    largest = baseline(result.rows).where(n_train=max(params.sizes))
    shifted = _("Accuracy on {test} with the most training data from {train}").format(**names)
    at_home = _("Accuracy on {train} with the most training data from {train}").format(**names)
    found = largest.measure(OOD, shifted, OOD)
    if ours := pretrained(params, result.rows).get(PRETRAINED):
        text = _("The pretrained model's accuracy on {test} with the most training data")
        found[:0] = ours.largest("n_train").measure(PRETRAINED, text.format(**names), OOD)
    if params.ood_labels != "used":
        text = _("Estimated accuracy on {test} with the most training data from {train}")
        found += largest.measure(ESTIMATE, text.format(**names), ESTIMATE)
    found += largest.measure(ID, at_home, ID)
    after, mixtures = _("Accuracy on {test} after training on {mixture}"), mixture_texts(params)
    for mixture, one in by_mixture(params, result.rows).items():
        text = after.format(mixture=mixtures[mixture], **names)
        found += one.measure(f"mixture:{one.first['shares']}", text, OOD)
    return found
