import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.metrics import balanced_accuracy_score as balanced_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from benchmarks.honesty import random_labels, random_split, real_reviews, uploaded
from benchmarks.off_the_line import changed_shares
from shiftlab.data.tables import Texts
from shiftlab.labs.line.lab import LINE
from tests.labs.compute import compute

QUICK = {"models": ["bow_logreg", "naive_bayes"], "mixture_models": ["naive_bayes"]}


@pytest.mark.parametrize("seed", range(3))
def test_sources_dealt_at_random_are_said_not_to_differ(datasets, seed):
    run = compute(LINE, datasets, **random_split(datasets, np.random.default_rng(seed)), **QUICK)
    assert run.findings[0].startswith("These sources do not differ")
    assert run.verdicts == ["none", "note"]


def test_random_labels_are_no_better_than_the_commonest_answer(datasets):
    run = compute(LINE, datasets, **random_labels(datasets, np.random.default_rng(0)), **QUICK)
    assert run.codes == ["line.at_chance"]
    assert run.summary["chance"] == pytest.approx({"id": 0.5, "ood": 0.5}, abs=0.04)


def test_a_large_class_is_not_mistaken_for_skill(datasets):
    table, rng = real_reviews(datasets), np.random.default_rng(0)
    labels = rng.choice(["a", "b", "c"], 1400, p=[0.63, 0.27, 0.1])
    rows = [(table.texts[i], label, "AB"[i % 2]) for i, label in enumerate(labels)]
    settings = uploaded(datasets, "texts", ["text", "label", "source"], rows)
    run = compute(LINE, datasets, **settings, test_size=300, **QUICK)
    assert "line.at_chance" in run.codes
    assert "effect" not in run.verdicts
    assert run.summary["chance"]["id"] == pytest.approx(np.mean(labels[::2] == "a"), abs=0.005)


def test_a_change_in_the_class_shares_is_measured_as_scikit_learn_does_and_named(datasets):
    settings = changed_shares(datasets, np.random.default_rng(0))
    run = compute(LINE, datasets, **settings, **QUICK, sizes=[64, 256, 1000], mixture_sizes=[256])
    table = Texts.decode(datasets.content(settings["dataset"]))
    texts, home, shifted = np.array(table.texts), *map(table.rows_of, ("train", "prod"))
    train, test = train_test_split(home, test_size=400, stratify=table.labels[home], random_state=0)
    theirs = make_pipeline(CountVectorizer(), LogisticRegression())
    theirs.fit(texts[train], table.labels[train])
    for side, rows in ("id", test), ("ood", shifted):
        pair = table.labels[rows], theirs.predict(texts[rows])
        for name, score in ("accuracy", accuracy_score), ("balanced_accuracy", balanced_score):
            ours = run.mean(f"{side}_{name}", model="bow_logreg", n_train=1000)
            assert ours == pytest.approx(score(*pair), abs=0.04)
    assert run.summary["chance"] == pytest.approx({"id": 0.85, "ood": 0.85})
    assert "a clear loss" in run.findings[0]
    assert run.findings[0].endswith("“positive” is 85% of train and 15% of prod.")
    assert run.codes[1] == "balanced-accuracy"


def test_a_drop_between_real_sites_is_the_headlines_claim(datasets):
    run = compute(LINE, datasets, dataset="real_reviews", train_source="yelp", test_source="imdb")
    assert (run.codes[0], run.verdicts[0]) == ("line.change_on_line", "effect")
    assert run.summary["change"]["high"] < 0


def test_a_large_but_unclear_gain_is_not_put_down_to_lost_id_accuracy():
    run = compute(LINE, mixture_sizes=[64])
    gain = run.summary["ood_gain"]["50% A + 50% C"]
    assert gain["low"] < 0 < 0.1 < gain["mean"]
    assert "line.hollow" not in run.codes


def test_lost_id_accuracy_is_not_called_a_lift(datasets):
    run = compute(
        LINE,
        datasets,
        dataset="real_reviews",
        train_source="yelp",
        test_source="imdb",
        mixtures=[{"yelp": 1}, {"yelp": 0.5, "amazon": 0.5}, {"amazon": 1}],
        mixture_sizes=[700],
        repeats=10,
        **QUICK,
    )
    assert run.summary["by_mixture"]["Amazon"]["mean"] > 0.03
    assert not {"line.raised", "line.raised_range"} & set(run.codes)
    assert run.findings[run.codes.index("line.hollow")].startswith("100% Amazon")


def test_the_shift_is_the_drop_of_the_models_that_make_the_line():
    run = compute(LINE, sizes=[16, 64, 256], mixture_sizes=[256], **QUICK)
    drop = run.mean("id_accuracy", baseline=True) - run.mean("ood_accuracy", baseline=True)
    shift = run.summary["shift"]
    assert 0 < shift["low"] < shift["mean"] == pytest.approx(drop)
    assert shift["high"] > drop


def test_mixtures_are_ranked_by_their_gain_and_brought_forward():
    run = compute(LINE, sizes=[16, 64, 256], mixture_sizes=[256], **QUICK)
    said, gains = run.analysis.findings[0]["args"], run.summary["ood_gain"]
    assert said["most"] == pytest.approx(100 * max(gain["mean"] for gain in gains.values()))
    forward = {run.rows[row]["mixture"] for row in run.analysis.details["highlight"]}
    assert len(forward) == 3  # These are the training source alone, the weakest and the strongest.


def test_a_falling_line_is_said_to_fall():
    run = compute(LINE, sizes=[16, 64, 256], mixture_sizes=[256], **QUICK)
    run = run.rescored(lambda row: {"ood_accuracy": 1.3 - row["id_accuracy"]})
    assert run.codes[0] == "falling-line"
