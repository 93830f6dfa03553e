"""Fit the bias-only model, train the main one beside it, and test the main one alone."""

from functools import partial
from math import log

import numpy as np

from ...data.shortcuts import Examples
from ...labkit.trial import Json, Outcome, Row
from ...ml.debiasing.ensemble import Ensemble, train_ensemble
from ...ml.losses import accuracy, softmax
from ...ml.network import Array, Network, forward, predict
from .methods import METHODS, MethodId
from .tasks import TEST_SIZE, TESTS, Data

SCORES = (
    "id_accuracy", "ood_accuracy", "balanced_accuracy", "ensemble_accuracy", "off_topic",
    "mean_gate", "unflagged_gate", "flagged_gate",
)  # fmt: skip
SPECIMENS = 40  # the first rows of the OOD test, among which the page finds its example
GATES_KEPT = 500
BLOWN_UP = 100  # a loss this high comes only from exploding weights


class DebiasInputs(Data):
    method: MethodId
    entropy_weight: float
    hidden: int
    steps: int
    learning_rate: float
    weight_decay: float

    def sizes(self, rows: Examples) -> tuple[int, int, int]:
        return rows.one(0).x.shape[1], self.hidden, self.classes


def trust(inputs: DebiasInputs, model: Ensemble, h: Array) -> Array:
    """g in z + g log b, (N, 1): learned, or 1 in the bias product, or 0 where nothing is mixed."""
    method = METHODS[inputs.method]
    return model.gate(h) if method.gated else np.full((len(h), 1), method.mixes, np.float32)


def _diverged(inputs: DebiasInputs, losses: Array, theta: Array) -> bool:
    """The loss overflowed, or it blew up and never came back to clearly better than its start."""
    if not (np.isfinite(losses).all() and np.isfinite(theta).all()):
        return True
    guessing = log(inputs.classes) * (1 + inputs.entropy_weight)
    start, end = min(losses[0], guessing), losses[-max(1, len(losses) // 20) :].mean()
    return bool(losses.max() > BLOWN_UP + guessing and end > 0.9 * start)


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


def _gates(inputs: DebiasInputs, model: Ensemble, table: Array) -> tuple[Row, Json]:
    """What the ensemble that was trained does on the ID test, before it is taken apart."""
    method, rows = METHODS[inputs.method], inputs.draw("id", TEST_SIZE)
    h, z = forward(model.net, rows.x)[-2:]
    g = trust(inputs, model, h)
    scores = {"ensemble_accuracy": accuracy(z + g * np.log(table[rows.keys]), inputs.labels(rows))}
    if not method.gated:
        return scores, {}
    groups = {"mean": g[:, 0]}
    if rows.flags is not None:
        groups |= {"unflagged": g[rows.flags == 0, 0], "flagged": g[rows.flags == 1, 0]}
    scores |= {f"{name}_gate": round(float(some.mean()), 4) for name, some in groups.items()}
    return scores, {"gates": {name: _short(some[:GATES_KEPT]) for name, some in groups.items()}}


def _short(values: Array) -> list[float]:
    short: list[float] = values.astype(float).round(3).tolist()
    return short


def opinions(inputs: DebiasInputs, model: Ensemble, table: Array, rows: Examples) -> Json:
    """For each row, the main model's probabilities and those of the ensemble that trained it."""
    method = METHODS[inputs.method]
    h, z = forward(model.net, rows.x)[-2:]
    found = {"main": _short(softmax(z))}
    if method.debiases:
        found["bias"] = _short(table[rows.keys])
    if method.mixes:
        g = trust(inputs, model, h)
        found["combined"] = _short(softmax(z + g * np.log(table[rows.keys])))
        found["gate"] = _short(g[:, 0])
    return found


def train(inputs: DebiasInputs, content: object = None) -> Outcome:
    method = METHODS[inputs.method]
    rows = inputs.draw(method.split, inputs.train_size)
    table, keys = inputs.bias_only(rows)

    model = Ensemble.random(inputs.sizes(rows), inputs.stream("weights"))
    states = train_ensemble(
        model,
        partial(method.loss, w=inputs.entropy_weight) if method.gated else method.loss,
        rows.x,
        inputs.labels(rows),
        np.log(table[keys]),
        steps=inputs.steps,
        learning_rate=inputs.learning_rate,
        weight_decay=inputs.weight_decay,
        rng=inputs.stream("batches"),
    )
    losses = np.array([state.loss for state in states if state.step])
    scores: Row = dict.fromkeys(SCORES)
    if _diverged(inputs, losses, model.theta):
        return Outcome(scores, diverged=True)

    scores |= scores_alone(inputs, model.net)
    details = {"opinions": opinions(inputs, model, table, inputs.draw("ood", SPECIMENS))}
    if method.mixes:
        gate_scores, gate_details = _gates(inputs, model, table)
        scores, details = scores | gate_scores, details | gate_details
    return Outcome(scores, details, {"theta": model.theta, "table": table})
