"""How much work each trial is, as a rough time on one core."""

from collections import Counter
from collections.abc import Sequence
from math import exp

from ...kit.corpus import Corpus
from ...ml.encoder import MOST_TOKENS, WIDTH
from .embedded import EMBEDDING_MODELS
from .settings import LineSettings
from .tasks import MOST_WORDS, TOY
from .trial import LineInputs, ModelName

# Microseconds for a model of the toy, and for each distinct training row.
_TOY = {"bow_logreg": (1500, 0.7), "char3_logreg": (2300, 1.2), "mlp": (3500, 10.5)}
_TOY_COUNTING = (200, 0.1)
# A made-up source repeats itself as if it drew evenly from this many reviews, of this many words.
_TOY_REVIEWS, _TOY_WORDS = 4000, 8


def seconds(params: LineSettings, data: Corpus, model: ModelName, n: int, sharing: int) -> float:
    """`sharing` models divide the cost of making their training set. Embedding comes on top."""
    if model in EMBEDDING_MODELS:
        rows = min(n, _TOY_REVIEWS) if params.dataset == TOY else n
        reading = (30 + 2 * min(data.words, MOST_TOKENS)) * (rows + 2 * params.test_size)
        return (5000 + 0.1 * WIDTH * rows * (data.classes - 1) + 10 * n + reading) / 1e6
    if params.dataset == TOY:
        fixed, each = _TOY.get(model, _TOY_COUNTING)
        distinct = n / (1 + n / 9000)
        return (fixed + each * distinct + 0.08 * params.test_size + 0.45 * n / sharing) / 1e6
    vocabulary = min(_distinct(n * data.words), MOST_WORDS)
    cells = n * _distinct(data.words)
    # Beyond two classes there is a column of weights for each, and Newton needs more steps.
    columns = 1 if data.classes == 2 else 2 + 0.35 * data.classes
    regression = 2000 + (0.2 * cells + 0.5 * vocabulary) * columns
    tested = 2 * _distinct(params.test_size * data.words)
    training = {
        "bow_logreg": regression,
        "char3_logreg": 2.2 * regression + 4 * vocabulary + tested,
        "mlp": 4000 + 24 * vocabulary + cells,
    }.get(model, 300 + 0.3 * vocabulary)
    return (training + 0.2 * tested + 0.6 * n * data.words / sharing) / 1e6


def _distinct(words: float) -> float:
    """Heaps' law: how many of so many words differ."""
    return float(min(words, 5 * words**0.72))


def seconds_to_embed(words: float) -> float:
    """For one text of so many words."""
    return (1200 + 180 * min(3 + 1.3 * words, MOST_TOKENS)) / 1e6


def embedding_seconds(trials: Sequence[LineInputs], data: Corpus) -> float:
    """For the texts that one pretrained model's trials of one repeat are the first to need.

    Nobody knows which of those trials will come to a text first, so they share this evenly.
    """
    draw = trials[0].draw
    needed: Counter[str] = Counter()
    for inputs in trials:
        needed |= dict(inputs.parts)
    needed.update(dict.fromkeys([draw.train_source, draw.test_source], draw.test_size))
    is_toy, new = draw.dataset == TOY, 0.0
    for source, count in needed.items():
        pool = _TOY_REVIEWS if is_toy else data.total(source)
        share = 1 - exp(-count / pool) if is_toy else count / pool
        new += pool * share * (1 - share) ** draw.repeat
    return new * seconds_to_embed(_TOY_WORDS if is_toy else data.words)
