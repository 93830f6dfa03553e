"""Train one model, and attack it along the way."""

from collections.abc import Iterator
from functools import partial
from math import log

import numpy as np

from ...data.content import Content
from ...kit.export import Exported, lines
from ...kit.trial import Outcome, Weights, diverged, rounded
from ...ml.adversarial.attacks import Target
from ...ml.adversarial.ball import Ball, TableBall
from ...ml.adversarial.batch import PassCounts
from ...ml.adversarial.inputs import Sentences
from ...ml.adversarial.network_models import NetworkModel
from ...ml.adversarial.norms import L2
from ...ml.adversarial.training import Hyperparameters, train_with_defence
from ...ml.train import TrainingState
from .evaluation import TrialDetails, evaluate, score_columns
from .judging import attack, quick_attack
from .methods import DEFENCES
from .tasks import AdversarialInputs, data_of, split, task_of, untrained

CHECKPOINTS = 10
WATCHED = 100  # This many test examples are attacked at each checkpoint.
EARLY = 3  # Weights that explode do so within this many updates, and may be dead by a checkpoint.
PASSES = ("forward_passes", "backward_passes", "first_layer_steps")


def hyperparameters(inputs: AdversarialInputs) -> Hyperparameters:
    task, method = task_of(inputs.dataset), DEFENCES[inputs.method]
    return Hyperparameters(
        partial(method.function, **dict(inputs.options)),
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


def training_states(
    inputs: AdversarialInputs, content: Content | None, passes: PassCounts
) -> Iterator[TrainingState[NetworkModel]]:
    """The states of one model as it trains. Its passes through the network are added up."""
    (rows, labels), rng = split(inputs, content)[0], inputs.stream("training")
    model = untrained(inputs, content)
    return train_with_defence(model, rows, labels, hyperparameters(inputs), rng, passes)


def _watched_steps(updates: int) -> list[int]:
    return sorted({*checkpoints(updates), min(EARLY, updates)})


def train(inputs: AdversarialInputs, content: Content | None = None) -> Outcome[TrialDetails]:
    return score(inputs, content, _fit(inputs.for_training(), content))


def _fit(inputs: AdversarialInputs, content: Content | None) -> Weights:
    """Keep the model at every watched step, so that another attack can draw its own curve."""
    steps, passes = _watched_steps(inputs.updates), PassCounts()
    states = training_states(inputs, content, passes)
    thetas = [s.snapshot().theta for s in states if s.step in steps]
    counts = np.array([passes.forward, passes.backward, passes.first_layer])
    return {"theta": thetas[-1], "checkpoints": np.stack(thetas), "passes": counts}


def score(
    inputs: AdversarialInputs, content: Content | None, weights: Weights
) -> Outcome[TrialDetails]:
    (rows, labels), start, watched = split(inputs, content)[1], untrained(inputs, content), {}
    for step, theta in zip(_watched_steps(inputs.updates), weights["checkpoints"], strict=True):
        model = start.with_theta(theta)
        watched[step] = quick_attack(inputs, Target(model, rows[:WATCHED], labels[:WATCHED]))
    spent = {
        "updates": inputs.updates,
        **dict(zip(PASSES, weights["passes"].tolist(), strict=True)),
    }

    clean_losses = [seen.clean_loss for seen in watched.values()]
    overflowed = not np.isfinite([seen.adversarial_loss for seen in watched.values()]).all()
    if overflowed or diverged(clean_losses, guessing=log(model.net.sizes[-1])):
        scores = dict.fromkeys(score_columns(inputs.dataset, inputs.judge)) | spent
        details = TrialDetails(curves={}, examples=[], plane=None)
        return Outcome(scores, details, weights, diverged=True)
    scores, details = evaluate(inputs, content, model)
    when = checkpoints(inputs.updates)
    details["curves"] |= {
        "clean_history": rounded([watched[step].clean_loss for step in when]),
        "adversarial_history": rounded([watched[step].adversarial_loss for step in when]),
    }
    return Outcome(scores | spent, details, weights)


def export(inputs: AdversarialInputs, content: Content | None, weights: Weights) -> Exported:
    """The model with its test, clean and attacked."""
    model, data = untrained(inputs, content).with_theta(weights["theta"]), data_of(inputs, content)
    rows, labels = data.test
    clean, result = model.read(rows), attack(inputs, Target(model, rows, labels))
    # An example that is wrong already counts as a failure, even if the attack would mend it.
    attacked = clean.features + clean.pool(result.delta) * result.correct[:, None]
    tests = {"clean_accuracy": (clean.features, labels), "robust_accuracy": (attacked, labels)}
    tests["ood_accuracy"] = model.read(data.shifted[0]).features, data.shifted[1]
    if isinstance(clean, Sentences):
        more = {"embeddings": clean.embeddings, "words": lines(data.vocabulary)}
        return Exported(model.net, tests, more=more)
    return Exported(model.net, tests)
