"""What a model reads of two sentences: which words they share, and in what order.

`tokens` (N, S, L) holds S sentences of up to L words, where 0 is no word. The words from 1 to V − 1
each get inputs of their own. A higher token is a word that the model does not know, which counts
only towards the overlap.
"""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Labels


def positions(tokens: Labels, V: int) -> NDArray[np.int16]:
    """Where each word first stands in each sentence, counted from 1, or 0 if it is absent."""
    found = np.zeros((*tokens.shape[:2], max(V, tokens.max() + 1)), np.int16)
    for place in reversed(range(tokens.shape[2])):
        np.put_along_axis(found, tokens[:, :, [place]], place + 1, axis=2)
    return found[:, :, 1:]


def compare_pair(tokens: Labels, V: int) -> Array:
    """Inputs for a premise and a hypothesis, (N, 1 + 3 (V − 1)).

    The first is 1 if the hypothesis has no new word. Then, for each word: whether it is new in the
    hypothesis, whether it is left out of it, and whether it has moved ahead of another word.
    """
    before, after = positions(tokens, V).transpose(1, 0, 2)
    new, dropped = (after > 0) & (before == 0), (before > 0) & (after == 0)
    shared = (before > 0) & (after > 0)
    moved = np.zeros_like(shared)
    for word in range(shared.shape[1]):
        passed = shared & (before < before[:, [word]]) & (after > after[:, [word]])
        moved[:, word] = shared[:, word] & passed.any(axis=1)
    by_word = [part[:, : V - 1] for part in (new, dropped, moved)]
    return np.hstack([~new.any(axis=1, keepdims=True), *by_word], dtype=np.float32)


def compare_passage(tokens: Labels, V: int) -> Array:
    """Inputs for a question and the S − 1 sentences after it, (N, (S − 1) (1 + 2 (V − 1))).

    Each sentence has the number of words that it shares with the question. Then, for each word:
    whether the sentence has it, and whether both have it.
    """
    has = positions(tokens, V) > 0
    shared = has[:, 1:] & has[:, :1]
    parts = shared.sum(axis=2, keepdims=True), has[:, 1:, : V - 1], shared[:, :, : V - 1]
    return np.concatenate(parts, axis=2, dtype=np.float32).reshape(len(tokens), -1)


def similarity(tokens: Labels) -> Array:
    """The TF-IDF score of each sentence for the question before them, (N, S − 1).

    Each shared word counts once, and for more the fewer of the passage's sentences have it.
    """
    has = positions(tokens, 2) > 0
    sentences = has[:, 1:].any(axis=2).sum(axis=1)[:, None, None]
    idf = 1 + np.log((1 + sentences) / (1 + has[:, 1:].sum(axis=1, keepdims=True)))
    scores: Array = (has[:, 1:] * has[:, :1] * idf).sum(axis=2)
    return scores
