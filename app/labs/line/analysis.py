"""What is stored of a run: the line, and each model measured against it."""

from collections.abc import Mapping, Sequence
from itertools import product
from operator import itemgetter
from statistics import fmean

import numpy as np

from ...data.datasets import Datasets
from ...data.synthetic import toy_reviews
from ...i18n import _
from ...kit.class_shares import ID_BALANCED
from ...kit.comparisons import FEWEST_REPEATS, Comparison
from ...kit.intervals import Estimate, as_json
from ...kit.on_the_line import ID, OOD, ROBUSTNESS, FitDetails, accuracies, fit_and_score, fit_table
from ...kit.parts import Measure, Result, Trained
from ...kit.series import Series, with_folds
from ...kit.trial import Json, Row
from ...ml.line_fit import Axis, Vector
from .embedded import EMBEDDING_MODELS, PRETRAINED
from .estimates import ESTIMATE, AgreementDetails, errors, estimate
from .evidence import SETUP, Evidence, most_like
from .mixtures import label, shares
from .names import mixture_texts, source_text
from .preview import Preview, preview
from .settings import LineSettings
from .tasks import TOY
from .trial import TrialDetails

_CONFIGURATION = itemgetter("shares", "model", "n_train")


class Details(FitDetails, Preview):
    """Everything that the charts and the examples need besides the rows.

    `agreement` is None where the labels were used.
    `by_size` is the summary's `by_mixture` at each of the mixtures' sizes.
    """

    highlight: list[int]
    agreement: AgreementDetails | None
    by_size: dict[str, Json]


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


def _controls(params: LineSettings, rows: Sequence[Row]) -> Series:
    """Pretrained models keep to their own kind, or their gain would pass for the mixture's."""
    ours, alone = mixed(params, rows), unmixed(params, rows)
    controls = dict(most_like(_from_scratch(ours), _from_scratch(alone)).rows)
    for model in EMBEDDING_MODELS:
        controls |= most_like(ours.where(model=model), alone.where(model=model)).rows
    return Series(controls)


def needs_folds(params: LineSettings) -> bool:
    """Enough repeats on fresh reviews hold all the luck in their spread."""
    return params.dataset != TOY or params.repeats < FEWEST_REPEATS


def _evidence(
    params: LineSettings, rows: Sequence[Row], trained: Classifiers, slope: float
) -> Evidence:
    """Its rows have what comparisons need besides: the chance level, and the folds."""
    pairs = zip(rows, trained, strict=True)
    levels = ((row, model.details["chance"]) for row, model in pairs)
    rows = [{**row, "chance": c[ID], "balanced_chance": c.get(ID_BALANCED)} for row, c in levels]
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
    mixtures, nearest = by_mixture(params, rows), _controls(params, rows).rows
    exact = {index: one for index, one in nearest.items() if SETUP(one) == SETUP(rows[index])}
    alone, not_ood = [params.named(params.train_source)], _not_ood(params)
    others = [name for name in mixtures if name not in (*alone, *not_ood)]
    return Evidence(
        baseline(rows),
        mixtures,
        (others, not_ood, alone),
        pretrained(params, rows),
        Series(exact or nearest),
        matched=bool(exact),
    )


def _not_ood(params: LineSettings) -> list[str]:
    return [label(mixture, params) for mixture in params.mixtures if params.test_source in mixture]


def _interval(params: LineSettings, judged: Comparison) -> Json | None:
    found = judged.estimate
    return as_json(Estimate(judged.mean) if found and params.repeats == 1 else found)


def _intervals(params: LineSettings, family: Mapping[str, Comparison]) -> Json:
    return {name: found for name, one in family.items() if (found := _interval(params, one))}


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
    # A gain is reported only against a control of the row's own kind of model and size.
    exact = evidence.controls if evidence.matched else Series({})
    for index, row in enumerate(rows):
        control = exact.rows.get(index)
        for gain, column in ("ood_gain", OOD), ("id_gain", ID):
            is_known = control and row[column] is not None
            row[gain] = round(row[column] - exact.rows[index][column], 12) if is_known else None
    summary = {
        **line,
        "ceiling": ceiling(params),
        "chance": {
            "id": fmean(model.details["chance"][ID] for model in trained),
            "ood": None if is_hidden else fmean(model.details["chance"][OOD] for model in trained),
        },
        "shift": _interval(params, evidence.shift),
        "change": _interval(params, evidence.change),
        "by_model": _intervals(params, evidence.by_model),
        "by_mixture": _intervals(params, evidence.by_mixture),
        "ood_gain": _intervals(params, evidence.ood_gain if exact else {}),
        "id_gain": _intervals(params, evidence.id_gain if exact else {}),
        "not_ood": _not_ood(params),
    }
    by_size = {str(n): _intervals(params, evidence.heights(n)) for n in params.mixture_sizes}
    details = Details(
        **fit, **preview(params, datasets), highlight=[], agreement=None, by_size=by_size
    )
    if params.ood_labels != "used":
        peers = _from_scratch(unmixed(params, rows))
        # An estimate can be far out with no sign of it, so it is given only beside the truth.
        wanted = not is_hidden and not evidence.at_chance
        found = estimate(peers, trained, scale.margin, wanted=wanted)
        rows = [{**row, ESTIMATE: found.by_row.get(index)} for index, row in enumerate(rows)]
        summary |= {"agreement": found.summary, "estimate_error": errors(Series.of(rows))}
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
