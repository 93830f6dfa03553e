import re

import numpy as np
import pytest

from shiftlab.data.streams import stream
from shiftlab.data.synthetic.toy_reviews import ADJECTIVES, NOVEL, SERVICE, SOURCES, WORDS, draw


def reviews(source, n=20_000, **more):
    return draw(source, n, stream(5, 0, source), **more)


@pytest.mark.parametrize("source", SOURCES)
def test_the_text_holds_the_tokens_and_one_adjective_gives_the_label(source):
    drawn = reviews(source, 200)
    for row in range(200):
        assert re.findall("[a-z]+", drawn.text(row).lower()) == drawn.words(row)
        [adjective] = set(drawn.words(row)) & {*ADJECTIVES[0], *ADJECTIVES[1]}
        assert adjective == WORDS[drawn.adjectives[row]]
        assert (adjective in ADJECTIVES[drawn.labels[row]]) != drawn.flipped[row]


def test_the_first_rows_do_not_depend_on_how_many_follow():
    few, many = reviews("C", 7), reviews("C", 500)
    assert (few.tokens == many.tokens[:7]).all()
    assert (few.labels == many.labels[:7]).all()


@pytest.mark.parametrize(("source", "share"), [("A", 0), ("B", 0.3), ("C", 1 / 3), ("D", 0)])
def test_each_source_uses_its_share_of_novel_adjectives(source, share):
    novel = [WORDS.index(word) for word in NOVEL[0] + NOVEL[1]]
    drawn = np.isin(reviews(source, unseen_share=0.3).adjectives, novel).mean()
    assert drawn == pytest.approx(share, abs=0.012 if share else 0)


def test_b_reverses_the_ranking_of_a():
    first, last = WORDS.index("tasty"), WORDS.index("hearty")
    a, b = (np.bincount(reviews(source, 200_000).adjectives) for source in "AB")
    assert a[first] / a[last] == pytest.approx(12, rel=0.1)
    assert b[last] / b[first] == pytest.approx(12, rel=0.1)


def test_labels_are_balanced_noisy_and_unrelated_to_the_service():
    drawn = reviews("A")
    pleasant = np.isin(drawn.tokens[:, -1], [WORDS.index(word) for word in SERVICE[:4]])
    assert drawn.labels.mean() == pytest.approx(0.5, abs=0.012)
    assert drawn.flipped.mean() == pytest.approx(0.03, abs=0.004)
    assert abs(np.corrcoef(pleasant, drawn.labels)[0, 1]) < 0.025
