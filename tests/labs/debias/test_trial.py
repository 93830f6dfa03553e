import tracemalloc

import numpy as np
import pytest

from shiftlab.engine.requests.request import request
from shiftlab.errors import SettingsError
from shiftlab.labs.debias import trial
from shiftlab.labs.debias.lab import DEBIAS
from shiftlab.labs.debias.methods import LOSSES
from shiftlab.labs.debias.probe import Question, ask
from shiftlab.labs.debias.tasks import TEST_SIZE, TESTS
from shiftlab.ml.debiasing.ensemble import Ensemble
from shiftlab.ml.network import predict
from tests.labs.compute import NO_DATASETS, compute


def planned(**settings):
    return request(DEBIAS, settings, NO_DATASETS)


def inputs_of(**settings):
    return [one.inputs for one in planned(repeats=1, **settings).trials]


@pytest.mark.parametrize("method", LOSSES.built_in)
def test_the_scores_follow_from_the_main_networks_weights_alone(method):
    [inputs] = inputs_of(task="vqa", methods=[method], steps=200)
    outcome = trial.train(inputs)
    W1, W2, a1, a2, _gate = np.split(outcome.weights["theta"], np.cumsum([16 * 32, 32 * 3, 32, 3]))
    for split in TESTS:
        rows = inputs.draw(split, TEST_SIZE)
        z = np.maximum(rows.x @ W1.reshape(16, 32) + a1, 0) @ W2.reshape(32, 3) + a2
        assert outcome.scores[f"{split}_accuracy"] == np.mean(z.argmax(axis=1) == rows.y)
    if LOSSES[method].mixes:  # so the table would have shown, had it been used
        assert outcome.scores["ensemble_accuracy"] != outcome.scores["id_accuracy"]


def test_the_worst_group_is_the_worst_of_each_label_with_and_against_the_marker():
    [inputs] = inputs_of(methods=["none"], steps=100)
    outcome, rows = trial.train(inputs), inputs.draw("balanced", TEST_SIZE)
    net = Ensemble.of(inputs.sizes(rows), outcome.weights["theta"]).net
    correct, agrees = predict(net, rows.x) == rows.y, rows.keys == rows.y
    groups = [(rows.y == y) & side for y in range(3) for side in (agrees, ~agrees)]
    assert outcome.scores["worst_group_accuracy"] == min(correct[rows].mean() for rows in groups)


def test_wrecking_the_table_and_the_gate_changes_no_prediction():
    [inputs] = inputs_of(methods=["learned_mixin_h"], steps=200)
    weights = trial.train(inputs).weights
    wrecked = {"theta": weights["theta"].copy(), "table": weights["table"][::-1]}
    wrecked["theta"][-33:] = 5
    for example in range(10):
        before, after = (
            ask(inputs, None, w, Question(example=example)) for w in (weights, wrecked)
        )
        assert (before["main"], before["prediction"]) == (after["main"], after["prediction"])
        assert before["bias"] != after["bias"]
        assert before["gate"] != after["gate"]


def test_the_table_is_the_same_whichever_model_trains_beside_it():
    tables = [
        trial.train(inputs).weights["table"] for inputs in inputs_of(task="vqa", steps=30)[1:5]
    ]
    assert all((table == tables[0]).all() for table in tables)


def test_the_reference_trains_on_the_same_sentences_without_the_shortcut():
    [inputs] = inputs_of(methods=["unbiased"])
    biased, fair = inputs.draw("train", 6000), inputs.draw("unbiased", 6000)
    np.testing.assert_array_equal(biased.x[:, :12], fair.x[:, :12])
    assert np.mean(fair.keys == fair.y) == pytest.approx(1 / 3, abs=0.02)
    assert not np.allclose(biased.noise[:9], inputs.draw("id", 9).noise)


def test_rows_stay_as_they_were_released():
    """If this fails on purpose, raise the training revision."""
    run = compute(DEBIAS, task="vqa", steps=100, repeats=1)
    assert [
        row["ood_accuracy"] for row in run.rows if row["method"] != "group_dro"
    ] == pytest.approx([0.136, 0.268, 0.388, 0.333, 0.456, 0.651], abs=0.003)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, (0.8, 0.35, 0, [0.005])),
        ({"task": "excluder"}, (0.03, 0.35, 0, [0.005])),
        ({"task": "dependent"}, (0.9, 0.35, 0, [0.005])),
        ({"task": "vqa"}, (0.8, 0.6, 0.1, [0.3])),
        ({"bias_model_noise": 0.1}, (0.8, 0.35, 0.1, [0.1])),
        ({"task": "vqa", "shared_answers": True}, (0.8, 0.6, 0, [0.005])),
        (
            {"task": "vqa", "signal_noise": 0.35, "entropy_weights": [0.005]},
            (0.8, 0.35, 0.1, [0.005]),
        ),
    ],
)
def test_defaults_follow_the_task(given, expected):
    names = "bias_strength", "signal_noise", "bias_model_noise", "entropy_weights"
    assert tuple(planned(**given).params[name] for name in names) == expected


def test_the_penalty_is_trained_once_for_each_weight_and_the_first_repeat_comes_first():
    run = planned(methods=["none", "learned_mixin_h"], entropy_weights=[1, 0.1], repeats=2)
    one_repeat = [("none", None), ("learned_mixin_h", 1), ("learned_mixin_h", 0.1)]
    assert [tuple(one.labels.values()) for one in run.trials] == [
        (*labels, repeat) for repeat in (0, 1) for labels in one_repeat
    ]


def test_a_setting_retrains_only_the_methods_that_it_affects():
    def retrained(**change):
        return {one.method for one in set(inputs_of(**change)) - set(inputs_of())}

    assert retrained(focus="gate") == retrained(entropy_weights=[0]) == set()
    assert retrained(entropy_weights=[0.005, 1]) == {"learned_mixin_h"}
    assert retrained(bias_model="learned") == set(LOSSES.built_in) - {"none", "unbiased"}
    assert retrained(bias_smoothing=0.1) == retrained(bias_model="learned") - {"group_dro"}
    assert retrained(weak_inputs=9, planted_word="x") == set()


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ({"shared_answers": True}, "shared_answers"),
        ({"dataset": "0" * 32}, "dataset needs the task texts"),
        ({"task": "texts", "dataset": "0" * 32}, "upload the file again"),
        ({"task": "texts", "planted_word": "two words"}, "planted_word"),
        ({"task": "texts", "train_size": 1000}, "train_size must be at most 588"),
        ({"task": "texts", "test_source": "ebay"}, "test_source"),
        ({"entropy_weights": [-1]}, "entropy_weights"),
        ({"entropy_weights": [1, 1]}, "entropy_weights"),
        ({"steps": 10_000, "repeats": 20}, "steps"),
    ],
)
def test_bad_settings_are_refused_by_name(given, name):
    with pytest.raises(SettingsError, match=name):
        planned(**given)


def test_the_largest_trial_is_accepted_and_needs_little_memory():
    largest = {"task": "vqa", "shared_answers": True, "hidden": 256, "train_size": 20_000}
    [inputs] = inputs_of(**largest, methods=["learned_mixin_h"], steps=10_000)
    tracemalloc.start()
    try:
        trial.train(inputs.model_copy(update={"steps": 20}))
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
