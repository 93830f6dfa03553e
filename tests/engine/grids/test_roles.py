"""Arms are matched by their role, and equal trials mean no effect."""

import pytest

from shiftlab.engine.pins import with_pinned
from shiftlab.labs.adversarial.lab import ADVERSARIAL
from shiftlab.labs.debias.lab import DEBIAS
from shiftlab.labs.digits.lab import AUGMENTATION, LABEL_NOISE, SAMPLE_SIZE
from shiftlab.labs.line.lab import LINE
from tests.engine.grids.finished import document, snapshot
from tests.labs.compute import compute

BRIEF = {"steps": 20, "repeats": 2}
NOISY = BRIEF | {"dataset": "handwritten", "widen": 4, "rates": [0, 0.4], "train_size": 100}
MOONS = {"dataset": "moons", "updates": 10, "repeats": 1, "train_size": 50}


def grid_over(lab, name, values, score="", **settings):
    return document([name], [compute(lab, **settings, **{name: v}) for v in values], score)


def codes(grid):
    return [claim["code"] for claim in grid["claims"]]


def along(grid):
    return {row["arm"]: row["difference"] for row in grid["contrasts"] if row["setting"]}


def test_one_runs_wider_network_is_not_the_next_runs_plain_one():
    narrow, wide = runs = [compute(LABEL_NOISE, hidden=n, **NOISY) for n in (8, 32)]
    changes = along(document(["hidden"], runs))
    assert len(changes) == 6
    for arm, factor in [("Labels redrawn 40%", 1), ("Labels redrawn 40%, Wider network", 4)]:
        before, after = (
            run.mean("test_accuracy", rate=0.4, cleaned=False, hidden=factor * hidden)
            for run, hidden in [(narrow, 8), (wide, 32)]
        )
        assert changes[arm] == pytest.approx(after - before)
    precision = document(["hidden"], runs, "flag_precision")
    assert "Labels redrawn 40%, Cleaned" in along(precision)
    assert "grid.unpaired" not in codes(precision)


def test_a_pinned_series_has_the_name_and_the_colour_of_its_role():
    ours, pinned = (
        LABEL_NOISE.figures(compute(LABEL_NOISE, hidden=n, **NOISY).result) for n in (8, 32)
    )
    colours = {t["name"]: t["marker"]["color"] for t in with_pinned(ours, pinned)[0].figure["data"]}
    assert colours["Wider network (pinned)"] == colours["Wider network"] != colours["Not cleaned"]


def test_the_training_source_alone_is_one_arm_whichever_source_it_is():
    given = {"models": ["bow_logreg"], "mixture_models": ["bow_logreg"], "test_size": 50}
    given |= {"sizes": [16], "mixture_sizes": [16], "mixtures": [{"D": 1}], "repeats": 1}
    grid = grid_over(LINE, "train_source", "AC", test_source="B", **given)
    assert "The training source alone" in along(grid)


def test_an_arms_only_number_may_follow_the_setting():
    transforms = [{"shift": 1, "flips": 0}]
    grid = grid_over(AUGMENTATION, "copies", [[2], [4]], transforms=transforms, **BRIEF)
    assert list(along(grid)) == ["No augmentation", "Shift 1"]
    assert (
        "has no effect on “No augmentation”"
        in grid["findings"][codes(grid).index("grid.unreached")]
    )


@pytest.mark.parametrize(
    ("lab", "name", "values", "settings"),
    [
        (ADVERSARIAL, "attack_steps", [2, 4], MOONS | {"attack": "fgsm", "methods": ["standard"]}),
        (ADVERSARIAL, "warm_up", [0, 0.5], MOONS | {"methods": ["standard"], "attack_steps": 2}),
        (DEBIAS, "bias_smoothing", [0, 0.5], BRIEF | {"methods": ["none", "unbiased"]}),
        (DEBIAS, "focus", ["accuracy", "gate"], BRIEF | {"methods": ["none", "learned_mixin"]}),
        (
            LINE,
            "scale",
            ["logit", "linear"],
            {"sizes": [8, 16], "mixture_sizes": [16], "repeats": 1},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_setting_that_leaves_the_trials_equal_has_no_effect(lab, name, values, settings):
    grid = grid_over(lab, name, values, **settings)
    assert grid["claims"][0] == {"code": "grid.idle", "verdict": "none"}
    assert "grid.change" not in codes(grid)
    assert {(r["low"], r["high"], r["verdict"]) for r in grid["contrasts"] if r["setting"]} == {
        (0, 0, "none")
    }


def test_a_setting_that_changes_only_the_analysis_has_an_effect_where_the_score_moves():
    first, second = (compute(SAMPLE_SIZE, sizes=[20], copy_shift=n, **BRIEF) for n in (1, 2))
    rows = [row | {"test_accuracy": row["test_accuracy"] + 0.3} for row in second.rows]
    grid = document(
        ["copy_shift"], [first, snapshot(second, vars(second.analysis) | {"rows": rows})]
    )
    assert grid["claims"][0] == {"code": "grid.change", "verdict": "effect"}


def test_more_repeats_only_add_models():
    grid = grid_over(SAMPLE_SIZE, "repeats", [1, 2], sizes=[20], steps=20)
    assert codes(grid) == ["grid.only-picks"]


def test_a_run_that_is_still_going_holds_back_the_whole_grid():
    first, second = (compute(SAMPLE_SIZE, sizes=[20, 80], hidden=n, **BRIEF) for n in (4, 8))
    going = snapshot(
        second, vars(second.analysis) | {"rows": second.rows[:1], "folds": []}, "running"
    )
    grid = document(["hidden"], [first, going])
    assert (codes(grid), len(grid["means"]), grid["contrasts"]) == (["grid.unfinished"], 3, [])
