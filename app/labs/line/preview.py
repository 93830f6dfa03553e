"""A first look at the data: a few texts of each source, and the words that carry the label."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NotRequired, TypedDict

import numpy as np

from ...data.datasets import Datasets
from ...data.streams import stream
from ...data.synthetic import toy_reviews
from ...data.tables import UNLABELLED, Texts
from ...kit.comparisons import samples_differ
from ...kit.corpus import fit_to_show
from ...ml.arrays import Labels
from ...ml.text import count, words
from .settings import LineSettings
from .tasks import TOY, TOY_CLASSES

EXAMPLES, EXAMPLE_LENGTH, SOURCES_SHOWN = 4, 200, 6
TELLING_WORDS, CHARACTERS_READ = 8, 200_000


class Example(TypedDict):
    """One text. A made-up review also has its telling adjective, and may have a flipped label.

    The label is None where it is hidden or there is none.
    """

    text: str
    label: str | None
    adjective: NotRequired[str]
    flipped: NotRequired[bool]


class SourceExamples(TypedDict):
    source: str
    texts: list[Example]


class SourceShares(TypedDict):
    source: str
    shares: list[float]


class WordShares(TypedDict):
    """For the two sources that are tested, the share of texts that hold each of `names`."""

    names: list[str]
    sources: list[SourceShares]


class Preview(TypedDict):
    """A first look at the data. `sources_differ` says whether the tested sources' words do."""

    examples: list[SourceExamples]
    words: WordShares
    sources_differ: bool


def preview(params: LineSettings, datasets: Datasets) -> Preview:
    tested = tuple(dict.fromkeys([params.train_source, params.test_source]))
    in_mixtures = [source for mixture in params.mixtures for source in mixture]
    sources = tuple(dict.fromkeys([*tested, *in_mixtures]))
    hidden = tested[1:] if params.ood_labels == "hidden" else ()
    if params.dataset == TOY:
        return _toy_preview(params, sources, tested, hidden)
    return _table_preview(datasets, params.dataset, sources[:SOURCES_SHOWN], tested, hidden)


def _toy_preview(
    params: LineSettings, sources: Sequence[str], tested: Sequence[str], hidden: Sequence[str]
) -> Preview:
    examples: list[SourceExamples] = []
    for source in sorted(sources):
        drawn = toy_reviews.draw(
            source,
            EXAMPLES,
            stream(params.seed, 0, "train", source),
            label_noise=params.label_noise,
            unseen_share=params.unseen_share,
        )
        texts: list[Example] = [
            {
                "text": drawn.text(row),
                "label": None if source in hidden else TOY_CLASSES[drawn.labels[row]],
                "adjective": toy_reviews.WORDS[drawn.adjectives[row]],
                "flipped": source not in hidden and bool(drawn.flipped[row]),
            }
            for row in range(EXAMPLES)
        ]
        examples.append({"source": source, "texts": texts})
    bad, good = toy_reviews.ADJECTIVES
    shares: list[SourceShares] = [
        {"source": s, "shares": toy_reviews.adjective_shares(s, params.unseen_share).tolist()}
        for s in tested
    ]
    names = [f"{one} / {other}" for one, other in zip(good, bad, strict=True)]
    adjectives = WordShares(names=names, sources=shares)
    return Preview(examples=examples, words=adjectives, sources_differ=True)


# Every update of a running chart asks again, and a table may take a second to read.
@lru_cache(maxsize=16)
def _table_preview(
    datasets: Datasets,
    dataset: str,
    sources: tuple[str, ...],
    tested: tuple[str, ...],
    hidden: tuple[str, ...],
) -> Preview:
    """Nothing in it depends on the labels of the `hidden` sources."""
    table = Texts.decode(datasets.content(dataset))
    is_hidden = np.isin(table.sources, [table.source_names.index(source) for source in hidden])
    table = replace(table, labels=np.where(is_hidden, UNLABELLED, table.labels))
    class_names, is_fit = dict(enumerate(table.class_names)), partial(fit_to_show, dataset)

    examples: list[SourceExamples] = []
    read = {}
    for source in sources:
        rows = stream(0, 0, "glance", source).permutation(table.rows_of(source))[:2000]
        lengths = np.cumsum([len(table.texts[row]) for row in rows.tolist()])
        read[source] = rows[: np.searchsorted(lengths, CHARACTERS_READ) + 1]
        by_class = [
            [row for row in rows[table.labels[rows] == label][:20] if is_fit(table.texts[row])]
            for label in (*class_names, UNLABELLED)
        ]
        in_turn = [some[turn] for turn in range(EXAMPLES) for some in by_class if turn < len(some)]
        texts: list[Example] = [
            {"text": _cut(table.texts[row]), "label": class_names.get(table.labels[row])}
            for row in in_turn[:EXAMPLES]
        ]
        examples.append({"source": source, "texts": texts})
    held = {s: [dict.fromkeys(words(table.texts[row])) for row in read[s]] for s in tested}
    names: list[str] = []
    for source in (source for source in tested if source not in hidden):
        ranked = _most_telling([list(text) for text in held[source]], table.labels[read[source]])
        names += [w for w in ranked[:100] if w not in names and is_fit(w)][:TELLING_WORDS]
    shares = {s: [float(np.mean([w in text for text in held[s]])) for w in names] for s in tested}
    order = np.argsort(np.subtract(shares[tested[-1]], shares[tested[0]]), kind="stable")
    by_source: list[SourceShares] = [
        {"source": s, "shares": [round(shares[s][i], 4) for i in order]} for s in tested
    ]
    both = [text for source in tested for text in held[source]]
    in_first = np.arange(len(both)) < len(held[tested[0]])
    differ = samples_differ(count(map(list, both)).matrix, in_first, stream(0, 0, "split"))
    telling = WordShares(names=[names[i] for i in order], sources=by_source)
    return Preview(examples=examples, words=telling, sources_differ=differ)


def _cut(text: str) -> str:
    return text if len(text) <= EXAMPLE_LENGTH else f"{text[:EXAMPLE_LENGTH]}…"


def _most_telling(texts: list[list[str]], labels: Labels) -> list[str]:
    """Words by how unevenly they spread over the classes (Pearson's chi-squared)."""
    counts = count(texts)
    members = np.equal.outer(labels, np.unique(labels)).astype(np.float32)
    observed = counts.matrix.T @ members
    expected = np.outer(observed.sum(axis=1), members.mean(axis=0))
    unevenness = ((observed - expected) ** 2 / expected).sum(axis=1)
    # A word such as "and" would dwarf the rest of the chart.
    unevenness[observed.sum(axis=1) > len(texts) / 4] /= 10
    return [counts.names[word] for word in np.argsort(-unevenness, kind="stable")]
