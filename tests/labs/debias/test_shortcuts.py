from functools import partial

import numpy as np
import pytest

from shiftlab.labs.debias.shortcuts import entailment, prior, questions

N = 60_000


def rng():
    return np.random.default_rng(0)


def shares(values):
    return np.bincount(values) / len(values)


def test_the_label_follows_from_the_two_concepts():
    rows = entailment(N, 0.8, 0.35, rng())
    premise, hypothesis = rows.facts.T
    same_topic = premise // 2 == hypothesis // 2
    assert (rows.y == np.where(premise == hypothesis, 0, np.where(same_topic, 2, 1))).all()
    assert shares(rows.y) == pytest.approx([1 / 3] * 3, abs=0.01)
    unrelated = hypothesis[(rows.y == 1) & (premise == 1)]
    assert shares(unrelated) == pytest.approx([0, 0, *[0.25] * 4], abs=0.03)


@pytest.mark.parametrize("p", [0.03, 1 / 3, 0.8])
def test_the_marker_is_the_label_as_often_as_asked_and_else_either_other(p):
    rows = entailment(N, p, 0.35, rng())
    assert shares((rows.keys - rows.y) % 3) == pytest.approx([p, *[(1 - p) / 2] * 2], abs=0.01)


def test_the_marker_is_random_in_the_flagged_fifth():
    rows = entailment(N, 0.9, 0.35, rng(), flagged=True)
    agrees = rows.keys == rows.y
    found = rows.flags.mean(), agrees[rows.flags == 0].mean(), agrees[rows.flags == 1].mean()
    assert found == pytest.approx((0.2, 0.9, 1 / 3), abs=0.012)
    assert (rows.x[:, 15:] == np.eye(2)[rows.flags]).all()


@pytest.mark.parametrize(
    ("p", "flipped", "expected"),
    [(0.8, False, [12, 2, 1]), (0.8, True, [1, 2, 12]), (1 / 3, False, [5, 5, 5])],
)
def test_each_question_has_its_own_prior_and_the_scene_shows_the_answer(p, flipped, expected):
    rows = questions(N, p, 0.6, rng(), flipped=flipped)
    assert (rows.facts[np.arange(N), rows.keys] == rows.y).all()
    for kind in range(4):
        ranks = (rows.y[rows.keys == kind] - kind) % 3
        assert shares(ranks) == pytest.approx(np.array(expected) / 15, abs=0.015)
        assert shares(rows.facts[rows.keys != kind, kind]) == pytest.approx([1 / 3] * 3, abs=0.01)


def test_every_strength_gives_a_distribution():
    priors = np.array([prior(p) for p in np.linspace(0, 1, 101)])
    assert priors.min() >= 0
    np.testing.assert_allclose(priors.sum(axis=1), 1)


@pytest.mark.parametrize(("make", "width"), [(entailment, 6), (questions, 3)])
def test_the_evidence_is_blurred_and_the_shortcut_is_not(make, width):
    rows = make(N, 0.8, 0.5, rng())
    noise = rows.x[:, :12] - np.eye(width)[rows.facts].reshape(N, 12)
    assert (noise.mean(), noise.std()) == pytest.approx((0, 0.5), abs=0.005)
    assert (rows.x[:, 12:] == np.eye(rows.key_count)[rows.keys]).all()
    assert rows.x.dtype == np.float32


@pytest.mark.parametrize("make", [entailment, partial(entailment, flagged=True), questions])
def test_the_first_rows_do_not_depend_on_how_many_follow(make):
    np.testing.assert_array_equal(make(7, 0.8, 0.3, rng()).x, make(90, 0.8, 0.3, rng()).x[:7])
