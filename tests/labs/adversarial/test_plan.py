import numpy as np
import pytest

from shiftlab.engine.requests.request import request
from shiftlab.errors import SettingsError
from shiftlab.labs.adversarial import plan
from shiftlab.labs.adversarial.lab import ADVERSARIAL
from shiftlab.labs.adversarial.methods import DEFENCES, VARIANTS
from shiftlab.labs.adversarial.trial import training_states
from shiftlab.ml.adversarial.batch import PassCounts
from tests.labs.compute import NO_DATASETS, compute

QUICK = {"updates": 10, "repeats": 1, "attack": "fgsm"}


def planned(**settings):
    return request(ADVERSARIAL, settings, NO_DATASETS)


def retrained(before, **changes):
    known = {trial.inputs for trial in planned(**before).trials}
    trials = planned(**before | changes).trials
    return {trial.labels["method"] for trial in trials if trial.inputs not in known}


def test_the_default_is_every_method_with_standard_training_as_the_control():
    trials = planned(repeats=1).trials
    assert [trial.labels["method"] for trial in trials] == DEFENCES.built_in
    assert [trial.labels["method"] for trial in trials if trial.control] == ["standard"]


STILL = {"epsilon": 0, "attack_epsilon": 0.1}
# Settings under which a change can make no difference, and that change.
IDLE = [
    ({"attack": "fgsm"}, {"attack_steps": 5, "attack_restarts": 3}),
    ({"attack_epsilon": 0}, {"attack": "targeted", "attack_steps": 5, "attack_norm": "L2"}),
    ({}, {"attack_epsilon": 0.15, "attack_norm": "Linf", "focus": "cost"}),
    ({"methods": ["standard"], "dataset": "toy_reviews"}, {"warm_up": 0.2, "perturb_table": True}),
    ({"methods": ["standard"], "attack_epsilon": 0.1}, {"epsilon": 0.3}),
    ({"methods": ["standard"]}, {"pgd_steps": 2, "trades_weights": [1], "label_noise": 0.2}),
    ({"methods": ["pgd"], "labelled": 50}, {"train_size": 100, "shared_dropout_mask": False}),
    ({"updates": 10}, {"warm_up": 0.1}),
    ({"yopo_passes": 1}, {"yopo_inner_steps": 9, "yopo_step": 1}),
    ({"freelb_steps": 1}, {"freelb_unprojected": True}),
    (
        {
            "methods": ["noise", "yopo", "freelb"],
            "yopo_passes": 1,
            "freelb_steps": 1,
            "dropout": 0.2,
        },
        {"shared_dropout_mask": False},
    ),
    (STILL, {"warm_up": 0.5, "free_at_reset": True, "yopo_step": 1, "freelb_start": 1}),
    (STILL, {"smart_weight": 3, "vat_weight": 3, "llr_weight": 3, "llr_slope_weight": 3}),
]


@pytest.mark.parametrize(("settings", "change"), IDLE)
def test_a_setting_that_can_have_no_effect_is_not_in_a_trials_inputs(settings, change):
    assert retrained(settings, **change) == set()


@pytest.mark.parametrize(("settings", "change"), IDLE[-6:])
def test_leaving_an_idle_setting_out_changes_no_model(settings, change, monkeypatch):
    def models():
        given = {"updates": 10, "hidden": 4, "repeats": 1} | settings | change
        states = (training_states(t.inputs, None, PassCounts()) for t in planned(**given).trials)
        return [list(one)[-1].model.theta for one in states]

    without = models()
    monkeypatch.setattr(plan, "_idle", lambda params, key: [])
    np.testing.assert_equal(models(), without)


def test_a_grid_knows_the_line_makers_by_their_shares_of_the_settings():
    def roles(**settings):
        run = planned(methods=["pgd"], focus="line", repeats=1, **settings)
        return [ADVERSARIAL.arms.roles(run.resolved.params, trial.labels) for trial in run.trials]

    assert roles(hidden=16) == roles(hidden=64, train_size=400)
    assert len(set(map(str, roles()))) == 7


@pytest.mark.parametrize(
    ("settings", "forward", "backward"),
    [
        ({"methods": ["standard"]}, 1, 1),
        ({"methods": ["noise"]}, 1, 1),
        ({"methods": ["fgsm"]}, 2, 2),
        ({"methods": ["fgm"]}, 2, 2),
        ({"methods": ["pgd"], "pgd_steps": 5}, 5 + 1, 5 + 1),
        ({"methods": ["pgd"], "pgd_steps": 5, "pgd_add_clean": True}, 5 + 2, 5 + 2),
        ({"methods": ["free_at"], "free_at_replays": 3}, 1, 1),
        ({"methods": ["yopo"], "yopo_passes": 5}, 5, 5),
        ({"methods": ["freelb"], "freelb_steps": 4}, 4, 4),
        ({"methods": ["smart"], "smart_steps": 3}, 3 + 2, 3 + 2),
        ({"methods": ["smart"], "smart_steps": 3, "smart_proximal": True}, 3 + 3, 3 + 2),
        ({"methods": ["trades"], "trades_steps": 3}, 3 + 2, 3 + 2),
        ({"methods": ["vat"]}, 3, 3),
        ({"methods": ["vat"], "labelled": 8}, 4, 3),
        ({"methods": ["llr"], "llr_steps": 4}, 4 + 3, 4 + 4),
    ],
)
def test_passes_are_counted_for_each_update(settings, forward, backward):
    (row,) = compute(ADVERSARIAL, dataset="moons", **QUICK, **settings).rows
    assert (row["updates"], row["forward_passes"]) == (10, 10 * forward)
    assert row["backward_passes"] == 10 * backward
    assert row["first_layer_steps"] == (10 * 4 * 3 if row["method"] == "yopo" else 0)


def test_a_setting_retrains_only_the_models_that_it_affects():
    assert retrained({}, pgd_steps=3, llr_weight=1) == {"pgd", "llr"}
    assert retrained({"methods": ["pgd"]}, methods=["fgm", "pgd"], focus="cost") == {"fgm"}
    assert retrained({}, label_noise=0.2, perturb_table=True, shared_dropout_mask=False) == set()
    assert retrained({"labelled": 50, "train_size": 100}, train_size=200) == {"vat"}
    assert "standard" not in retrained({"dataset": "toy_reviews"}, warm_up=0, perturb_table=True)


@pytest.mark.parametrize("switch", VARIANTS)
def test_each_switch_can_be_tried_both_ways_and_changes_the_model(switch):
    method = next((m for m in ("fgsm", "free_at", "freelb", "smart") if m in switch), "pgd")
    settings = {"dataset": "toy_reviews", "dropout": 0.2, **QUICK}
    first, second = compute(ADVERSARIAL, methods=[method], compare=switch, **settings).rows
    assert {first["variant"], second["variant"]} == set(VARIANTS[switch])
    assert first["clean_loss"] != second["clean_loss"]
    assert compute(ADVERSARIAL, methods=[method], **settings).rows == [first | {"variant": None}]


def test_defaults_follow_the_data_set_unless_they_are_given():
    params = planned(dataset="toy_reviews", updates=50, train_size=100).params
    assert [params[name] for name in ("epsilon", "updates", "labelled")] == [0.8, 50, 100]
    assert planned(dataset="moons").params["updates"] == 800
    assert planned(dataset="moons", labelled=8).params["updates"] == 1500


def test_settings_without_effect_are_hidden():
    unused = planned(methods=["pgd"]).resolved.unused
    assert {"yopo_passes", "normalize_embeddings", "shared_dropout_mask"} <= set(unused)
    assert "pgd_steps" not in unused
    assert set(unused) <= set(ADVERSARIAL.settings.model_fields)


def test_fgm_and_vat_are_labelled_with_their_own_ball_on_pixels():
    rows = [trial.labels for trial in planned(epsilon=0.3, repeats=1).trials]
    balls = {row["method"]: (row["train_norm"], row["train_epsilon"]) for row in rows}
    assert balls["fgm"] == balls["vat"] == ("L2", 1.6)
    assert balls["pgd"] == ("Linf", 0.3)


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"dataset": "moons", "labelled": 201}, "labelled"),
        ({"focus": "swaps"}, "focus"),
        ({"dataset": "moons", "compare": "perturb_table"}, "compare"),
        ({"train_size": 1298}, "train_size"),
        ({"dataset": "real_reviews", "train_size": 701}, "train_size"),
        ({"dataset": "real_reviews", "test_source": "B"}, "test_source"),
        ({"dataset": "real_reviews", "focus": "swaps"}, "focus"),
        ({"dataset": "toy_reviews", "test_source": "C"}, "test_source"),
        ({"dataset": "0123456789abcdef"}, "dataset"),
        ({"attack": "strong", "attack_steps": 200, "attack_restarts": 10}, "attack_restarts"),
        ({"methods": []}, "methods"),
        ({"updates": 5000, "pgd_steps": 40}, "pgd_steps"),
    ],
)
def test_settings_that_do_not_fit_are_refused_by_name(settings, name):
    with pytest.raises(SettingsError) as refusal:
        planned(**settings)
    assert name in refusal.value.errors
