import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from shiftlab.ml.debiasing.matching import compare_pair, compare_passage, similarity


def test_a_pair_is_read_as_new_dropped_and_moved_words():
    [x] = compare_pair(np.array([[[1, 2, 3, 4], [3, 0, 1, 5]]]), V=6)
    new, dropped, moved = (list(1 + np.flatnonzero(part)) for part in x[1:].reshape(3, 5))
    assert (x[0], new, dropped, moved) == (0, [5], [2, 4], [3])


def test_an_unknown_word_counts_only_towards_the_overlap():
    same, other = compare_pair(np.array([[[1, 7], [1, 7]], [[1, 7], [1, 8]]]), V=3)
    assert (same.tolist(), other.tolist()) == ([1] + [0] * 6, [0] * 7)
    [x] = compare_passage(np.array([[[1, 7], [7, 2], [1, 7]]]), V=3)
    assert x.reshape(2, 5).tolist() == [[1, 0, 1, 0, 0], [2, 1, 0, 1, 0]]


def test_similarity_is_scikit_learns_tf_idf_summed_over_the_questions_words():
    tokens = np.random.default_rng(0).integers(1, 12, (1, 5, 6))
    question, *passage = tokens[0].tolist()
    vectoriser = TfidfVectorizer(analyzer=list, binary=True, norm=None).fit(passage)
    expected = vectoriser.transform(passage) @ (vectoriser.transform([question]).toarray()[0] > 0)
    np.testing.assert_allclose(similarity(tokens)[0], expected)
