"""The attack's own settings, the checks for masked gradients, and TRADES's weights."""

from dataclasses import replace

import pytest

from shiftlab.engine.requests.request import overrides, request
from shiftlab.labs.adversarial.checklist import CHECKS
from shiftlab.labs.adversarial.lab import ADVERSARIAL
from shiftlab.labs.adversarial.methods import ATTACKS
from tests.labs.compute import NO_DATASETS, compute
from tests.labs.drawn import drawn

SMALL = {"methods": ["fgsm"], "updates": 60, "hidden": 32, "repeats": 1, "attack": "pgd"}
SOUND = {
    "clean_accuracy": 0.95, "fgsm_accuracy": 0.6, "pgd_accuracy": 0.5, "gradient_accuracy": 0.5,
    "transfer_accuracy": 0.7, "search_accuracy": 0.55, "sampled_accuracy": 0.5,
    "doubled_accuracy": 0.1, "unbounded_accuracy": 0.0,
}  # fmt: skip


def row(**settings):
    [only] = compute(ADVERSARIAL, **SMALL | settings).rows
    return only


def test_the_attack_has_the_training_radius_until_it_is_given_its_own():
    usual, wider = row(), row(attack_epsilon=0.3)
    assert row(attack_epsilon=0.15) == usual
    assert wider["robust_accuracy"] < usual["robust_accuracy"] - 0.2
    assert (wider["clean_loss"], wider["train_epsilon"]) == (usual["clean_loss"], 0.15)


def test_a_runs_settings_say_whether_the_attack_follows_the_training_radius():
    following, fixed = (
        request(ADVERSARIAL, given, NO_DATASETS).params for given in ({}, {"attack_epsilon": 0.15})
    )
    for params, radius in (following, 0.3), (fixed, 0.15):
        given = overrides(ADVERSARIAL, params, NO_DATASETS)
        for again in params, given:
            trials = request(ADVERSARIAL, again | {"epsilon": 0.3}, NO_DATASETS).trials
            assert {trial.inputs.attack_radius for trial in trials} == {radius}


def test_each_setting_of_the_attack_changes_its_strength():
    def robust(**settings):
        return row(**settings)["robust_accuracy"]

    assert robust(attack_norm="L2") > robust() + 0.2
    assert robust(attack_steps=1) > robust(attack_steps=1, attack_restarts=5)
    assert robust(attack_steps=1) > robust() > robust(attack="strong")
    assert robust(attack="fgsm") == row()["fgsm_accuracy"]
    assert row(attack="strong")["pgd_accuracy"] == robust()


def test_the_page_names_both_radii_and_draws_and_probes_at_the_attacks():
    run = compute(ADVERSARIAL, **SMALL, attack_epsilon=0.3)
    assert "an L∞ radius of 0.15, and the attack uses an L∞ radius of 0.3" in " ".join(run.findings)
    curve = drawn(run)["radius"].figure["data"][0]
    assert curve["y"][curve["x"].index(0.3)] == pytest.approx(run.mean("robust_accuracy"))
    assert ADVERSARIAL.probe.form(run.result).input["epsilon"] == 0.3


@pytest.mark.parametrize("settings", [{"attack": "strong"}, {"attack_norm": "L2"}])
def test_the_probe_makes_the_runs_attack(settings):
    run = compute(ADVERSARIAL, **SMALL | settings)
    answer = run.probe(0, **ADVERSARIAL.probe.form(run.result).input)
    assert answer["perturbation"] == run.analysis.details["specimens"]["fgsm"]["perturbation"]


@pytest.mark.parametrize("attack", ["pgd", "strong"])
def test_accuracy_under_any_attack_is_called_an_upper_bound(attack):
    run = compute(ADVERSARIAL, **SMALL | {"attack": attack})
    assert "upper bound" in " ".join(run.findings)
    assert "upper bound" in drawn(run)["accuracies"].caption


@pytest.mark.parametrize(
    ("robust", "code"), [(0.4, "stronger"), (0.5, "beside-pgd"), (0.6, "weaker")]
)
def test_another_attack_is_set_beside_pgd(robust, code):
    run = compute(ADVERSARIAL, **SMALL | {"dataset": "moons", "repeats": 3, "attack": "transfer"})
    run = run.rescored(lambda row: {"robust_accuracy": robust, "pgd_accuracy": 0.5})
    assert run.codes[1] == f"adversarial.{code}"


def test_the_default_attack_is_the_strong_one_in_every_preset_but_the_one_about_a_weak_attack():
    presets = [("default", {}), *((one.id, one.settings) for one in ADVERSARIAL.presets)]
    attacks = {
        id: request(ADVERSARIAL, given, NO_DATASETS).params["attack"] for id, given in presets
    }
    assert {id for id, attack in attacks.items() if attack != "strong"} == {"masking"}


def test_the_curve_by_radius_uses_the_strong_attack_too():
    strong = SMALL | {"attack": "strong", "attack_steps": 3}
    curve = drawn(compute(ADVERSARIAL, **strong))["radius"].figure["data"][0]
    drawn_at = dict(zip(curve["x"], curve["y"], strict=True))
    assert curve["y"] == sorted(curve["y"], reverse=True)
    for radius in 0.1, 0.15, 0.225:
        there = row(**strong, attack_epsilon=radius)
        assert drawn_at[radius] == pytest.approx(there["robust_accuracy"], abs=0.012)
        assert drawn_at[radius] < there["pgd_accuracy"]


@pytest.mark.parametrize("attack", ["strong", "random_search"])
def test_the_checklist_examines_the_chosen_attack(attack):
    chosen = SMALL | {"attack": attack, "attack_steps": 2}
    run = compute(ADVERSARIAL, **chosen, focus="masking")
    assert run.mean("gradient_accuracy") == run.mean("robust_accuracy") != run.mean("pgd_accuracy")
    assert run.mean("doubled_accuracy") == row(**chosen, attack_epsilon=0.3)["robust_accuracy"]
    assert ATTACKS[attack].label in run.findings[0]
    assert ATTACKS[attack].label in drawn(run)["checklist"].caption
    steps = run.summary["checklist"]["fgsm"]["steps"]
    assert steps == ("passed" if attack == "strong" else "failed")


def test_an_unfinished_run_shows_no_checklist():
    unfinished = replace(checked(lambda repeat: {}).result, finished=False)
    assert "checklist" not in [chart.id for chart in ADVERSARIAL.figures(unfinished)]


def checked(changes):
    run = compute(ADVERSARIAL, **SMALL | {"dataset": "moons", "repeats": 3}, focus="masking")
    return run.rescored(lambda row: SOUND | changes(row["repeat"]))


@pytest.mark.parametrize(
    ("check", "scores", "code"),
    [
        ("steps", {"fgsm_accuracy": 0.3}, "masked"),
        ("transfer", {"transfer_accuracy": 0.3}, "masked"),
        ("search", {"search_accuracy": 0.3}, "masked"),
        ("sampling", {"sampled_accuracy": 0.3}, "masked"),
        ("radius", {"doubled_accuracy": 0.7}, "misled"),
        ("unbounded", {"unbounded_accuracy": 0.2}, "misled"),
    ],
)
def test_each_sign_of_masking_fails_its_own_check_alone(check, scores, code):
    run = checked(lambda repeat: scores)
    assert run.summary["checklist"]["fgsm"] == dict.fromkeys(CHECKS, "passed") | {check: "failed"}
    assert run.codes[0] == f"adversarial.{code}"
    passed, failed = drawn(run)["checklist"].figure["data"]
    assert [name.replace("<br>", " ") for name in failed["y"]] == [CHECKS[check].expectation]
    assert [">" in text for text in failed["text"] + passed["text"]] == [True] + [False] * 5


@pytest.mark.parametrize(
    ("searched", "code"), [([0.49] * 3, "unmasked"), ([0.3, 0.5, 0.55], "perhaps-masked")]
)
def test_a_small_or_unsteady_gap_fails_no_check(searched, code):
    run = checked(lambda repeat: {"search_accuracy": searched[repeat]})
    assert run.codes[0] == f"adversarial.{code}"


def test_trades_trains_a_model_for_each_weight_and_joins_them_in_order():
    settings = {"methods": ["standard", "trades"], "trades_weights": [6, 0], "focus": "trade_off"}
    run = compute(ADVERSARIAL, **SMALL | settings)
    assert [row["trades_weight"] for row in run.rows] == [None, 0, 6]
    assert list(run.summary["by_method"]) == ["standard", "trades-0", "trades-6"]
    standard, unweighted, weighted = (row["robust_accuracy"] for row in run.rows)
    assert standard == pytest.approx(unweighted, abs=0.02)
    assert weighted > standard + 0.1
    curve = drawn(run)["trade_off"].figure["data"][1]
    assert (curve["name"], curve["y"]) == ("TRADES", [unweighted, weighted])
    assert curve["x"] == [row["clean_accuracy"] for row in run.rows[1:]]


def test_a_weight_that_costs_robustness_too_is_pointed_out():
    settings = {"dataset": "moons", "methods": ["trades"], "trades_weights": [1, 6, 30]}
    run = compute(ADVERSARIAL, **settings, updates=10, focus="trade_off", attack="fgsm")
    robust = {1: 0.5, 6: 0.7, 30: 0.6}
    run = run.rescored(
        lambda row: {"clean_accuracy": 0.9, "robust_accuracy": robust[row["trades_weight"]]}
    )
    assert run.codes[:2] == ["adversarial.traded", "adversarial.peaked"]
    assert "70.0% at β = 6" in run.findings[1]


def test_the_attacks_radius_can_be_swept_and_a_grid_keeps_each_weight_of_trades(app):
    small = SMALL | {"methods": ["trades"], "trades_weights": [1, 6], "updates": 10}
    with app.client() as client, app.http() as http:
        grid = client.grid("adversarial", {"attack_epsilon": [0.2, 0.1]}, **small)
        assert [list(curve.x) for curve in grid.figure.data] == [[0.1, 0.2]] * 2
        asked = {"setting": "attack_epsilon", "runs": ",".join(run.id for run in grid.runs)}
        [swept] = http.get("/api/v1/sweeps/figures", params=asked).json()
        assert swept["figure"]["data"][0]["x"] == [0.1, 0.2]
