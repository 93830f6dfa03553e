import numpy as np
import pytest

from benchmarks.honesty import random_labels, random_split, real_reviews, uploaded
from shiftlab.labs.line.experiment import LINE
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
    assert run.summary["chance"] == pytest.approx({"id": 0.5, "ood": 0.5})


def test_a_large_class_is_not_mistaken_for_skill(datasets):
    table, rng = real_reviews(datasets), np.random.default_rng(0)
    labels = rng.choice(["a", "b", "c"], 1400, p=[0.63, 0.27, 0.1])
    rows = [(table.texts[i], label, "AB"[i % 2]) for i, label in enumerate(labels)]
    settings = uploaded(datasets, "texts", ["text", "label", "source"], rows)
    run = compute(LINE, datasets, **settings, test_size=300, **QUICK)
    assert run.codes == ["line.at_chance"]
    assert (
        run.summary["chance"]["id"] > 0.5
    )  # The rare classes run out, so the test is not balanced.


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
    assert "effect" not in run.verdicts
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
