import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from shiftlab.data.datasets import Datasets
from shiftlab.i18n import say
from shiftlab.kit.changed_shares import changed_shares
from shiftlab.kit.class_shares import balanced_accuracy, stratified_split


@pytest.mark.parametrize("seed", range(20))
def test_a_test_has_its_sources_class_shares_to_the_nearest_text(seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(5, 400, p=rng.dirichlet([0.5] * 5))
    rows, size = rng.permutation(400)[:300], int(rng.integers(1, 301))
    test, rest = stratified_split(rows, labels, size)
    assert len(test) == size
    assert sorted([*test, *rest]) == sorted(rows)
    ours, theirs = (np.bincount(labels[some], minlength=5) for some in (test, rows))
    assert np.abs(ours - theirs * size / 300).max() < 1


def test_balanced_accuracy_is_scikit_learns_where_a_class_is_missing_too():
    rng = np.random.default_rng(0)
    labels, answers = rng.choice([0, 2, 3], 99, p=[0.8, 0.15, 0.05]), rng.choice([0, 2, 3], 99)
    expected = balanced_accuracy_score(labels, answers)
    assert balanced_accuracy(answers == labels, labels) == pytest.approx(expected)


def test_changed_shares_are_named_and_like_ones_are_not(tmp_path):
    datasets = Datasets(tmp_path)
    positive = {"train": 85, "prod": 15, "later": 83}
    lines = [
        f"{s} {n},{'pos' if n < k else 'neg'},{s}" for s, k in positive.items() for n in range(100)
    ]
    id = datasets.upload("\n".join(["text,label,source", *lines]).encode(), "texts")[0].id
    [said] = changed_shares(datasets, id, "train", "prod")
    assert say(said) == "The class shares change: “pos” is 85% of train and 15% of prod."
    assert changed_shares(datasets, id, "train", "later") == []
    assert changed_shares(datasets, "real_reviews", "imdb", "yelp") == []
