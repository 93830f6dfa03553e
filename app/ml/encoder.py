"""A pretrained network that turns a sentence into one vector. Nothing here is trained.

onnxruntime and tokenizers are optional, and cost a worker 80 MB, so they are imported on first use.
"""

import os

import numpy as np

from .arrays import Array, Labels
from .text import tidy

WIDTH = 384
MOST_TOKENS = 128  # The network reads this much of a text, which is about 100 English words.
MOST_CHARACTERS = 16 * MOST_TOKENS  # Tokenising more than this would only waste time.
# Tokens below this one are padding, spare places, "unknown", and the marks for a start and an end.
FIRST_ORDINARY_TOKEN = 999


class Encoder:
    """`network` is an ONNX file of a BERT model, and `tokenizer` is its ``tokenizer.json``."""

    def __init__(self, network: bytes, tokenizer: bytes) -> None:
        # Without this, importing the library starts sending usage data to its makers.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        editable = Tokenizer.from_str(tokenizer.decode())
        editable.padding, editable.truncation = None, Truncation(MOST_TOKENS)
        self._tokenizer = editable.compile()
        self.version: str = onnxruntime.__version__
        self.size = self._tokenizer.get_vocab_size()

    def tokens(self, text: str) -> Labels:
        return np.array(self._tokenizer.encode(tidy(text[:MOST_CHARACTERS])).ids, np.int64)

    def knows(self, word: str) -> bool:
        """Whether a word in lower case is one token, as most English words are."""
        return self._tokenizer.token_to_id(word) is not None

    def embed(self, tokens: Labels) -> Array:
        """The mean of the last layer over one text's tokens, (WIDTH,).

        The network rounds its activations to 8 bits, on a scale that it takes from all of its
        input. In a batch, a text's vector would therefore depend on the other texts.
        """
        row = tokens[None]
        given = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": 0 * row}
        [states] = self._session.run(None, given)
        mean: Array = states[0].mean(axis=0)
        return mean


def shuffled_vocabulary(size: int, rng: np.random.Generator) -> Labels:
    """For each token, another to read in its place.

    The network still tells words apart, but whatever it knows of a word is now about another one.
    """
    vocabulary = np.arange(size)
    rng.shuffle(vocabulary[FIRST_ORDINARY_TOKEN:])
    return vocabulary
