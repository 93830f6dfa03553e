from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from shiftlab.i18n import use_language
from shiftlab.labs.digits.lab import AUGMENTATION, LABEL_NOISE, PREPROCESSING, SAMPLE_SIZE
from shiftlab.labs.line.lab import LINE
from tests.engine.grids.finished import document, snapshot
from tests.labs.compute import compute

COPIES = {"copies": [8], "transforms": [{"shift": 1, "flips": 0}]}
BRIEF = {"steps": 5, "hidden": 4}


def codes(grid):
    return [claim["code"] for claim in grid["claims"]]


def rescored(run, scores, folds=None):
    """A stored run with these test accuracies, and these folds for each row."""
    rows = [row | {"test_accuracy": float(s)} for row, s in zip(run.rows, scores, strict=True)]
    return snapshot(run, vars(run.analysis) | {"rows": rows, "details": {}, "folds": folds or []})


def test_eight_copies_gain_most_at_forty_images_and_nothing_at_four_hundred():
    runs = [compute(AUGMENTATION, base_size=size, **COPIES) for size in (400, 10, 160, 40)]
    grid = document(["base_size"], runs)
    copied = [row for row in grid["means"] if row["control"] == "No augmentation"]
    assert [row["base_size"] for row in copied] == [10, 40, 160, 400]
    assert [100 * row["gain"] for row in copied] == pytest.approx([18, 35, 6, -2], abs=2)
    assert grid["claims"][0] == {"code": "grid.gain-depends", "verdict": "effect"}
    assert "Real images = 40, but" in grid["findings"][0]
    assert codes(grid).count("grid.gain") == 4
    score, gain = (chart["figure"]["data"] for chart in grid["figures"])
    assert [curve["name"] for curve in score] == ["No augmentation", "Copies 8, Shift 1"]
    assert gain[0]["y"] == pytest.approx([100 * row["gain"] for row in copied])
    with use_language("zh"):
        assert "不做增强" in document(["base_size"], runs)["findings"][0]


def test_the_headline_follows_an_arm_that_the_varied_setting_reaches():
    given = {"methods": ["none", "centre"], "steps": 20}
    grid = document(["copies"], [compute(PREPROCESSING, copies=n, **given) for n in (0, 2)])
    assert "With copies" in grid["findings"][0]


def test_without_ood_labels_the_usual_score_is_one_that_the_runs_have():
    given = {"ood_labels": "hidden", "sizes": [8, 16], "test_size": 50, "repeats": 1}
    grid = document(["seed"], [compute(LINE, seed=seed, **given) for seed in (1, 2)])
    assert grid["score"] == "id_accuracy"
    assert "grid.no-score" not in codes(grid)


def test_means_have_students_intervals_and_contrasts_are_paired():
    runs = [compute(SAMPLE_SIZE, sizes=[20, 80], steps=steps, hidden=4) for steps in (5, 20)]
    grid = document(["steps"], runs)
    (a, b), (c, d) = (np.reshape([r["test_accuracy"] for r in run.rows], (3, 2)).T for run in runs)
    for row, values in zip(grid["means"], (a, b, c, d), strict=True):
        expected = stats.ttest_1samp(values, 0).confidence_interval()
        assert (row["low"], row["high"]) == pytest.approx(tuple(expected))
    for row, pair in zip(grid["contrasts"], [(b, a), (d, c), (c, a), (d, b)], strict=True):
        assert row["difference"] == pytest.approx(np.mean(pair[0] - pair[1]))
    assert [row["against"] for row in grid["contrasts"]] == ["Training images 20"] * 2 + [5, 5]


def test_a_grids_only_contrast_has_the_interval_of_a_paired_t_test():
    runs = [compute(SAMPLE_SIZE, sizes=[20], steps=steps, hidden=4) for steps in (5, 20)]
    (row,) = document(["steps"], runs)["contrasts"]
    before, after = ([one["test_accuracy"] for one in run.rows] for run in runs)
    expected = stats.ttest_rel(after, before).confidence_interval()
    assert (row["low"], row["high"]) == pytest.approx(tuple(expected))


def test_a_remedy_is_set_against_no_remedy_at_its_own_rate_whatever_the_width():
    settings = {"rates": [0.0, 0.4], "train_size": 20, "steps": 5, "repeats": 1}
    grid = document(["hidden"], [compute(LABEL_NOISE, hidden=n, **settings) for n in (4, 8)])
    arms = [(row["arm"], row["control"]) for row in grid["means"]]
    assert arms[:4] == arms[4:]
    assert arms[2:4] == [
        ("Labels redrawn 40%", None),
        ("Labels redrawn 40%, Cleaned", "Labels redrawn 40%"),
    ]
    assert codes(grid)[-1] == "one-repeat"


def test_few_grids_of_pure_noise_claim_an_effect():
    runs = [compute(SAMPLE_SIZE, sizes=[10, 11, 12], seed=seed, **BRIEF) for seed in range(4)]
    rng, false = np.random.default_rng(0), 0
    for _ in range(150):
        grid = document(["seed"], [rescored(run, rng.normal(0.5, 0.05, 9)) for run in runs])
        false += any(one["verdict"] == "effect" for one in grid["contrasts"] + grid["claims"])
    assert false <= 0.05 * 150


def test_a_gain_that_rests_on_one_fold_of_a_table_is_not_clear():
    run = compute(SAMPLE_SIZE, sizes=[10, 11, 12], **BRIEF)
    scores = [0.5, 0.5, 0.53] * 3
    even = [{"test_accuracy": [score] * 20} for score in scores]
    lumpy = [{"test_accuracy": [0.5] * 19 + [0.5 + 20 * (score - 0.5)]} for score in scores]
    grids = [document(["seed"], [rescored(run, scores, folds)]) for folds in (even, lumpy)]
    assert [grid["means"][-1]["verdict"] for grid in grids] == ["effect", "unclear"]


def test_runs_keep_their_folds():
    run = compute(SAMPLE_SIZE, dataset="handwritten", sizes=[10, 20], **BRIEF)
    assert [len(folds["test_accuracy"]) for folds in run.analysis.folds] == [20] * 6


def test_a_diverged_run_leaves_a_gap_and_other_differences_are_named():
    sound = compute(SAMPLE_SIZE, sizes=[10], **BRIEF)
    lost = compute(SAMPLE_SIZE, sizes=[10], seed=1, steps=6, hidden=4)
    rows = [row | {"test_accuracy": None, "diverged": True} for row in lost.rows]
    grid = document(["seed"], [sound, snapshot(lost, vars(replace(lost.analysis, rows=rows)))])
    assert codes(grid) == ["grid.unpaired", "grid.no-score", "grid.others"]
    assert "“Training steps”" in grid["findings"][-1]
    assert grid["table"][-1][-1] == "–"
