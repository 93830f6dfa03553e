"""Short runs whose accuracies are on record, computed so that every processor agrees on them.

Adversarial training takes the sign or the direction of quantities that can be as small as float32's
rounding error, such as LLR's residual. There the last bit decides where the search goes, and a
model can end points away from its twin on another processor. So these runs train the same code from
the same weights in float64.
"""

from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np

from shiftlab.labs.adversarial import trial
from shiftlab.labs.adversarial.tasks import untrained
from shiftlab.labs.registry import LABS
from tests.labs.compute import compute

ATTACKED = {"updates": 24, "attack": "pgd"}
# Short runs that reach every kind of trial.
SHORT = {
    "line": ("line", {"sizes": [8, 64], "mixture_sizes": [64], "test_size": 500}),
    "sample-size": ("sample-size", {"steps": 20, "sizes": [20, 80]}),
    "augmentation": ("augmentation", {"steps": 20, "copies": [2], "dataset": "handwritten"}),
    "label-noise": ("label-noise", {"steps": 20, "rates": [0.2]}),
    "preprocessing": ("preprocessing", {"steps": 20, "copies": 2, "label_noise": 0.1}),
    "shift": ("shift", {"size": 200}),
    **{
        f"debias {task}": ("debias", {"task": task, "steps": 50})
        for task in (
            "indicator",
            "excluder",
            "dependent",
            "vqa",
            "overlap",
            "distractor",
            "answer_type",
        )
    },
    **{
        f"adversarial {dataset}": ("adversarial", {"dataset": dataset, **ATTACKED})
        for dataset in ("handwritten", "toy_reviews", "moons")
    },
}


def _in_float64(experiment, nudge):
    def widened(inputs, content):
        model = untrained(inputs, content)
        noise = np.random.default_rng(0).uniform(-nudge, nudge, model.theta.shape)
        return model.with_theta(model.theta.astype(np.float64) * (1 + noise))

    def train(inputs, content):
        with patch.object(trial, "untrained", widened):
            return experiment.training.train(inputs, content)

    return replace(experiment, training=replace(experiment.training, train=train))


@cache
def golden(name, nudge=0):
    """A key that changes with the training revision, and every row's accuracies.

    `nudge` moves an adversarial model's initial weights by up to that share of each.
    """
    id, settings = SHORT[name]
    experiment = _in_float64(LABS[id], nudge) if id == "adversarial" else LABS[id]
    run = compute(experiment, repeats=1, **settings)
    scores = [column for column in run.rows[0] if column.endswith("_accuracy")]
    key = f"{name}, revision {experiment.training.revision}"
    return key, {column: [row[column] for row in run.rows] for column in scores}
