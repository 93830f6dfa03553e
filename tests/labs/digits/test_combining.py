"""A training size, label noise and augmentation, all at once."""

import numpy as np
import pytest

from shiftlab.labs.digits import trial
from shiftlab.labs.digits.lab import AUGMENTATION, LABEL_NOISE, PREPROCESSING, SAMPLE_SIZE
from tests.labs.compute import compute
from tests.labs.drawn import drawn

QUICK = {"steps": 30, "repeats": 1}
COPIED = {"copies": 3, "copy_shift": 2, "copy_flips": 1}


def test_every_experiment_reaches_the_same_network_by_its_own_settings():
    recipe = {"copies": [3], "transforms": [{"shift": 2, "flips": 1}]}
    runs = [
        compute(SAMPLE_SIZE, sizes=[50], label_noise=0.3, **COPIED, **QUICK),
        compute(AUGMENTATION, base_size=50, label_noise=0.3, **recipe, **QUICK),
        compute(LABEL_NOISE, train_size=50, rates=[0.3], clean=False, **COPIED, **QUICK),
        compute(PREPROCESSING, train_size=50, label_noise=0.3, methods=["none"], **COPIED, **QUICK),
    ]
    assert len({(r.rows[-1]["train_accuracy"], r.rows[-1]["test_accuracy"]) for r in runs}) == 1
    assert [run.rows[-1]["n_train"] for run in runs] == [50, 150, 150, 150]
    data = trial.training_set(runs[0].request.trials[0].inputs)
    assert 0.1 < np.mean(data.given != data.truth) < 0.5
    assert all(map(drawn, runs))


def test_cleaning_judges_the_real_images_and_drops_every_copy_of_one():
    settings = {"dataset": "handwritten", "train_size": 101, "rates": [0.3], **QUICK}
    plain, copied = (compute(LABEL_NOISE, **settings, **more) for more in ({}, COPIED))
    assert copied.rows[1]["n_train"] == 3 * plain.rows[1]["n_train"] < 303
    assert copied.rows[1]["flag_recall"] == plain.rows[1]["flag_recall"]
    assert copied.analysis.details["flagged"] == plain.analysis.details["flagged"]


def test_dropped_images_are_counted_against_the_real_ones():
    run = compute(LABEL_NOISE, train_size=50, rates=[0.2], threshold=0, copies=2, steps=60)
    assert "label-noise.nothing-dropped" in run.codes


@pytest.mark.parametrize(
    ("settings", "change", "untrue"),
    [
        ({"train_shift": 0}, {"copies": 2}, "narrower-shift"),
        ({"train_shift": 2}, {"copies": 2}, "wider-shift"),
        ({}, {"label_noise": 0.2}, "distinct"),
    ],
)
def test_a_sentence_that_the_other_roads_make_untrue_is_not_said(settings, change, untrue):
    given = {"sizes": [20, 320], **settings, **QUICK}
    assert f"sample-size.{untrue}" in compute(SAMPLE_SIZE, **given).codes
    assert f"sample-size.{untrue}" not in compute(SAMPLE_SIZE, **given, **change).codes
