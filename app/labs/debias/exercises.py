"""Somebody's own loss. They train beside the run's bias-only model, and the server tests."""

from dataclasses import replace

import numpy as np

from ...data.content import Content
from ...data.datasets import Datasets
from ...harness.debias import loss_materials
from ...harness.files import HandIn, Materials
from ...i18n import _
from ...kit.entries import Scores
from ...kit.exercises import Exercise, Rivals, Task
from ...kit.intervals import Estimate, proportion
from ...kit.parts import Result, Trial
from ...kit.trial import Weights
from ...ml.debiasing.ensemble import BATCH_SIZE, Ensemble
from ...ml.network import forward
from .methods import LOSSES
from .plan import plan
from .settings import DebiasSettings
from .tasks import TASKS
from .trial import DebiasInputs, scores_alone

COLUMNS = ("ood_accuracy", "id_accuracy", "balanced_accuracy", "worst_group_accuracy")


def _task(
    result: Result[DebiasSettings], row: int, trial: Trial[DebiasInputs], datasets: Datasets
) -> Task[DebiasInputs]:
    """It trains as the bias product would. The row's own method may ignore the bias-only model."""
    trials = plan(result.params.model_copy(update={"methods": ["bias_product"]}), datasets)
    like = trials[trial.inputs.repeat]
    inputs = like.inputs
    description = _(
        "Train a model in {steps:,} steps, on data with a shortcut. The server then tests it where "
        "the shortcut no longer helps. The higher its OOD accuracy, the better."
    ).format(steps=inputs.steps)
    weights = TASKS[inputs.task].inputs * inputs.hidden
    slowness = inputs.steps * (4e-4 + 2.7e-9 * BATCH_SIZE * weights)  # as measured in Pyodide
    testing = min(like.seconds, 1.0) if like.content else 0.05
    return Task(replace(like, seconds=testing), description, slowness, "steps")


def _materials(inputs: DebiasInputs, content: Content | None, weights: Weights) -> Materials:
    rows = inputs.draw("train", inputs.train_size, content)
    return loss_materials(
        Ensemble.random(inputs.sizes(rows), inputs.stream("weights")),
        rows.x,
        inputs.labels(rows),
        np.log(inputs.bias_only(rows)[1]),
        inputs.stream("batches"),
        **inputs.model_dump(include={"steps", "learning_rate", "weight_decay"}),
    )


def _judge(
    inputs: DebiasInputs, content: Content | None, weights: Weights, hand_in: HandIn
) -> Scores:
    tests = inputs.tests(content)
    start = Ensemble.random(inputs.sizes(tests["id"]), inputs.stream("weights"))
    net = start.with_theta(hand_in.array("theta", start.theta.shape, np.float32)).net
    if not np.isfinite(forward(net, tests["id"].x)[-1]).all():
        return dict.fromkeys(COLUMNS)
    found = scores_alone(inputs, net, tests)[0]
    # The worst group is chosen by its score, so Wilson's interval would not hold for it.
    scores: Scores = {column: Estimate(found[column]) for column in COLUMNS}
    for split, rows in tests.items():
        column, count = f"{split}_accuracy", len(rows.y)
        scores[column] = proportion(round(found[column] * count), count)
    return scores


def _losses(result: Result[DebiasSettings], row: int) -> Rivals:
    rows = {}
    for other in result.rows:
        if other["repeat"] == result.rows[row]["repeat"]:
            name, weight = _(LOSSES[other["method"]].label), other["entropy_weight"]
            several = weight is not None and len(result.params.entropy_weights) > 1
            rows[f"{name} (w = {weight:g})" if several else name] = other
    caption = _("All have the same initial weights, steps and tests, from one repeat.")
    return Rivals(COLUMNS[:2], rows, caption)


LOSS = Exercise(COLUMNS, _task, _materials, _judge, _losses)
