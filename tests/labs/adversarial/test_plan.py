import pytest

from shiftlab.errors import SettingsError
from shiftlab.labs.adversarial.experiment import ADVERSARIAL
from shiftlab.labs.adversarial.methods import VARIANTS
from shiftlab.labs.request import request
from tests.labs.compute import NO_DATASETS, compute


def planned(**settings):
    return request(ADVERSARIAL, settings, NO_DATASETS)


def retrained(before, **changes):
    known = {trial.inputs for trial in planned(**before).trials}
    trials = planned(**before | changes).trials
    return {trial.labels["method"] for trial in trials if trial.inputs not in known}


def test_the_default_is_the_eleven_released_methods_with_repeat_zero_first():
    labels = [trial.labels for trial in planned().trials]
    assert [row["repeat"] for row in labels] == [0] * 11 + [1] * 11 + [2] * 11
    assert len({row["method"] for row in labels}) == 11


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
    (row,) = compute(ADVERSARIAL, dataset="moons", updates=10, repeats=1, **settings).rows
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
    settings = {"dataset": "toy_reviews", "dropout": 0.2, "updates": 10, "repeats": 1}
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
