"""What the methods achieve, as means over five repeats. Nothing was tuned on this seed."""

import pytest

from shiftlab.labs.adversarial.lab import ADVERSARIAL
from tests.labs.compute import compute
from tests.labs.presets import assert_headline_holds, datasets_for, presets_of

SEED = 2718
PRESETS = presets_of(ADVERSARIAL)
# Tests that read no accuracy under attack use the quickest one on these.
UNATTACKED = ("few-digits", "all-digits", "few-labels", "shift", "swaps")
PRESETS |= {preset: PRESETS[preset] | {"attack": "fgsm"} for preset in UNATTACKED}


def five(**settings):
    return compute(ADVERSARIAL, **{**settings, "repeats": 5, "seed": SEED})


def whole(preset):
    return compute(ADVERSARIAL, **PRESETS[preset], seed=SEED)


def robust(dataset, method):
    return five(dataset=dataset, methods=[method]).mean("robust_accuracy")


def test_on_digits_only_a_real_attack_teaches_robustness():
    assert robust("handwritten", "standard") <= 0.10
    assert robust("handwritten", "noise") <= 0.25
    assert robust("handwritten", "pgd") >= 0.65
    assert five(methods=["pgd"]).mean("pgd_accuracy") >= 0.68


@pytest.mark.parametrize(
    ("method", "margin"),
    [("yopo", 0.06), ("freelb", 0.06), ("smart", 0.06), ("llr", 0.06), ("free_at", 0.10)],
)
def test_on_digits_the_other_methods_come_close_to_pgd(method, margin):
    assert abs(robust("handwritten", method) - robust("handwritten", "pgd")) <= margin


def test_on_text_standard_training_is_fragile():
    assert robust("toy_reviews", "standard") <= 0.30


@pytest.mark.parametrize(
    ("method", "least"), [("pgd", 0.95), ("free_at", 0.88), ("yopo", 0.88), ("freelb", 0.88)]
)
def test_on_text_adversarial_training_nears_the_ceiling(method, least):
    assert robust("toy_reviews", method) >= least


def test_on_moons_pgd_is_well_above_standard_training():
    assert robust("moons", "pgd") >= robust("moons", "standard") + 0.15


def test_vat_learns_the_moons_from_eight_labels():
    run = five(**PRESETS["few-labels"])
    assert run.mean("clean_accuracy", method="vat") >= 0.97
    assert run.mean("clean_accuracy", method="standard") < 0.92
    assert run.findings[0].startswith("VAT scores")


def test_a_small_radius_raises_clean_accuracy_with_few_labels_and_a_large_one_lowers_it():
    def gain(run, method):
        return run.mean("clean_accuracy", method=method) - run.mean(
            "clean_accuracy", method="standard"
        )

    few, every = whole("few-digits"), whole("all-digits")
    assert 0.005 < gain(few, "pgd") < 0.025
    assert 0.035 < gain(few, "vat") < 0.07
    assert few.findings[0].endswith("a clear gain.")
    assert every.findings[0].endswith("a clear loss.")


def test_yopo_matches_pgd_with_m_times_n_steps_in_a_third_of_the_passes():
    run = five(**PRESETS["yopo"])
    pgd, yopo = run.summary["by_method"].values()
    assert (pgd["passes"], yopo["passes"]) == (16_000, 5000)
    assert abs(yopo["robust_accuracy"]["mean"] - pgd["robust_accuracy"]["mean"]) < 0.02


def test_sharing_the_dropout_mask_helps_freelb():
    run = five(**PRESETS["dropout"])
    shared, fresh = (run.mean("robust_accuracy", variant=v) for v in ("shared_mask", "fresh_masks"))
    assert 0.01 < shared - fresh < 0.05


def test_a_rescaled_table_fakes_robustness_unless_it_is_normalised():
    run = five(**PRESETS["rescale"])
    assert run.mean("robust_accuracy", variant="raw") < 0.4
    assert run.mean("rescaled_robust_accuracy", variant="raw") > 0.9
    unchanged = pytest.approx(run.mean("robust_accuracy", variant="normalised"), abs=0.005)
    assert run.mean("rescaled_robust_accuracy", variant="normalised") == unchanged
    assert run.codes[1] == "adversarial.normalised"


def test_robustness_to_attack_is_not_robustness_to_shift():
    run = whole("shift")
    standard, pgd = (run.mean("ood_accuracy", method=m) for m in ("standard", "pgd"))
    assert abs(pgd - standard) < 0.02


def test_the_gain_under_word_swaps_vanishes_without_label_noise():
    run = five(**PRESETS["swaps"])

    def gain(variant):
        standard, pgd = (
            run.mean("swap_accuracy", method=m, variant=variant) for m in ("standard", "pgd")
        )
        return pgd - standard

    assert gain("label_noise") > 0.1
    assert abs(gain("no_label_noise")) < 0.02


def test_training_on_fgsm_alone_fools_only_fgsm():
    run = five(**{**PRESETS["one-step"], "methods": ["fgsm"]})
    assert run.mean("fgsm_accuracy") > 0.3
    assert run.mean("robust_accuracy") < 0.1


def test_two_steps_of_pgd_match_yopo_and_freelb_at_the_same_cost():
    by_method = five(**PRESETS["same-cost"]).summary["by_method"]
    pgd = by_method["pgd"]
    for other in (by_method["yopo"], by_method["freelb"]):
        assert other["passes"] == pgd["passes"]
        assert abs(other["robust_accuracy"]["mean"] - pgd["robust_accuracy"]["mean"]) < 0.04


# These are cut down to the models that the other tests train, since the rest take minutes.
SHORTENED = {
    "dropout": {"repeats": 5},
    "one-step": {"methods": ["fgsm"]},
    "strong": {"methods": ["standard", "pgd"]},
    "trades": {"methods": ["trades"], "trades_weights": [0.01, 6], "repeats": 3},
    "real-line": {"methods": ["standard", "fgm"], "repeats": 2, "attack_steps": 2},
}


@pytest.mark.parametrize("preset", PRESETS)
def test_a_presets_headline_answers_its_question(preset, request):
    settings = PRESETS[preset] | SHORTENED.get(preset, {})
    run = compute(ADVERSARIAL, datasets_for(settings, request), **settings, seed=SEED)
    assert_headline_holds(run, preset)


def test_the_probe_opens_on_a_digit_that_fools_only_the_standard_model():
    run = five(methods=["standard", "pgd"])
    form = ADVERSARIAL.probe.form(run.result)
    assert [run.rows[row]["method"] for row in form.rows] == ["standard", "pgd"]
    standard, pgd = (run.probe(row, **form.input) for row in form.rows)
    assert standard["input"] == pgd["input"]
    assert standard["clean_prediction"] == form.input["digit"] != standard["attacked_prediction"]
    assert pgd["attacked_prediction"] == form.input["digit"]
