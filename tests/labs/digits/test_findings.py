from dataclasses import replace

import pytest

from shiftlab.labs.digits.experiment import AUGMENTATION, LABEL_NOISE, SAMPLE_SIZE
from tests.labs.compute import compute
from tests.labs.drawn import drawn

NO_RECIPE = {"copies": [1], "transforms": [{"shift": 0, "flips": 0}]}


ONE_RECIPE = {"copies": [2], "transforms": [{"shift": 1, "flips": 0}]}


@pytest.mark.parametrize(
    ("experiment", "settings", "code"),
    [
        (SAMPLE_SIZE, {"sizes": [40]}, "sample-size.one-size"),
        (SAMPLE_SIZE, {"sizes": [1]}, "digits.one-class"),
        (SAMPLE_SIZE, {"sizes": [6, 40]}, "digits.missing-classes"),
        (SAMPLE_SIZE, {"steps": 1}, "digits.underfit"),
        (SAMPLE_SIZE, {"sizes": [320], "learning_rate": 10}, "diverged"),
        (AUGMENTATION, NO_RECIPE, "augmentation.alone"),
        (AUGMENTATION, {**ONE_RECIPE, "base_size": 1}, "digits.one-class"),
        (AUGMENTATION, {**ONE_RECIPE, "learning_rate": 10}, "diverged"),
        (LABEL_NOISE, {"rates": [0], "clean": False}, "label-noise.alone"),
        (LABEL_NOISE, {"rates": [0.2], "threshold": 0}, "label-noise.cleaning-unclear"),
        (LABEL_NOISE, {"rates": [1]}, "label-noise.no-signal"),
        (LABEL_NOISE, {"rates": [0.2], "learning_rate": 10}, "diverged"),
    ],
)
def test_a_degenerate_run_is_explained_in_its_first_two_sentences(experiment, settings, code):
    run = compute(experiment, repeats=2, **settings)
    drawn(run)
    assert code in run.codes[:2]
    assert all((row["test_accuracy"] is None) == row["diverged"] for row in run.rows)


@pytest.mark.parametrize(
    ("gains", "code"),
    [([0.14, 0.15, 0.16], "label-noise.recovers"), ([0.02, 0.15, 0.28], "label-noise.unproven")],
)
def test_a_large_gain_is_claimed_only_if_the_repeats_agree_on_it(gains, code):
    run = compute(LABEL_NOISE, rates=[0, 0.4], repeats=3, steps=20)

    def scored(model):
        row = model.row
        accuracy = 0.5 + row["cleaned"] * gains[row["repeat"]] if row["rate"] else 0.8
        return replace(model, row={**row, "test_accuracy": accuracy})

    run = replace(run, trained=[scored(model) for model in run.trained])
    gain = run.summary["by_rate"][-1]["gain"]
    assert gain["mean"] == pytest.approx(0.15)
    assert (gain["low"] < 0) == (code == "label-noise.unproven")
    assert run.codes[0] == code
