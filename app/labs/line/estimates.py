"""How often the models agree, and the OOD accuracy that this suggests without any labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...kit.on_the_line import ID, OOD, FitDetails, fit_and_score
from ...kit.parts import Trained
from ...kit.series import Series
from ...kit.trial import Json, rounded
from ...ml.agreement import agreement, estimate_accuracy, is_informative
from ...ml.line_fit import Axis, Line, Vector
from .trial import TrialDetails

ESTIMATE = "ood_estimate"
# The method's own check is that this many pairs of models follow a rising line this closely.
FEWEST_PAIRS, LEAST_R2 = 10, 0.75

Setup = tuple[str, int]  # A kind of model, and the size of its training set.
Pair = tuple[Setup, Setup]


class AgreementDetails(FitDetails):
    """`pairs` holds the (ID, OOD) agreement of each pair that makes the line."""

    pairs: list[list[float]]


@dataclass(frozen=True)
class Estimates:
    """summary: the line through the agreements, and whether the method's check `holds`.
    by_row: under a row's index, its estimate. It is empty unless the check holds.
    """

    summary: Json
    details: AgreementDetails
    by_row: dict[int, float]


def _agreements(
    models: dict[Setup, Series], trained: Sequence[Trained[TrialDetails]]
) -> dict[Pair, Vector]:
    """The (ID, OOD) agreement of every two models of one repeat, which share their tests."""
    setups = sorted(models)
    answers = [trained[models[setup].index].details["answers"] for setup in setups]
    tests = [[np.frombuffer(one[test].encode(), np.uint8) for one in answers] for test in (ID, OOD)]
    both = np.stack([agreement(np.array(test)) for test in tests], axis=-1)
    return {(setups[i], setups[j]): both[i, j] for i, j in combinations(range(len(setups)), 2)}


def estimate(
    peers: Series, trained: Sequence[Trained[TrialDetails]], margin: float, *, wanted: bool
) -> Estimates:
    """`peers` learnt from the training source and nothing else, as the method assumes.

    The line and its check use each pair's mean over the repeats, as the line of accuracies does.
    The line is fitted even where no estimates are `wanted`.
    """
    repeats = [one.by("model", "n_train") for one in peers.by("repeat").values()]
    by_repeat = [_agreements(models, trained) for models in repeats]
    pairs = sorted({pair for found in by_repeat for pair in found})
    means = np.reshape(
        [np.mean([f[p] for f in by_repeat if p in f], axis=0) for p in pairs], (-1, 2)
    )
    kept, probit = is_informative(means), Axis("probit", margin)
    fitted, details, _heights = fit_and_score(probit, means[kept], means[kept])
    holds = len(kept) >= FEWEST_PAIRS and (fitted["r2"] or 0) >= LEAST_R2 and fitted["slope"] > 0
    by_row: dict[int, float] = {}
    for models, found in zip(repeats, by_repeat, strict=True) if holds and wanted else ():
        places = {setup: place for place, setup in enumerate(models)}
        used = [pairs[at] for at in kept if pairs[at] in found]
        estimates = estimate_accuracy(
            Line(probit, **fitted),
            np.array([one.first[ID] for one in models.values()]),
            np.array([[places[setup] for setup in pair] for pair in used], int).reshape(-1, 2),
            np.reshape([found[pair] for pair in used], (-1, 2)),
        )
        for one, value in zip(models.values(), rounded(estimates), strict=True):
            by_row |= dict.fromkeys(one.rows, value)
    summary = {**fitted, "pairs": len(kept), "holds": holds}
    return Estimates(summary, {**details, "pairs": rounded(means[kept])}, by_row)


def estimated(rows: Series) -> Series:
    return rows.filter(lambda row: row.get(ESTIMATE) is not None)


def errors(rows: Series) -> Json | None:
    """How far the estimates are from the revealed accuracies, beside assuming that none drops."""
    setups = estimated(rows).by("model", "n_train").values()
    if not setups:
        return None
    misses = np.array([[one.mean(c) - one.mean(OOD) for c in (ESTIMATE, ID)] for one in setups])
    absolute, naive = np.abs(misses).mean(axis=0).tolist()
    return {
        "mean_absolute": absolute,
        "bias": float(misses[:, 0].mean()),
        "assuming_no_drop": naive,
    }
