import json

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from shiftlab.engine.requests.request import overrides, request
from shiftlab.errors import SettingsError
from shiftlab.labs.line import tasks
from shiftlab.labs.line.lab import LINE
from shiftlab.labs.line.trial import train
from tests.labs.compute import NO_DATASETS, compute
from tests.labs.drawn import drawn

GOLDEN = [0.614, 0.6685, 0.5855, 0.551, 0.6215, 0.7965, 0.8065]
QUICK = {"repeats": 2, "sizes": [8, 32, 128], "mixture_sizes": [128], "test_size": 400}


def trials(**settings):
    return {trial.inputs for trial in request(LINE, settings, NO_DATASETS).trials}


@pytest.mark.parametrize(
    ("model", "options", "estimator"),
    [
        ("naive_bayes", {"token_pattern": r"\w+"}, MultinomialNB()),
        ("bow_logreg", {"token_pattern": r"\w+"}, LogisticRegression(C=5, tol=1e-9, max_iter=999)),
        (
            "char3_logreg",
            {"analyzer": "char_wb", "ngram_range": (3, 3)},
            LogisticRegression(C=5, tol=1e-9, max_iter=999),
        ),
    ],
)
def test_a_trial_scores_like_a_scikit_learn_pipeline_on_the_written_texts(
    model, options, estimator
):
    [inputs] = trials(repeats=1, models=[model], sizes=[200], mixtures=[{"A": 1}],
                      mixture_models=[model], mixture_sizes=[200])  # fmt: skip

    def written(purpose, source, n):
        reviews = tasks.toy(inputs.draw, purpose, source, n)
        return [reviews.text(row).replace(".", "") for row in range(n)], reviews.labels

    theirs = make_pipeline(CountVectorizer(**options), estimator).fit(*written("train", "A", 200))
    expected = [theirs.score(*written("test", source, 2000)) for source in "AB"]
    assert list(train(inputs, None).scores.values()) == pytest.approx(expected, abs=0.002)


def test_rows_are_those_of_this_training_revision():
    run = compute(LINE, repeats=1, sizes=[32], mixtures=[{"A": 0.5, "C": 0.5}], mixture_sizes=[64])
    assert LINE.training.revision == 1
    assert [row["ood_accuracy"] for row in run.rows] == pytest.approx(GOLDEN, abs=0.004)


def test_a_repeat_has_71_rows_of_which_four_share_a_trial():
    assert len(request(LINE, {"repeats": 1}, NO_DATASETS).trials) == 71
    assert len(trials(repeats=1)) == 67


def test_only_new_models_are_trained_when_settings_change():
    assert trials(scale="probit") == trials()
    assert len(trials(sizes=[8, 16, 32, 64, 128, 256, 512, 1024]) - trials()) == 5 * 3
    assert trials(models=["mlp"], repeats=2) < trials()
    assert trials(test_source="C", unseen_share=0.1) == trials(test_source="C")


def test_equal_settings_written_differently_are_one_run():
    given = {"sizes": [1024, 256, 128, 64, 32, 16, 8], "mixture_models": ["mlp", "bow_logreg"]}
    assert overrides(LINE, request(LINE, given, NO_DATASETS).params, NO_DATASETS) == {}
    first, second = (
        request(LINE, {"mixtures": [mixture]}, NO_DATASETS).params
        for mixture in ({"C": 1, "A": 0}, {"C": 1.0})
    )
    assert json.dumps(first) == json.dumps(second)


def test_a_mixture_holds_exactly_its_size():
    mixed = trials(mixtures=[dict.fromkeys("ACD", 0.333)], mixture_sizes=[2, 100], repeats=1)
    assert {(("A", 1), ("C", 1)), (("A", 34), ("C", 33), ("D", 33))} < {t.parts for t in mixed}


@pytest.mark.parametrize(
    ("settings", "name", "words"),
    [
        ({"mixtures": [{"A": 0.5, "C": 0.4}]}, "mixtures", "sum to 0.9"),
        ({"mixtures": [{"A": 0.5, "E": 0.5}]}, "mixtures", "names E"),
        ({"mixtures": [{"A": 1}, {"A": 1, "C": 0}]}, "mixtures", "repeats"),
        ({"mixtures": [{"A": 1.5, "C": -0.5}]}, "mixtures", "from 0 to 1"),
        ({"mixtures": []}, "mixtures", "1 to 10"),
        ({"sizes": [0]}, "sizes", "from 2 to 50000"),
        ({"test_source": "yelp"}, "test_source", "A, B, C, D"),
        ({"dataset": "0" * 32}, "dataset", "upload"),
        ({"dataset": "real_reviews", "sizes": [701]}, "sizes", "at most 700"),
        ({"dataset": "real_reviews", "mixture_sizes": [701]}, "mixture_sizes", "at most 700"),
        ({"dataset": "real_reviews", "test_size": 600}, "test_size", "at most 490"),
        ({"repeats": 20, "mixture_sizes": [9, 99, 999, 9999]}, "repeats", "limit"),
    ],
)
def test_settings_that_do_not_fit_are_refused_by_name(settings, name, words):
    with pytest.raises(SettingsError) as refused:
        request(LINE, settings, NO_DATASETS)
    assert words in refused.value.errors[name]


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"sizes": [64], "models": ["mlp"]}, "line.no_line"),
        ({"sizes": [2, 3], "repeats": 4}, "line.one_class"),
        ({"label_noise": 0.5}, "line.guessing"),
        ({"label_noise": 0.0, "sizes": [8, 32, 4096]}, "line.ceiling"),
        ({"unseen_share": 1.0}, "line.loose"),
        ({"train_source": "B", "test_source": "B"}, "line.no_shift"),
        ({"test_size": 4}, "line.small_test"),
        ({"mixtures": [{"C": 1}], "mixture_sizes": [300]}, "line.raised"),
        ({"train_source": "C"}, "line.change"),
        ({"repeats": 1, "scale": "linear"}, "one-repeat"),
        ({"scale": "probit"}, "line.gain"),
    ],
)
def test_degenerate_settings_are_explained(settings, code):
    run = compute(LINE, **{**QUICK, **settings})
    assert code in run.codes
    assert "scatter" in drawn(run)


def test_without_a_line_there_is_no_effective_robustness():
    run = compute(LINE, **{**QUICK, "sizes": [64], "models": ["mlp"]})
    assert run.summary["slope"] is None
    assert {row["effective_robustness"] for row in run.rows} == {None}


@pytest.mark.parametrize("preset", LINE.presets, ids=lambda preset: preset.id)
def test_a_preset_with_five_repeats_costs_under_thirty_seconds(preset):
    assert request(LINE, {**preset.settings, "repeats": 5}, NO_DATASETS).seconds < 30
