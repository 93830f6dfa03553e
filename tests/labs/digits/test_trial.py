from dataclasses import replace

import numpy as np
import pytest

from shiftlab.engine.requests.request import request
from shiftlab.errors import SettingsError
from shiftlab.labs.digits import trial
from shiftlab.labs.digits.lab import AUGMENTATION, LABEL_NOISE, SAMPLE_SIZE
from tests.labs.compute import NO_DATASETS, compute


def planned(experiment, **settings):
    return request(experiment, settings, NO_DATASETS)


def inputs(experiment, **settings):
    return [one.inputs for one in planned(experiment, **settings).trials]


@pytest.mark.parametrize(
    ("experiment", "models"), [(SAMPLE_SIZE, 5), (AUGMENTATION, 17), (LABEL_NOISE, 10)]
)
def test_repeat_zero_of_every_model_comes_first(experiment, models):
    repeats = [one.labels["repeat"] for one in planned(experiment).trials]
    assert repeats == sorted(repeats)
    assert repeats.count(0) == repeats.count(2) == models


def test_adding_a_size_a_recipe_or_a_repeat_keeps_the_other_models():
    assert set(inputs(SAMPLE_SIZE)) < set(inputs(SAMPLE_SIZE, sizes=[320, 30, 20, 40, 80, 160]))
    assert set(inputs(AUGMENTATION, copies=[4])) < set(inputs(AUGMENTATION, repeats=4))
    assert set(inputs(LABEL_NOISE, clean=False)) < set(inputs(LABEL_NOISE, widen=2))


def test_the_three_experiments_share_the_models_that_they_have_in_common():
    assert inputs(AUGMENTATION)[0] == inputs(SAMPLE_SIZE, sizes=[40])[0]
    assert inputs(LABEL_NOISE)[0] == inputs(SAMPLE_SIZE, sizes=[400])[0]


@pytest.mark.parametrize("dataset", ["seven_segment", "handwritten"])
def test_a_larger_training_set_begins_with_the_smaller_one(dataset):
    small, large = map(trial.training_set, inputs(SAMPLE_SIZE, dataset=dataset, sizes=[20, 50])[:2])
    np.testing.assert_array_equal(small.images, large.images[:20])
    np.testing.assert_array_equal(small.given, large.given[:20])


def test_more_copies_only_add_rows_and_the_originals_are_not_among_them():
    transforms = [{"shift": 0, "flips": 2}]
    plain, two, eight = map(
        trial.training_set, inputs(AUGMENTATION, copies=[2, 8], transforms=transforms, repeats=1)
    )
    np.testing.assert_array_equal(two.images, eight.images[:80])
    np.testing.assert_array_equal(eight.given, np.tile(plain.given, 8))
    assert ((eight.images != np.tile(plain.images, (8, 1))).sum(axis=1) == 2).all()
    assert (two.images[:40] != two.images[40:]).any()


def test_cleaning_never_sees_the_true_labels(monkeypatch):
    cleaned = inputs(LABEL_NOISE, rates=[0.4], steps=20)[1]
    honest, taught = trial.train(cleaned, None), trial.training_set(cleaned)
    for name in ("originals", "training_set"):
        monkeypatch.setattr(trial, name, lambda _: replace(taught, truth=(taught.truth + 1) % 10))
    misled = trial.train(cleaned, None)
    np.testing.assert_array_equal(misled.weights["theta"], honest.weights["theta"])
    assert misled.scores["n_train"] == honest.scores["n_train"] < 400
    assert misled.scores["flag_recall"] != honest.scores["flag_recall"]


def test_precision_and_recall_count_the_same_caught_labels():
    run = compute(LABEL_NOISE, rates=[0.4], steps=20, repeats=1)
    noisy, cleaned = run.rows
    taught = trial.training_set(run.request.trials[1].inputs)
    caught = cleaned["flag_recall"] * (taught.given != taught.truth).sum()
    assert cleaned["flag_precision"] * (400 - cleaned["n_train"]) == pytest.approx(caught)
    assert (noisy["n_train"], noisy["flag_precision"], noisy["flag_recall"]) == (400, None, None)


def test_cleaning_that_drops_nothing_gives_the_uncleaned_network():
    noisy, cleaned = (
        trial.train(one, None)
        for one in inputs(LABEL_NOISE, rates=[0.2], threshold=0, steps=20, repeats=1)
    )
    np.testing.assert_array_equal(cleaned.weights["theta"], noisy.weights["theta"])
    assert cleaned.weights["theta"].shape == (2778,)
    assert cleaned.weights["theta"].dtype == np.float32


def test_handwriting_is_left_as_written_unless_someone_asks():
    params = planned(SAMPLE_SIZE, dataset="handwritten", test_shift=1).params
    assert [params[name] for name in ("train_shift", "test_shift", "test_flips")] == [0, 1, 0]


@pytest.mark.parametrize(
    ("experiment", "settings", "name"),
    [
        (SAMPLE_SIZE, {"sizes": []}, "sizes"),
        (SAMPLE_SIZE, {"sizes": [401]}, "sizes"),
        (SAMPLE_SIZE, {"sizes": [20, 20]}, "sizes"),
        (SAMPLE_SIZE, {"hidden": 256, "steps": 2000, "repeats": 20}, "repeats"),
        (AUGMENTATION, {"transforms": [{"shift": 1}]}, "transforms"),
        (AUGMENTATION, {"transforms": [{"shift": 1, "flips": 0, "turn": 1}]}, "transforms"),
        (AUGMENTATION, {"base_size": 400, "copies": [32], "steps": 2000}, "copies"),
        (LABEL_NOISE, {"rates": [float("nan")]}, "rates"),
        (LABEL_NOISE, {"hidden": 64, "widen": 8}, "widen"),
    ],
)
def test_settings_that_do_not_fit_are_refused_by_name(experiment, settings, name):
    with pytest.raises(SettingsError) as refusal:
        planned(experiment, **settings)
    assert name in refusal.value.errors


@pytest.mark.parametrize(
    "more", [{"steps": 400}, {"hidden": 64}, {"base_size": 80}, {"copies": [16]}]
)
def test_the_estimated_cost_grows_with_the_work(more):
    usual = {"copies": [8]}
    ratio = planned(AUGMENTATION, **usual | more).seconds / planned(AUGMENTATION, **usual).seconds
    assert 1.3 < ratio < 2.5
