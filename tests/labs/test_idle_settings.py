"""A grid calls a setting idle when the plans are equal, so other inputs must give another trial."""

import numpy as np
import pytest

from shiftlab.engine.requests.request import request
from shiftlab.labs.debias.methods import LOSSES
from shiftlab.labs.registry import LABS
from tests.labs.compute import content_of
from tests.labs.trained_models import outcome_of

SHORTCUTS = {"steps": 3, "train_size": 100, "hidden": 4, "methods": LOSSES.built_in}
BIAS = {"bias_smoothing": 0.2, "bias_model_noise": 0.5, "weak_inputs": 2, "entropy_weights": [1]}
DATA = {"bias_strength": 0.6, "signal_noise": 1, "planted_word": "good", "test_source": "yelp"}
WIDE = {"bias_model": "learned", "weak_inputs": 110}
COPIES = {"copy_shift": 2, "copy_flips": 3}
# A lab, the settings to start from, and another value for each of some settings.
CASES = [
    ("debias", SHORTCUTS, BIAS | DATA),
    ("debias", SHORTCUTS | {"bias_model": "learned"}, BIAS),
    (
        "debias",
        SHORTCUTS | {"task": "texts", "planted_word": ""},
        {"bias_strength": 0.6, "signal_noise": 1},
    ),
    *(
        (
            "debias",
            SHORTCUTS | WIDE | {"task": task, "methods": ["bias_product"]},
            {"weak_inputs": 128},
        )
        for task in ("indicator", "dependent", "vqa", "overlap")
    ),
    ("sample-size", {"steps": 3, "sizes": [20]}, COPIES | {"copies": 2}),
    (
        "augmentation",
        {"steps": 3, "copies": [2], "transforms": [{"shift": 1, "flips": 0}]},
        {"copies": [3]},
    ),
    ("label-noise", {"steps": 3, "rates": [0.2], "train_size": 40}, COPIES | {"threshold": 0.9}),
    ("preprocessing", {"steps": 3, "copies": 2, "methods": ["none"]}, COPIES | {"focus": "speed"}),
]


@pytest.mark.parametrize(("id", "start", "changes"), CASES)
def test_a_trial_has_other_inputs_only_if_it_has_another_outcome(id, start, changes, datasets):
    lab = LABS[id]

    def trained(settings):
        for trial in request(lab, settings | {"repeats": 1}, datasets).trials:
            yield trial, outcome_of(lab.training, trial.inputs, content_of(trial, datasets))

    before = list(trained(start))
    for name, value in changes.items():
        for (old, was), (new, now) in zip(before, trained(start | {name: value}), strict=True):
            same = was.scores == now.scores
            same &= np.array_equal(was.weights["theta"], now.weights["theta"])
            assert same == (old.inputs == new.inputs), (name, new.labels)
