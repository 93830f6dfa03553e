"""The words that predict a label in one source of a table, and not in its other sources."""

from statistics import NormalDist
from threading import Lock
from typing import TypedDict

import numpy as np
from cachetools import LRUCache, cached

from ...data.datasets import Datasets
from ...data.streams import stream
from ...data.tables import Texts
from ...kit.corpus import fit_to_show, table_of
from ...ml.arrays import Array
from ...ml.losses import one_hot
from ...ml.text import count, words
from .texts import LONGEST

MOST_CHARACTERS = 2_000_000  # A larger table is audited on a sample of about this size.
MOST_WORDS, LISTED = 3000, 100
# A word in fewer of a source's texts could not pass the test, so it is not tried.
FEWEST_TEXTS = 12
FADED = 1 / 3  # Elsewhere, a listed word keeps less than this share of its gap.


class Suspect(TypedDict):
    """A word's gap is the share of the texts of `label` that have it, less that of other texts.

    here, elsewhere: that gap in `source`, and in all the other sources together.
    """

    word: str
    source: str
    label: str
    here: float
    elsewhere: float


def _variance(hits: Array, texts: Array, other_hits: Array, other_texts: Array) -> Array:
    """Of a difference of two shares. Each usual estimate can be far too small for a rare word."""
    texts, other_texts = texts.clip(1), other_texts.clip(1)
    p, q, both = hits / texts, other_hits / other_texts, (hits + other_hits) / (texts + other_texts)
    apart = p * (1 - p) / texts + q * (1 - q) / other_texts
    pooled = both * (1 - both) * (1 / texts + 1 / other_texts)
    variance: Array = np.maximum(apart, pooled)
    return variance


# A run is summarised many times while it trains. An upload's id determines its texts.
@cached(LRUCache(16), key=lambda dataset, datasets: dataset, lock=Lock())
def audit_of(dataset: str, datasets: Datasets) -> list[Suspect]:
    found = audit(table_of(datasets.content(dataset)))
    return [one for one in found if fit_to_show(dataset, one["word"])][:LISTED]


def audit(table: Texts) -> list[Suspect]:
    """The words whose gap in a source is clearly above both zero and their gap elsewhere.

    Every word, source and label that is tried belongs to one family, held to 5% by Bonferroni's
    correction. The largest difference of gaps comes first.
    """
    rows = stream(0, 0, "audit").permutation(np.flatnonzero(table.labels >= 0))
    rows = rows[np.cumsum([len(table.texts[row][:LONGEST]) for row in rows]) <= MOST_CHARACTERS]
    distinct = (list(dict.fromkeys(words(table.texts[row][:LONGEST]))) for row in rows)
    counts, classes = count(distinct, most=MOST_WORDS), len(table.class_names)
    Y, sources = one_hot(table.labels[rows], classes, float), table.sources[rows]
    all_hits, all_texts = counts.matrix.T @ Y, Y.sum(axis=0)

    def sides(hits: Array, texts: Array) -> tuple[Array, Array, Array, Array]:
        """For each word and label, the hits and texts of that label, then those of the others."""
        return hits, texts, hits.sum(axis=1, keepdims=True) - hits, texts.sum() - texts

    def gap(hits: Array, texts: Array, other_hits: Array, other_texts: Array) -> Array:
        difference: Array = hits / texts.clip(1) - other_hits / other_texts.clip(1)
        return difference

    found, tried = [], 0
    for place, source in enumerate(table.source_names):
        members = Y * (sources == place)[:, None]
        hits, texts = counts.matrix.T @ members, members.sum(axis=0)
        ours, theirs = sides(hits, texts), sides(all_hits - hits, all_texts - texts)
        here, elsewhere = gap(*ours), gap(*theirs)
        between = _variance(*ours[:2], *theirs[:2]) + _variance(*ours[2:], *theirs[2:])
        z = np.minimum(
            here / np.sqrt(_variance(*ours) + 1e-12), (here - elsewhere) / np.sqrt(between + 1e-12)
        )
        comparable = np.min([ours[1], ours[3], theirs[1], theirs[3]], axis=0) > 0
        testable = (hits.sum(axis=1, keepdims=True) >= FEWEST_TEXTS) & comparable
        tried += int(testable.sum())
        for at in map(tuple, np.argwhere(testable & (z > 1) & (elsewhere < FADED * here))):
            suspect = Suspect(
                word=counts.names[at[0]],
                source=source,
                label=table.class_names[at[1]],
                here=round(float(here[at]), 4),
                elsewhere=round(float(elsewhere[at]), 4),
            )
            found.append((z[at], suspect))
    least = NormalDist().inv_cdf(1 - 0.05 / max(tried, 1))
    clear = [suspect for z, suspect in found if z > least]
    return sorted(clear, key=lambda one: one["elsewhere"] - one["here"])
