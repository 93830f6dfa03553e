"""Made-up restaurant reviews. Was the food good? One adjective in each review tells."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FOODS = ("pizza", "pasta", "soup", "salad", "burger", "curry", "steak", "cake")
STAFF = ("waiter", "waitress", "server", "host")
# Half are pleasant, and none has anything to do with the label.
SERVICE = ("friendly", "polite", "quick", "helpful", "rude", "slow", "careless", "grumpy")

# The adjectives are indexed by label (0 is bad and 1 is good), and then from the commonest down.
COMMON = (
    ("bland", "stale", "cold", "burnt", "sour", "soggy",
     "awful", "greasy", "salty", "dry", "chewy", "watery"),
    ("tasty", "fresh", "warm", "sweet", "rich", "crisp",
     "great", "lovely", "savory", "juicy", "tender", "hearty"),
)  # fmt: skip
NOVEL = (
    ("mushy", "rancid", "gritty", "lumpy", "moldy", "rubbery"),
    ("zesty", "velvety", "fluffy", "divine", "golden", "smoky"),
)
ADJECTIVES = (COMMON[0] + NOVEL[0], COMMON[1] + NOVEL[1])

WORDING = {
    "A": "The {food} was {adjective}. Our {staff} was {service}.",
    "B": "{Adjective} {food}. {Service} service.",
    "C": "I thought my {food} was {adjective} and I found the {staff} {service}.",
    "D": "{adjective} {food} {service} {staff}",
}
SOURCES = tuple(WORDING)

_SLOTS = {
    "adjective": ADJECTIVES[0] + ADJECTIVES[1],
    "food": FOODS,
    "staff": STAFF,
    "service": SERVICE,
}
_PATTERNS = {source: text.lower().replace(".", "").split() for source, text in WORDING.items()}
_FILLERS = [word for pattern in _PATTERNS.values() for word in pattern if word.isalpha()]

# This lists every word of every source. `Reviews` holds words as their places in it.
WORDS = tuple(dict.fromkeys([*(word for words in _SLOTS.values() for word in words), *_FILLERS]))


@dataclass(frozen=True)
class Reviews:
    """n reviews of one source, which all have the same length.

    tokens: (n, length) places in `WORDS`, in reading order.
    adjectives: (n,) the place in `WORDS` of the adjective that says how the food was.
    labels: (n,) 1 for good and 0 for bad; where `flipped`, the opposite of the adjective.
    """

    source: str
    tokens: NDArray[np.int64]
    adjectives: NDArray[np.int64]
    labels: NDArray[np.int64]
    flipped: NDArray[np.bool_]

    def words(self, row: int) -> list[str]:
        return [WORDS[token] for token in self.tokens[row]]

    def text(self, row: int) -> str:
        pairs = zip(_PATTERNS[self.source], self.words(row), strict=True)
        filled = {slot[1:-1]: word for slot, word in pairs if slot.startswith("{")}
        capitals = {slot.capitalize(): word.capitalize() for slot, word in filled.items()}
        return WORDING[self.source].format(**filled, **capitals)


def adjective_shares(source: str, unseen_share: float) -> NDArray[np.float64]:
    """How often a source uses each of one polarity's `ADJECTIVES`, as shares of 1."""
    common, novel = len(COMMON[0]), len(NOVEL[0])
    if source == "C":
        return np.full(common + novel, 1 / (common + novel))
    zipf = 1 / np.arange(1, common + 1)
    zipf /= zipf.sum()
    if source == "B":
        return np.append(zipf[::-1] * (1 - unseen_share), np.full(novel, unseen_share / novel))
    return np.append(zipf, np.zeros(novel))


def draw(
    source: str,
    n: int,
    rng: np.random.Generator,
    *,
    label_noise: float = 0.03,
    unseen_share: float = 0.5,
) -> Reviews:
    """The first rows do not depend on `n`, and the words do not depend on `label_noise`."""
    good, flip, rank, *others = rng.random((n, 6)).T
    polarity, flipped = (good < 0.5).astype(np.int64), flip < label_noise
    edges = np.cumsum(adjective_shares(source, unseen_share))
    adjectives = polarity * len(edges) + np.searchsorted(edges / edges[-1], rank, side="right")
    columns = {"{adjective}": adjectives}
    for slot, chance in zip(("food", "staff", "service"), others, strict=True):
        words = _SLOTS[slot]
        columns[f"{{{slot}}}"] = WORDS.index(words[0]) + (chance * len(words)).astype(np.int64)
    tokens = [
        columns[word] if word in columns else np.full(n, WORDS.index(word))
        for word in _PATTERNS[source]
    ]
    return Reviews(source, np.column_stack(tokens), adjectives, polarity ^ flipped, flipped)
