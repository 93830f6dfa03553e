import numpy as np
import pytest
from scipy.sparse import issparse
from sklearn.feature_extraction.text import CountVectorizer

from shiftlab.ml.text import count, places, tidy, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Didn’t LIKE it... 2/5", ["didn't", "like", "it", "2", "5"]),
        ("Ｃafé_crème 'ok'", ["café", "crème", "ok"]),
        ("不好吃，ok", ["不", "好", "吃", "ok", "不好", "好吃"]),
        ("iPhone很好👍", ["iphone", "很", "好", "👍", "很好"]),
        ("बहुत अच्छा", ["बहुत", "अच्छा"]),
        ("?!", []),
    ],
)
def test_texts_split_into_words_in_any_script(text, expected):
    assert words(text) == expected


def test_places_point_at_the_words():
    text = tidy("It’s ﬁne, 很好")
    assert [text[start:end] for start, end in places(text)] == ["It's", "fine", "很", "好"]


@pytest.mark.parametrize(("rows", "sparse"), [(5, False), (900, True)])
def test_word_and_trigram_counts_match_scikit_learns(rows, sparse):
    rng = np.random.default_rng(0)
    vocabulary = ["".join(rng.choice(list("abcdef"), rng.integers(1, 7))) for _ in range(400)]
    texts = [" ".join(rng.choice(vocabulary, rng.integers(0, 30))) for _ in range(rows)]
    counts = count(map(words, texts))
    assert issparse(counts.matrix) == sparse
    for matrix, names, options in [
        (counts.matrix, counts.names, {"token_pattern": r"\w+"}),
        (
            counts.matrix @ counts.spelling.matrix,
            counts.spelling.names,
            {"analyzer": "char_wb", "ngram_range": (3, 3)},
        ),
    ]:
        vectoriser = CountVectorizer(**options)
        expected = vectoriser.fit_transform(texts).toarray()
        assert sorted(names) == list(vectoriser.get_feature_names_out())
        dense = matrix.toarray() if issparse(matrix) else matrix
        assert (dense[:, np.argsort(names)] == expected).all()


def test_a_bounded_vocabulary_keeps_the_commonest_words_in_order():
    counts = count([["rare", "b", "a"], ["a", "a", "b"]], most=2)
    assert counts.names == ["b", "a"]
    assert counts.matrix.tolist() == [[1, 1], [1, 2]]
