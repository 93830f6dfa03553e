"""Train one model, attack it, and keep what the charts need."""

from functools import partial
from math import log

import numpy as np

from ...labkit.trial import Json, Outcome, Row
from ...ml.adversarial.attacks import AttackResult, Target
from ...ml.adversarial.ball import Ball, TableBall
from ...ml.adversarial.batch import PassCounts
from ...ml.adversarial.model import Model
from ...ml.adversarial.network_models import TextModel
from ...ml.adversarial.norms import L2
from ...ml.adversarial.training import Hyperparameters, train_with_defence
from ...ml.losses import cross_entropy
from . import words
from .methods import ATTACKS, METHODS
from .specimens import plane, specimens
from .tasks import TASKS, AdversarialInputs, split, untrained

SCORES = ("clean_accuracy", *ATTACKS, "clean_loss", "adversarial_loss")
RADII = (0, 1 / 3, 2 / 3, 1, 1.5, 2)  # as shares of ε
ALONG = tuple(i / 10 for i in range(11))  # as shares of the attack's perturbation
CHECKPOINTS, WATCHED = 10, 100  # during training, this many test examples are attacked
# A loss this high comes only from exploding weights, which do so within the first few updates.
BLOWN_UP, EARLY = 100, 3


def hyperparameters(inputs: AdversarialInputs) -> Hyperparameters:
    task, method = TASKS[inputs.dataset], METHODS[inputs.method]
    return Hyperparameters(
        partial(method.defence, **dict(inputs.options)),
        L2 if method.l2 else task.norm,
        inputs.epsilon * (task.l2_scale if method.l2 else 1),
        inputs.updates,
        task.batch_size,
        inputs.learning_rate,
        inputs.warm_up,
        inputs.dropout,
        inputs.shared_dropout_mask,
        TableBall if inputs.perturb_table else Ball,
    )


def checkpoints(updates: int) -> list[int]:
    return [updates * i // CHECKPOINTS for i in range(CHECKPOINTS + 1)]


def _attack(
    inputs: AdversarialInputs, target: Target, share: float = 1, column: str = "robust_accuracy"
) -> AttackResult:
    norm, rng = TASKS[inputs.dataset].norm, inputs.stream("attack")
    return target.attack(norm, share * inputs.epsilon, rng, ATTACKS[column].search)


def _diverged(early_loss: float, history: list[AttackResult], classes: int) -> bool:
    """The loss overflowed, or it blew up and never came back to clearly better than guessing."""
    if not np.isfinite([(seen.clean_loss, seen.adversarial_loss) for seen in history]).all():
        return True
    peak = max(early_loss, *(seen.clean_loss for seen in history))
    return peak > BLOWN_UP and history[-1].clean_loss > 0.9 * log(classes)


def train(inputs: AdversarialInputs, content: object = None) -> Outcome:
    (rows, labels), (test_rows, test_labels) = split(inputs)
    model = untrained(inputs)

    def watch() -> AttackResult:
        return _attack(inputs, Target(model, test_rows[:WATCHED], test_labels[:WATCHED]))

    history, when, passes = [], checkpoints(inputs.updates), PassCounts()
    early_loss, rng = 0.0, inputs.stream("training")
    for state in train_with_defence(model, rows, labels, hyperparameters(inputs), rng, passes):
        if state.step == EARLY:
            early_loss = watch().clean_loss
        if state.step in when:
            history.append(watch())
    spent = {
        "updates": inputs.updates,
        "forward_passes": passes.forward,
        "backward_passes": passes.backward,
        "first_layer_steps": passes.first_layer,
    }

    if _diverged(early_loss, history, classes=model.net.sizes[-1]):
        unknown = SCORES + (words.COLUMNS if isinstance(model, TextModel) else ())
        return Outcome({**dict.fromkeys(unknown), **spent}, diverged=True)
    scores, details = _evaluate(inputs, model)
    details["clean_history"] = [round(seen.clean_loss, 4) for seen in history]
    details["adversarial_history"] = [round(seen.adversarial_loss, 4) for seen in history]
    return Outcome(scores | spent, details, {"theta": model.theta})


def _evaluate(inputs: AdversarialInputs, model: Model) -> tuple[Row, Json]:
    rows, labels = split(inputs)[1]
    target = Target(model, rows, labels)
    results = {column: _attack(inputs, target, column=column) for column in ATTACKS}
    attacked = results["robust_accuracy"]
    scores = {
        "clean_accuracy": attacked.clean_accuracy,
        **{column: result.robust_accuracy for column, result in results.items()},
        "clean_loss": round(attacked.clean_loss, 6),
        "adversarial_loss": round(attacked.adversarial_loss, 6),
    }
    if isinstance(model, TextModel):
        scores |= words.text_scores(inputs, model, rows, labels)

    known: dict[float, float] = {0: attacked.clean_accuracy, 1: attacked.robust_accuracy}
    along = (cross_entropy(target.logits(t * attacked.delta), labels).mean() for t in ALONG)
    details: Json = {
        "by_radius": [
            known[share] if share in known else _attack(inputs, target, share).robust_accuracy
            for share in RADII
        ],
        "along": [round(float(loss), 4) for loss in along],
        "specimens": specimens(inputs, target, attacked.delta),
    }
    if inputs.dataset == "moons":
        details["plane"] = plane(inputs, model)
    return scores, details
