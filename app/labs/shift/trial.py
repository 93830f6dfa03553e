"""One remedy on one repeat's rows. Each third of them is tested by a model that never saw it."""

import numpy as np

from ... import kit
from ...kit import tables
from ...ml.shift import remedies
from ...ml.shift.classifier import Linear, deal, fit
from .diagnosis import diagnosis
from .sample import Sample, sample
from .settings import ShiftSettings

FOLDS, DRAWN = 3, 200


def trial(
    settings: ShiftSettings,
    remedy: str,
    repeat: int,
    table: tables.Table | None,
    rng: np.random.Generator,
) -> kit.Outcome:
    data = sample(settings, table, settings.size, rng)
    X, y, in_target, classes = data.X, data.y, data.in_target, len(data.classes)
    scores: kit.Json = dict.fromkeys(["ood_accuracy", "id_accuracy", "effective_sample_size"])
    scores |= dict.fromkeys(["ood_balanced_accuracy", "id_balanced_accuracy"])
    details: kit.Json = {"folds": {}}
    fold, weights = deal(y + (classes + 1) * in_target, FOLDS, rng), np.ones(len(y))
    if remedy == "importance":
        weights[:] = remedies.importance_weights(X, in_target, rng)
        scores["effective_sample_size"] = round(
            remedies.effective_sample_size(weights[~in_target]), 1
        )
    said, shares = np.empty_like(y), []
    for k in range(FOLDS):
        train, pool = (np.flatnonzero((fold != k) & side) for side in (~in_target, in_target))
        if remedy == "prior":
            given = X[train], y[train], classes, X[in_target], settings.prior_method
            model, estimate = remedies.with_target_shares(*given, rng)
            shares.append(estimate)
        else:
            train = pool if remedy == "oracle" else train
            model = fit(X[train], y[train], classes, weights[train])
        if remedy == "labels":
            few = rng.permutation(pool)[: settings.n_labels]
            model = remedies.with_target_labels(model, X[few], y[few])
        said[fold == k] = model.predict(X[fold == k])
    for test, side in [("id", ~in_target), ("ood", in_target)]:
        if y[side].min() >= 0:
            column, correct = f"{test}_accuracy", (said == y)[side]
            scores[column] = correct.mean()
            scores[f"{test}_balanced_accuracy"] = tables.balanced_accuracy(correct, y[side])
            if data.rows is not None:
                details["folds"][column] = kit.by_fold(correct, data.rows[side])
    if shares:
        details["shares"] = kit.rounded(np.mean(shares, axis=0))
    if repeat == 0 and table is None:
        details["boundary"] = _boundary(model, data)
    if repeat == 0 and remedy == "none":
        details["diagnosis"] = diagnosis(settings, table, data, said, rng)
        if table is None:
            drawn = np.column_stack([data.x, y])
            details["points"] = [kit.rounded(drawn[s][:DRAWN], 2) for s in (~in_target, in_target)]
    return kit.Outcome(scores, details)


def _boundary(model: Linear, data: Sample) -> list[float]:
    """The (a, b, c) of the line a x₁ + b x₂ + c = 0, in the plane's own units."""
    source = data.x[~data.in_target]
    slope = (model.W @ [-1, 1]) / source.std(axis=0)
    line: list[float] = kit.rounded([*slope, model.b @ [-1, 1] - slope @ source.mean(axis=0)])
    return line
