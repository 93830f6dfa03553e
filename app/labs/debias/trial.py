"""Fit the bias-only model, train the main one beside it, and test the main one alone."""

from collections.abc import Iterator, Mapping
from functools import partial
from math import log
from typing import Any, TypedDict

import numpy as np

from ...data.content import Content
from ...kit.class_shares import ID_BALANCED, OOD_BALANCED, balanced_accuracy
from ...kit.export import Exported
from ...kit.methods import PinnedLoss
from ...kit.trial import Folds, Outcome, Row, Weights, by_fold, diverged, rounded
from ...ml.arrays import Array
from ...ml.debiasing.bias_only import favours, smoothed
from ...ml.debiasing.ensemble import Ensemble, train_ensemble
from ...ml.losses import accuracy, softmax
from ...ml.network import Network, forward, predict
from ...ml.train import TrainingState
from .methods import LOSSES
from .tasks import TEST_SIZE, Data, Rows
from .texts import Worded

SCORES = (
    "id_accuracy", "ood_accuracy", "balanced_accuracy", "ensemble_accuracy", "off_topic",
    "mean_gate", "unflagged_gate", "flagged_gate", "worst_group_accuracy", "validation_accuracy",
    ID_BALANCED, OOD_BALANCED,
)  # fmt: skip
CANDIDATES = 40  # The page picks its example from this many rows of the OOD test.
GATES_KEPT = 500


class TrialDetails(TypedDict, total=False):
    """A model that diverged has none of these.

    predictions: what `predictions` gives for the first rows of the OOD test.
    gates: for a gated model, the gate on some rows of the ID test, by the group of rows.
    folds: empty unless the tests are rows of a table.
    """

    predictions: dict[str, list[Any]]
    gates: dict[str, list[float]]
    folds: Folds


class DebiasInputs(Data):
    method: PinnedLoss
    entropy_weight: float
    hidden: int
    steps: int
    learning_rate: float
    weight_decay: float

    def sizes(self, rows: Rows) -> tuple[int, int, int]:
        return rows.x.shape[1], self.hidden, self.classes


def gate_values(inputs: DebiasInputs, model: Ensemble, h: Array) -> Array:
    """The g in z + g log b, of shape (N, 1). It is learned, or 1 in the bias product, or else 0."""
    method = LOSSES[inputs.method]
    return model.gate(h) if method.gated else np.full((len(h), 1), method.mixes, np.float32)


def scores_alone(data: Data, net: Network, tests: Mapping[str, Rows]) -> tuple[Row, Folds]:
    """The main model's accuracies. The table and the gate are not passed in, so cannot count."""
    scores: Row = {}
    folds = {}
    for split, rows in tests.items():
        answers, labels = predict(net, rows.x), data.labels(rows)
        correct, counted = answers == labels, {f"{split}_accuracy": np.ones(len(labels), bool)}
        if split == "balanced":  # Only this test has plenty of rows in every group.
            groups = 2 * labels + data.helps(rows, tests["id"])
            worst = min(np.unique(groups), key=lambda group: correct[groups == group].mean())
            counted["worst_group_accuracy"] = groups == worst
        for column, some in counted.items():
            scores[column] = float(correct[some].mean())
            if isinstance(rows, Worded) and rows.places is not None:
                folds[column] = by_fold(correct[some], rows.places[some])
        if data.task == "texts" and split != "balanced":
            scores[ID_BALANCED if split == "id" else OOD_BALANCED] = balanced_accuracy(
                correct, labels
            )
        if split == "ood" and data.shared_answers:
            scores["off_topic"] = float(np.mean(answers // 3 != rows.keys))
    return scores, folds


def validation_accuracy(data: Data, net: Network, table: Array, content: Content | None) -> float:
    """The lower of the accuracies where the bias-only model agrees with the label and where not.

    These rows are drawn as the training rows are, so this needs no shifted data. Their plain
    accuracy would always favour the model that keeps the shortcut.
    """
    rows = data.draw("validation", TEST_SIZE, content)
    b, labels = data.bias(table, rows), data.labels(rows)
    agrees, correct = favours(b, labels, b.mean(axis=0)), predict(net, rows.x) == labels
    return min(float(correct[side].mean()) for side in (agrees, ~agrees) if side.any())


def ensemble_scores(
    inputs: DebiasInputs, model: Ensemble, table: Array, rows: Rows
) -> tuple[Row, TrialDetails]:
    """What the ensemble that was trained does on the ID test, before it is taken apart."""
    method, log_b = LOSSES[inputs.method], np.log(inputs.bias(table, rows))
    h, z = forward(model.net, rows.x)[-2:]
    g = gate_values(inputs, model, h)
    scores = {"ensemble_accuracy": accuracy(z + g * log_b, inputs.labels(rows))}
    if not method.gated:
        return scores, {}
    groups = {"mean": g[:, 0]}
    if rows.flags is not None:
        groups |= {"unflagged": g[rows.flags == 0, 0], "flagged": g[rows.flags == 1, 0]}
    scores |= {f"{name}_gate": round(float(some.mean()), 4) for name, some in groups.items()}
    return scores, {"gates": {name: rounded(some[:GATES_KEPT], 3) for name, some in groups.items()}}


def predictions(
    inputs: DebiasInputs, model: Ensemble, table: Array, rows: Rows, offered: int | None = None
) -> dict[str, list[Any]]:
    """For each row, the main model's probabilities and those of the ensemble that trained it.

    A short passage has only the first `offered` answers to choose from.
    """
    method = LOSSES[inputs.method]
    h, z = forward(model.net, rows.x)[-2:]
    z, b = z[:, :offered], smoothed(inputs.bias(table, rows)[:, :offered], 0)
    found = {"main": softmax(z)}
    if method.debiases:
        found["bias"] = b
    if method.mixes:
        g = gate_values(inputs, model, h)
        found["combined"] = softmax(z + g * np.log(b))
        found["gate"] = g[:, 0]
    return {name: rounded(values, 3) for name, values in found.items()}


def training_states(
    inputs: DebiasInputs, content: Content | None
) -> tuple[Array, Iterator[TrainingState[Ensemble]]]:
    """The bias-only model's table, and the states of the ensemble as it trains beside it."""
    method = LOSSES[inputs.method]
    rows = inputs.draw(method.split, inputs.train_size, content)
    table, b = inputs.bias_only(rows)
    y, log_b = inputs.labels(rows), np.log(b)
    loss = method.function(y, log_b) if method.stateful else method.function
    return table, train_ensemble(
        Ensemble.random(inputs.sizes(rows), inputs.stream("weights")),
        partial(loss, w=inputs.entropy_weight) if inputs.entropy_weight else loss,
        rows.x,
        y,
        log_b,
        steps=inputs.steps,
        learning_rate=inputs.learning_rate,
        weight_decay=inputs.weight_decay,
        rng=inputs.stream("batches"),
    )


def train(inputs: DebiasInputs, content: Content | None = None) -> Outcome[TrialDetails]:
    table, states = training_states(inputs, content)
    model = next(states).model
    losses = [state.loss for state in states if state.loss is not None]
    if (method := LOSSES[inputs.method]).version:  # Somebody's own loss may have any scale.
        scale = max(1, abs(losses[0]) / log(inputs.classes))
        losses = [loss / scale for loss in losses]
    # One batch's loss is noisy, so the last twentieth of training stands for its end.
    end = float(np.mean(losses[-max(1, len(losses) // 20) :]))
    guessing = min(losses[0], log(inputs.classes) * (1 + inputs.entropy_weight))
    scores: Row = dict.fromkeys(SCORES)
    if diverged([*losses, end], guessing) or not np.isfinite(model.theta).all():
        return Outcome(scores, TrialDetails(), diverged=True)

    tests = inputs.tests(content)
    accuracies, folds = scores_alone(inputs, model.net, tests)
    scores |= accuracies
    candidates = inputs.draw("ood", CANDIDATES, content)
    details = TrialDetails(predictions=predictions(inputs, model, table, candidates), folds=folds)
    if method.gated:
        scores["validation_accuracy"] = validation_accuracy(inputs, model.net, table, content)
    if method.mixes:
        gate_scores, gate_details = ensemble_scores(inputs, model, table, tests["id"])
        scores, details = scores | gate_scores, details | gate_details
    return Outcome(scores, details, {"theta": model.theta, "table": table})


def export(inputs: DebiasInputs, content: Content | None, weights: Weights) -> Exported:
    """The main model, without the rest of its ensemble."""
    drawn = inputs.tests(content)
    tests = {f"{split}_accuracy": (rows.x, inputs.labels(rows)) for split, rows in drawn.items()}
    return Exported(Ensemble.of(inputs.sizes(drawn["id"]), weights["theta"]).net, tests)
