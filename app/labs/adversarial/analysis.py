"""What is stored of a run: means over the repeats, curves, and one attacked example."""

from collections.abc import Sequence
from dataclasses import asdict, astuple

from ...data.datasets import Datasets
from ...i18n import N_, _
from ...labkit.experiment import Analysis, Measure, Result, Trained
from ...labkit.spread import estimate
from ...labkit.trial import Json
from . import words
from .findings import FOCUS_COLUMNS, ROBUST, findings
from .series import Series, best, series, standard
from .settings import AdversarialSettings
from .trial import SCORES

CURVES = ("by_radius", "along", "clean_history", "adversarial_history")
MEASURES = {
    "robust_accuracy": N_("Accuracy under attack: {method}"),
    "clean_accuracy": N_("Clean accuracy: {method}"),
    "swap_accuracy": N_("Accuracy under word swaps: {method}"),
    "source_b_accuracy": N_("Accuracy on source B: {method}"),
    "rescaled_robust_accuracy": N_("Accuracy under attack after rescaling: {method}"),
}


def _curve(repeats: Sequence[Sequence[float]]) -> list[list[float | None]]:
    """Mean, low and high at each point."""
    points = filter(None, map(estimate, zip(*repeats, strict=True)))
    return [[None if v is None else round(v, 4) for v in astuple(point)] for point in points]


def _belief(specimen: Json) -> float:
    """How firmly a model holds the right answer, both clean and attacked."""
    before, after = specimen["clean_probabilities"], specimen["attacked_probabilities"]
    return float(min(before[specimen["label"]], after[specimen["label"]]))


def _shown(everything: Sequence[Series], trained: Sequence[Trained]) -> Json:
    """What is drawn of single models, all from the first repeat, so that they share their data."""
    repeat = min(one.rows[0]["repeat"] for one in everything)
    present = [one for one in everything if one.rows[0]["repeat"] == repeat]
    details = {one.id: trained[one.index].details for one in present}
    main = [one for one in present if not one.twin] or present
    top = best(main, ROBUST) or main[0]
    base = standard(main) or min(present, key=lambda one: one.mean(ROBUST))
    pairs = list(zip(details[base.id]["specimens"], details[top.id]["specimens"], strict=True))

    def contrast(place: int) -> tuple[bool, float]:
        weak, strong = pairs[place]
        return weak["clean_prediction"] == weak["label"], _belief(strong) - _belief(weak)

    place = max(range(len(pairs)), key=contrast)
    planes = {key: found["plane"] for key, found in details.items() if "plane" in found}
    shown = {
        "specimens": {key: found["specimens"][place] for key, found in details.items()},
        "pair": list(dict.fromkeys([base.index, top.index])),
    }
    if planes:
        fullest = max(planes.values(), key=lambda plane: len(plane["points"]))
        margins = {key: plane["margins"] for key, plane in planes.items()}
        shown["plane"] = {**fullest, "margins": margins}
    return shown


def summarise(
    params: AdversarialSettings, trained: Sequence[Trained], datasets: Datasets
) -> Analysis:
    rows = [model.row for model in trained]
    everything = series(params, rows)
    columns = SCORES + (words.COLUMNS if params.dataset == "toy_reviews" else ())
    by_method = {
        one.id: {column: asdict(one.estimate(column)) for column in columns}
        | {"passes": one.passes}
        for one in everything
    }
    details = _shown(everything, trained) if everything else {}
    details["curves"] = {}
    for one in everything:
        repeats = [model.details for model in trained if model.row in one.rows]
        details["curves"][one.id] = {name: _curve([d[name] for d in repeats]) for name in CURVES}
    return Analysis(rows, {"by_method": by_method}, findings(params, everything), details)


def measures(result: Result[AdversarialSettings]) -> list[Measure]:
    everything = series(result.params, result.rows)
    asked = (FOCUS_COLUMNS | {"rescale": "rescaled_robust_accuracy"}).get(result.params.focus)
    columns = [asked or ROBUST]
    if len(everything) <= 3:  # a sweep has room for a second curve each
        columns.append(ROBUST if asked else "clean_accuracy")
    # Under attack the surprise is the standard model. Elsewhere it is what the others add.
    if result.params.focus not in ("attack", "rescale"):
        everything.sort(key=lambda one: one.method in ("standard", "noise"))
    return [
        Measure(
            f"{one.id}.{column}",
            _(MEASURES[column]).format(method=one.name()),
            one.estimate(column),
        )
        for column in columns
        for one in everything
    ]
