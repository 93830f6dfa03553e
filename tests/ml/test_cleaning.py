import numpy as np

from shiftlab.ml.cleaning import FOLDS, credible, held_out_probabilities
from shiftlab.ml.network import Network


def clusters():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=120)
    x = (np.eye(3)[labels] + rng.normal(0, 0.1, (120, 3))).astype(np.float32)
    return Network.random((3, 16, 3), rng), x, labels


def test_a_label_has_no_say_in_its_own_judgement():
    start, x, labels = clusters()
    fold = np.arange(len(x)) % FOLDS == 1
    before = held_out_probabilities(start, x, labels, learning_rate=0.01)
    after = held_out_probabilities(start, x, np.where(fold, 0, labels), learning_rate=0.01)
    np.testing.assert_array_equal(after[fold], before[fold])
    assert (after[~fold] != before[~fold]).any(axis=1).all()


def test_the_wrong_labels_of_well_separated_classes_are_the_ones_flagged():
    start, x, labels = clusters()
    wrong = np.arange(len(x)) < 4  # one in each fold
    given = (labels + wrong) % 3
    p = held_out_probabilities(start, x, given, learning_rate=0.01)
    np.testing.assert_array_equal(credible(x, given, p), ~wrong)


def test_a_label_is_doubted_below_a_share_of_the_top_probability():
    p, given = np.tile([0.5, 0.275, 0.125, 0.1], (4, 1)), np.arange(4)
    assert credible(None, given, p).tolist() == [True, True, True, False]
    assert credible(None, given, p, threshold=1).tolist() == [True, False, False, False]
    assert credible(None, given, p, threshold=0).all()
