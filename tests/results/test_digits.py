"""What the three experiments show, as means over repeats. Nothing was tuned on this seed."""

from statistics import fmean

import pytest

from shiftlab.labs.digits.lab import AUGMENTATION, LABEL_NOISE, SAMPLE_SIZE
from tests.labs.compute import compute
from tests.labs.presets import assert_headline_holds, presets_of

SEED = 2718
# The expected figures are a separate prototype's five-repeat means, so they are themselves
# uncertain: by up to 0.03 with 40 real images or fewer, and by about 0.015 with more. The margins
# are twice that, and our side takes enough repeats to add little chance of its own.
FEW, MANY, ENOUGH = 0.06, 0.03, 20


def ran(experiment, preset="default", **settings):
    given = {"repeats": 5, **presets_of(experiment)[preset], **settings}
    return compute(experiment, **given, seed=SEED)


def score(run, **where):
    return run.mean("test_accuracy", **where)


def headline(run):
    return run.analysis.findings[0]["args"]


@pytest.mark.parametrize(
    ("dataset", "expected"),
    [
        ("seven_segment", {20: 0.26, 40: 0.40, 80: 0.64, 160: 0.85, 320: 0.91}),
        ("handwritten", {20: 0.55, 40: 0.74, 80: 0.83, 160: 0.91, 320: 0.94}),
    ],
)
def test_test_accuracy_rises_with_size_while_training_accuracy_stays_perfect(dataset, expected):
    # With 80 glyphs one repeat varies by 0.04, so a mean of twenty can still use up the margin.
    runs = [compute(SAMPLE_SIZE, dataset=dataset, repeats=ENOUGH, seed=SEED + n) for n in range(5)]
    run = runs[0]
    for size, accuracy in expected.items():
        pooled = fmean(score(one, n_train=size) for one in runs)
        assert pooled == pytest.approx(accuracy, abs=FEW if size <= 40 else MANY)
        assert run.mean("gap", n_train=size) == pytest.approx(1 - score(run, n_train=size))
    assert run.codes[:2] == ["sample-size.rises", "sample-size.perfect"]


RECIPES = [(4, 1, 0), (8, 1, 0), (8, 2, 0), (8, 1, 2), (8, 2, 2)]


@pytest.mark.parametrize(
    ("dataset", "expected"),
    [
        ("seven_segment", [0.62, 0.70, 0.64, 0.59, 0.51]),
        ("handwritten", [0.58, 0.65, 0.36, 0.64, 0.34]),
    ],
)
def test_each_recipe_scores_as_expected(dataset, expected):
    run = ran(AUGMENTATION, dataset=dataset, copies=[4, 8], repeats=ENOUGH)
    scores = [score(run, copies=c, shift=s, flips=f) for c, s, f in RECIPES]
    assert scores == pytest.approx(expected, abs=FEW)


@pytest.mark.parametrize(
    ("dataset", "cleaned", "expected"),
    [
        ("seven_segment", False, [0.92, 0.88, 0.83, 0.75, 0.59]),
        ("seven_segment", True, [0.89, 0.87, 0.86, 0.83, 0.72]),
        ("handwritten", False, [0.95, 0.90, 0.86, 0.77, 0.60]),
        ("handwritten", True, [0.93, 0.93, 0.93, 0.91, 0.85]),
    ],
)
def test_label_noise_costs_and_cleaning_recovers_as_expected(dataset, cleaned, expected):
    run = ran(LABEL_NOISE, dataset=dataset, repeats=ENOUGH)
    scores = [score(run, rate=rate, cleaned=cleaned) for rate in (0, 0.05, 0.1, 0.2, 0.4)]
    assert scores == pytest.approx(expected, abs=MANY)


@pytest.mark.parametrize(
    ("experiment", "preset"),
    [
        pytest.param(experiment, preset, id=f"{experiment.id}/{preset}")
        for experiment in (SAMPLE_SIZE, AUGMENTATION, LABEL_NOISE)
        for preset in presets_of(experiment)
    ],
)
def test_a_presets_headline_answers_its_question(experiment, preset):
    assert_headline_holds(ran(experiment, preset), preset)


def test_a_noiseless_test_is_nearly_all_training_images():
    numbers = headline(ran(SAMPLE_SIZE, "noiseless-test"))
    # Each of the 90 images is missed by 320 draws with a chance of about 3%.
    assert numbers["seen"] == pytest.approx(0.97, abs=0.02)
    assert numbers["high"] >= numbers["seen"]


def test_more_data_does_not_teach_positions_that_it_never_shows():
    run = ran(SAMPLE_SIZE, "no-shift")
    assert headline(run)["unseen"] == pytest.approx(8 / 9)
    assert score(run, n_train=320) < 0.3


def test_shifted_copies_gain_as_much_when_the_real_images_move_further():
    run = ran(AUGMENTATION, "wider-shift")
    scores = [score(run, shift=0), score(run, copies=8, shift=1, flips=0)]
    assert scores == pytest.approx([0.23, 0.60], abs=FEW)


def test_every_shifting_recipe_hurts_on_centred_handwriting():
    run = ran(AUGMENTATION, "hurts")
    assert all(recipe["gain"]["mean"] < 0 for recipe in run.summary["by_recipe"])
    assert run.codes == ["augmentation.hurts-by-shift", "augmentation.none-helps"]


def test_identical_copies_change_nothing():
    run = ran(AUGMENTATION, "identical")
    assert score(run, copies=8) == pytest.approx(score(run, copies=1), abs=0.005)


def test_a_network_learns_the_pattern_before_it_memorises_the_wrong_labels():
    run = ran(LABEL_NOISE, "memorising")
    assert headline(run)["memorised"] > 0.9
    assert run.mean("train_accuracy", rate=0.4) > 0.95
    assert run.codes[1] == "label-noise.peak"


def test_outvoted_labels_are_not_passed_off_as_corrected():
    assert "label-noise.outvoted" in ran(LABEL_NOISE).codes
