"""The figures that the lab is meant to show, on a seed that nothing was tuned on."""

from itertools import product

import pytest

from shiftlab.labs.debias.lab import DEBIAS
from shiftlab.labs.debias.methods import LOSSES
from shiftlab.labs.debias.tasks import WORDED
from tests.labs.compute import compute
from tests.labs.presets import assert_headline_holds, presets_of

SEED = 4711
# ID and OOD accuracy in percent from an independent prototype, which has no group DRO.
PROTOTYPED = [method for method in LOSSES.built_in if method != "group_dro"]
EXPECTED = {
    "indicator": [(89, 70), (86, 80), (80, 81), (82, 81), (76, 81), (81, 82)],
    "excluder": [(87, 69), (87, 72), (80, 81), (81, 81), (79, 81), (81, 82)],
    "dependent": [(90, 65), (88, 74), (84, 77), (74, 79), (71, 78), (81, 82)],
    "vqa": [(88, 47), (86, 62), (83, 70), (87, 52), (75, 75), (78, 80)],
}
PRESETS = presets_of(DEBIAS)


def run_of(preset):
    return compute(DEBIAS, **PRESETS[preset], seed=SEED)


@pytest.mark.parametrize("task", EXPECTED)
def test_five_repeat_means_are_within_three_points_of_the_expected(task):
    run = compute(DEBIAS, task=task, repeats=5, seed=SEED)
    for method, expected in zip(PROTOTYPED, EXPECTED[task], strict=True):
        found = [100 * run.mean(f"{split}_accuracy", method=method) for split in ("id", "ood")]
        assert found == pytest.approx(expected, abs=3), method


@pytest.mark.parametrize(
    ("task", "expected"),
    [("indicator", (0.8, 1 / 3)), ("excluder", (0.485, 1 / 3)), ("vqa", (0.8, 1 / 15))],
)
def test_the_bias_only_model_scores_what_the_shortcut_is_worth(task, expected):
    scores = compute(DEBIAS, task=task, methods=["none"], steps=1, seed=SEED).summary["bias_only"]
    found = [scores[f"{split}_accuracy"]["mean"] for split in ("id", "ood", "balanced")]
    assert found == pytest.approx([*expected, 1 / 3], abs=0.015)


FIRST_CHARTS = {
    "dependent": "gate",
    "gate": "gate",
    "too-much": "penalty",
    "unaided": "bias",
    "real-signal": "bias",
    "audit": "audit",
    "validation": "penalty",
    "worst-group": "worst_group",
}


# To spare the suite's time, only benchmarks/honesty.py tries the presets in words on other seeds.
IN_NUMBERS = [name for name, settings in PRESETS.items() if settings.get("task") not in WORDED]


@pytest.mark.parametrize(("preset", "seed"), [*product(IN_NUMBERS, [0]), *product(PRESETS, [SEED])])
def test_a_presets_headline_and_first_chart_answer_its_question(preset, seed, datasets):
    run = compute(DEBIAS, datasets, **PRESETS[preset], seed=seed)
    assert_headline_holds(run, preset)
    assert DEBIAS.figures(run.result)[0].id == FIRST_CHARTS.get(preset, "accuracies")


def test_the_gate_closes_and_the_penalty_reopens_it():
    run = run_of("gate")
    assert run.mean("mean_gate", method="learned_mixin") == pytest.approx(0.3, abs=0.1)
    assert run.mean("mean_gate", method="learned_mixin_h") == pytest.approx(2.0, abs=0.2)


def test_the_gate_opens_only_where_the_marker_can_be_trusted():
    gates = run_of("dependent").summary["by_method"]["learned_mixin"]
    assert gates["flagged_gate"]["mean"] < 0.6
    assert gates["unflagged_gate"]["mean"] > 1.2


def test_only_the_balanced_test_chooses_a_middling_weight():
    run = run_of("too-much")
    chosen = run.summary["chosen_weight"]
    assert chosen["id"] == 0 < chosen["balanced"] < chosen["ood"]
    assert run.codes[1] == "debias.choices"
    combined = [run.mean("ensemble_accuracy", entropy_weight=w) for w in (0.1, 1, 10)]
    assert max(combined) - min(combined) < 0.02

    chart = DEBIAS.figures(run.result)[0].figure
    ticks = [label.split("<br>")[0] for label in chart["layout"]["xaxis"]["ticktext"]]
    marked = {note["text"]: float(ticks[note["x"]]) for note in chart["layout"]["annotations"]}
    choosers = {"ID": "id", "OOD": "ood", "Validation": "validation"}
    assert marked == {f"<b>{name} chooses</b>": chosen[split] for name, split in choosers.items()}


@pytest.mark.parametrize(
    ("preset", "ood", "off_topic"), [("good-prior", 0.33, 0.63), ("smoothing", 0.75, 0)]
)
def test_the_product_removes_a_useful_prior_unless_the_table_is_smoothed(preset, ood, off_topic):
    run = run_of(preset)
    assert run.mean("ood_accuracy", method="bias_product") == pytest.approx(ood, abs=0.03)
    assert run.mean("off_topic", method="bias_product") == pytest.approx(off_topic, abs=0.05)


def test_a_model_that_beats_the_reference_by_avoiding_the_usual_answer_is_exposed():
    methods = ["learned_mixin_h", "unbiased"]
    settings = {"bias_model_noise": 0, "entropy_weights": [0.3], "methods": methods}
    run = compute(DEBIAS, task="vqa", seed=SEED, **settings)
    assert run.codes[0] == "debias.too-good"
    assert run.mean("id_accuracy", method="learned_mixin_h") < 1 / 3


@pytest.mark.parametrize("task", WORDED)
def test_in_words_plain_training_loses_20_points_and_a_method_wins_a_third_back(task, datasets):
    # On real reviews, the product wins back a third only on average over seeds.
    method = "learned_mixin" if task == "texts" else "bias_product"
    run = compute(DEBIAS, datasets, task=task, methods=["none", method], seed=SEED)
    home, away = (run.mean(f"{split}_accuracy", method="none") for split in ("id", "ood"))
    assert home - away >= 0.2
    assert run.mean("ood_accuracy", method=method) - away >= (home - away) / 3


def test_a_model_that_learnt_the_opposite_shortcut_is_not_said_to_have_recovered():
    run = compute(DEBIAS, task="distractor", methods=["none", "bias_product"], bias_model="learned")
    held = run.mean("id_accuracy", method="bias_product")
    assert held < run.mean("id_accuracy", method="none") - 0.15
    assert (
        f"no cure. It leans towards the opposite shortcut, and scores only {held:.0%}"
        in run.findings[0]
    )


def test_the_weak_model_finds_a_planted_word_whose_worth_vanishes_when_balanced(datasets):
    run = compute(DEBIAS, datasets, **PRESETS["unaided"], seed=SEED)
    first, *_, known = run.summary["cues"]
    assert (first["word"], known["kind"]) == ("honestly", "known")
    assert first["train"] > 0.7 > 0.2 > abs(first["test"])
    assert run.codes[1] == "debias.recovered"


def test_validation_chooses_a_middling_weight_and_the_test_flatters_its_own_choice():
    run = run_of("validation")
    chosen = run.summary["chosen_weight"]
    assert 0 < chosen["validation"] < chosen["ood"]
    fair, tuned = (
        run.mean("ood_accuracy", entropy_weight=chosen[s]) for s in ("validation", "ood")
    )
    assert run.summary["flattery"]["mean"] == pytest.approx(tuned - fair)
    assert f"flatters by {100 * (tuned - fair):.1f} points" in run.findings[0]
