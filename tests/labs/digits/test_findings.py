import pytest

from shiftlab.labs.digits.lab import AUGMENTATION, LABEL_NOISE, SAMPLE_SIZE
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
        (LABEL_NOISE, {"rates": [0.2], "threshold": 0}, "label-noise.nothing-dropped"),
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
    ("gains", "said"),
    [([0.14, 0.15, 0.16], "raises it again"), ([0.02, 0.15, 0.28], "too few repeats to tell")],
)
def test_a_large_gain_is_claimed_only_if_the_repeats_agree_on_it(gains, said):
    def scores(row):
        accuracy = 0.5 + row["cleaned"] * gains[row["repeat"]] if row["rate"] else 0.8
        return {"test_accuracy": accuracy}

    run = compute(LABEL_NOISE, rates=[0, 0.4], repeats=3, steps=20).rescored(scores)
    gain = run.summary["by_rate"][-1]["gain"]
    assert gain["mean"] == pytest.approx(0.15)
    assert (gain["low"] < 0) == ("too few" in said)
    assert said in " ".join(run.findings[:2])


def test_a_large_but_uncertain_gap_is_too_few_repeats_and_more_repeats_settle_it():
    settings = {"dataset": "handwritten", "copies": [8], "transforms": [{"shift": 1, "flips": 0}]}
    few, many = (compute(AUGMENTATION, **settings, repeats=repeats) for repeats in (3, 10))
    assert few.findings[0].startswith("Too few repeats to tell")
    assert (few.verdicts[0], many.verdicts[0]) == ("unclear", "effect")


def test_the_shift_is_blamed_only_for_what_it_does_alone():
    transforms = [{"shift": 1, "flips": flips} for flips in (0, 16)]
    run = compute(
        AUGMENTATION, dataset="handwritten", copies=[8], transforms=transforms, repeats=10
    )
    assert run.codes[:2] == ["augmentation.hurts", "augmentation.hurts-by-shift"]
    assert [finding["args"]["flips"] for finding in run.analysis.findings[:2]] == [16, 0]


def test_no_lesson_is_drawn_from_no_change():
    network = {"hidden": 2, "widen": 8, "decay": 0.1, "steps": 2000}
    run = compute(
        LABEL_NOISE, rates=[0], threshold=0, train_shift=0, test_shift=0, repeats=1, **network
    )
    assert "effect" not in run.verdicts
    assert "label-noise.nothing-dropped" in run.codes


def test_networks_that_only_guess_are_not_ranked():
    run = compute(LABEL_NOISE, rates=[1], repeats=3, steps=20)
    run = run.rescored(lambda row: {"test_accuracy": 0.08 + 0.04 * row["cleaned"]})
    assert "effect" not in run.verdicts
