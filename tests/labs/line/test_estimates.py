import numpy as np
import pytest

from benchmarks.honesty import random_labels, real_reviews, uploaded
from benchmarks.off_the_line import changed_shares
from shiftlab.engine.requests.request import request
from shiftlab.errors import SettingsError
from shiftlab.labs.line.lab import LINE
from tests.labs.compute import compute
from tests.labs.drawn import drawn
from tests.labs.presets import assert_headline_holds, presets_of

QUICK = {"models": ["bow_logreg", "naive_bayes", "centroid"], "mixture_models": ["naive_bayes"]}


def column(run, name):
    return [row[name] for row in run.rows]


@pytest.fixture(scope="module")
def runs(datasets):
    presets = presets_of(LINE)
    chosen = {id: presets[id] for id in ("no-labels", "labels-revealed")}
    chosen["used"] = {**presets["real-reviews"], "mixtures": [{"imdb": 1}]}
    return {id: compute(LINE, datasets, **settings, **QUICK) for id, settings in chosen.items()}


@pytest.fixture(scope="module")
def unlabelled(datasets):
    """IMDb with its labels, and Amazon without."""
    table = real_reviews(datasets)
    rows = [(table.texts[i], table.labels[i], "films") for i in np.flatnonzero(table.sources == 0)]
    rows += [(table.texts[i], "", "phones") for i in np.flatnonzero(table.sources == 2)]
    return uploaded(datasets, "texts", ["text", "label", "source"], rows[::-1])


@pytest.mark.parametrize("preset", ["no-labels", "labels-revealed"])
def test_a_presets_headline_answers_its_question(runs, preset):
    assert_headline_holds(runs[preset], preset)


def test_an_estimate_is_given_only_beside_the_usual_accuracies(runs):
    hidden, revealed, used = runs.values()
    assert set(column(hidden, "ood_accuracy")) == {None}
    assert set(column(hidden, "ood_estimate")) == {None}
    assert hidden.summary["agreement"] == revealed.summary["agreement"]
    assert "line.found_for_networks" in revealed.codes
    assert column(revealed, "ood_accuracy") == column(used, "ood_accuracy")
    assert "ood_estimate" not in used.rows[0]
    error = revealed.summary["estimate_error"]
    assert abs(error["bias"]) <= error["mean_absolute"] < 0.07
    assert list(drawn(revealed))[:3] == ["estimates", "agreement", "scatter"]


def test_hidden_labels_show_nowhere(runs):
    run = runs["no-labels"]
    assert list(drawn(run)) == ["agreement", "words"]
    assert [test["source"] for test in run.probe(0)["tests"]] == ["imdb"]
    shown = {one["source"]: one["texts"] for one in run.analysis.details["examples"]}
    assert {text["label"] for text in shown["yelp"]} == {None}
    assert [measure.id for measure in LINE.measures(run.result)] == ["id_accuracy"]


def test_an_uploads_source_without_labels_gets_agreements_and_no_accuracy(datasets, unlabelled):
    run = compute(LINE, datasets, **unlabelled, **QUICK, ood_labels="used")
    params = run.request.params
    assert (params["train_source"], params["test_source"]) == ("films", "phones")
    assert (params["ood_labels"], params["mixtures"]) == ("hidden", [{"films": 1}])
    assert set(column(run, "ood_accuracy")) == {None}
    assert set(column(run, "ood_estimate")) == set(column(run, "ood_balanced_accuracy")) == {None}
    assert run.codes == ["line.no_estimate", "line.agreement_is_not_accuracy"]
    assert drawn(run)


def test_hidden_labels_do_not_give_their_shares_away(datasets):
    table = changed_shares(datasets, np.random.default_rng(0))
    run = compute(LINE, datasets, **table, **QUICK, sizes=[1000], repeats=1, ood_labels="hidden")
    assert run.codes[0] == "line.no_estimate"
    assert "15%" not in " ".join(run.findings)


@pytest.mark.parametrize("setting", [{"train_source": "phones"}, {"mixtures": [{"phones": 1}]}])
def test_a_source_without_labels_cannot_be_trained_on(datasets, unlabelled, setting):
    with pytest.raises(SettingsError, match="films") as refusal:
        request(LINE, unlabelled | setting, datasets)
    assert refusal.value.errors.keys() == setting.keys()


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"unseen_share": 1.0}, "line.agreement_fails"),
        ({"sizes": [64], "mixture_sizes": [64]}, "line.too_few_pairs"),
    ],
)
def test_no_number_is_given_when_the_check_fails(settings, code):
    run = compute(LINE, **QUICK, **settings, ood_labels="revealed", test_size=300)
    assert (run.codes[0], run.summary["agreement"]["holds"]) == (code, False)
    assert set(column(run, "ood_estimate")) == {None}
    assert "estimates" not in drawn(run)


def test_models_that_only_guess_get_no_estimate(datasets):
    table = random_labels(datasets, np.random.default_rng(0))
    run = compute(LINE, datasets, **table, **QUICK, ood_labels="revealed")
    assert (run.codes, set(column(run, "ood_estimate"))) == (["line.at_chance"], {None})


def test_a_mixture_gets_no_estimate(datasets):
    settings = presets_of(LINE)["labels-revealed"] | {"mixtures": [{"imdb": 0.5, "amazon": 0.5}]}
    run = compute(LINE, datasets, **settings, **QUICK)
    assert all((row["ood_estimate"] is not None) == row["baseline"] for row in run.rows)
    assert "line.not_estimated" in run.codes
