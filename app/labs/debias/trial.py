"""Fit the bias-only model, train the main one beside it, and test the main one alone."""

from collections.abc import Iterator
from functools import partial
from math import log
from typing import Any, TypedDict

import numpy as np

from ...data.shortcuts import Examples
from ...labkit.trial import Outcome, Row, diverged, rounded
from ...ml.arrays import Array
from ...ml.debiasing.ensemble import Ensemble, train_ensemble
from ...ml.losses import accuracy, softmax
from ...ml.network import Network, forward, predict
from ...ml.train import TrainingState
from .methods import METHODS, MethodId
from .tasks import TEST_SIZE, TESTS, Data

SCORES = (
    "id_accuracy", "ood_accuracy", "balanced_accuracy", "ensemble_accuracy", "off_topic",
    "mean_gate", "unflagged_gate", "flagged_gate",
)  # fmt: skip
CANDIDATES = 40  # The page picks its example from this many rows of the OOD test.
GATES_KEPT = 500


class TrialDetails(TypedDict, total=False):
    """A model that diverged has neither.

    predictions: what `predictions` gives for the first rows of the OOD test.
    gates: for a gated model, the gate on some rows of the ID test, by the group of rows.
    """

    predictions: dict[str, list[Any]]
    gates: dict[str, list[float]]


class DebiasInputs(Data):
    method: MethodId
    entropy_weight: float
    hidden: int
    steps: int
    learning_rate: float
    weight_decay: float

    def sizes(self, rows: Examples) -> tuple[int, int, int]:
        return rows.one(0).x.shape[1], self.hidden, self.classes


def gate_values(inputs: DebiasInputs, model: Ensemble, h: Array) -> Array:
    """The g in z + g log b, of shape (N, 1). It is learned, or 1 in the bias product, or else 0."""
    method = METHODS[inputs.method]
    return model.gate(h) if method.gated else np.full((len(h), 1), method.mixes, np.float32)


def scores_alone(data: Data, net: Network) -> Row:
    """The three accuracies. Neither the table nor the gate is passed in, so neither can count."""
    scores: Row = {}
    for split in TESTS:
        rows = data.draw(split, TEST_SIZE)
        answers = predict(net, rows.x)
        scores[f"{split}_accuracy"] = float(np.mean(answers == data.labels(rows)))
        if split == "ood" and data.shared_answers:
            scores["off_topic"] = float(np.mean(answers // 3 != rows.keys))
    return scores


def ensemble_scores(
    inputs: DebiasInputs, model: Ensemble, table: Array
) -> tuple[Row, TrialDetails]:
    """What the ensemble that was trained does on the ID test, before it is taken apart."""
    method, rows = METHODS[inputs.method], inputs.draw("id", TEST_SIZE)
    h, z = forward(model.net, rows.x)[-2:]
    g = gate_values(inputs, model, h)
    scores = {"ensemble_accuracy": accuracy(z + g * np.log(table[rows.keys]), inputs.labels(rows))}
    if not method.gated:
        return scores, {}
    groups = {"mean": g[:, 0]}
    if rows.flags is not None:
        groups |= {"unflagged": g[rows.flags == 0, 0], "flagged": g[rows.flags == 1, 0]}
    scores |= {f"{name}_gate": round(float(some.mean()), 4) for name, some in groups.items()}
    return scores, {"gates": {name: rounded(some[:GATES_KEPT], 3) for name, some in groups.items()}}


def predictions(
    inputs: DebiasInputs, model: Ensemble, table: Array, rows: Examples
) -> dict[str, list[Any]]:
    """For each row, the main model's probabilities and those of the ensemble that trained it."""
    method = METHODS[inputs.method]
    h, z = forward(model.net, rows.x)[-2:]
    found = {"main": softmax(z)}
    if method.debiases:
        found["bias"] = table[rows.keys]
    if method.mixes:
        g = gate_values(inputs, model, h)
        found["combined"] = softmax(z + g * np.log(table[rows.keys]))
        found["gate"] = g[:, 0]
    return {name: rounded(values, 3) for name, values in found.items()}


def training_states(inputs: DebiasInputs) -> tuple[Array, Iterator[TrainingState[Ensemble]]]:
    """The bias-only model's table, and the states of the ensemble as it trains beside it."""
    method = METHODS[inputs.method]
    rows = inputs.draw(method.split, inputs.train_size)
    table, keys = inputs.bias_only(rows)
    return table, train_ensemble(
        Ensemble.random(inputs.sizes(rows), inputs.stream("weights")),
        partial(method.loss, w=inputs.entropy_weight) if method.gated else method.loss,
        rows.x,
        inputs.labels(rows),
        np.log(table[keys]),
        steps=inputs.steps,
        learning_rate=inputs.learning_rate,
        weight_decay=inputs.weight_decay,
        rng=inputs.stream("batches"),
    )


def train(inputs: DebiasInputs, content: object = None) -> Outcome[TrialDetails]:
    table, states = training_states(inputs)
    model = next(states).model
    losses = [state.loss for state in states if state.loss is not None]
    # One batch's loss is noisy, so the last twentieth of training stands for its end.
    end = float(np.mean(losses[-max(1, len(losses) // 20) :]))
    guessing = min(losses[0], log(inputs.classes) * (1 + inputs.entropy_weight))
    scores: Row = dict.fromkeys(SCORES)
    if diverged([*losses, end], guessing) or not np.isfinite(model.theta).all():
        return Outcome(scores, TrialDetails(), diverged=True)

    scores |= scores_alone(inputs, model.net)
    candidates = inputs.draw("ood", CANDIDATES)
    details = TrialDetails(predictions=predictions(inputs, model, table, candidates))
    if METHODS[inputs.method].mixes:
        gate_scores, gate_details = ensemble_scores(inputs, model, table)
        scores, details = scores | gate_scores, details | gate_details
    return Outcome(scores, details, {"theta": model.theta, "table": table})
