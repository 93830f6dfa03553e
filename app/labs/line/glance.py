"""A first look at a data set: some of its texts, and which words each source uses."""

from functools import lru_cache

import numpy as np

from ...data import toy_reviews
from ...data.datasets import Datasets
from ...data.reviews import presentable
from ...data.streams import stream
from ...data.tables import Texts
from ...labkit.trial import Json
from ...ml.network import Labels
from ...ml.text import count, words
from .samples import REAL, TOY, TOY_CLASSES
from .settings import LineSettings

EXAMPLES, EXAMPLE_LENGTH, SOURCES_SHOWN = 4, 200, 6
TELLING_WORDS, CHARACTERS_READ = 8, 200_000


def glance(params: LineSettings, datasets: Datasets) -> Json:
    """examples: texts by source. words: the share of each source's texts that hold each word."""
    mixed = [source for mixture in params.mixtures for source in mixture]
    sources = tuple(dict.fromkeys([params.train_source, params.test_source, *mixed]))
    if params.dataset == TOY:
        return _toy(params, sources)
    tested = (params.train_source, params.test_source)
    return _table(datasets, params.dataset, sources[:SOURCES_SHOWN], tuple(dict.fromkeys(tested)))


def _toy(params: LineSettings, sources: tuple[str, ...]) -> Json:
    examples = []
    for source in sorted(sources):
        drawn = toy_reviews.draw(
            source,
            EXAMPLES,
            stream(params.seed, 0, "train", source),
            label_noise=params.label_noise,
            unseen_share=params.unseen_share,
        )
        texts = [
            {
                "text": drawn.text(row),
                "label": TOY_CLASSES[drawn.labels[row]],
                "adjective": toy_reviews.WORDS[drawn.adjectives[row]],
                "flipped": bool(drawn.flipped[row]),
            }
            for row in range(EXAMPLES)
        ]
        examples.append({"source": source, "texts": texts})
    bad, good = toy_reviews.ADJECTIVES
    shares = [
        {"source": s, "shares": toy_reviews.adjective_shares(s, params.unseen_share).tolist()}
        for s in dict.fromkeys([params.train_source, params.test_source])
    ]
    names = [f"{one} / {other}" for one, other in zip(good, bad, strict=True)]
    return {"examples": examples, "words": {"names": names, "sources": shares}}


# Every update of a running chart asks again, and a table may take a second to read.
@lru_cache(maxsize=16)
def _table(
    datasets: Datasets, dataset: str, sources: tuple[str, ...], tested: tuple[str, ...]
) -> Json:
    table = Texts.decode(datasets.content(dataset))

    def fit_to_show(text: str) -> bool:
        return dataset != REAL or presentable(text)

    examples, read = [], {}
    for source in sources:
        rows = np.flatnonzero(table.sources == table.source_names.index(source))
        rows = stream(0, 0, "glance", source).permutation(rows)[:2000]
        lengths = np.cumsum([len(table.texts[row]) for row in rows.tolist()])
        read[source] = rows[: np.searchsorted(lengths, CHARACTERS_READ) + 1]
        by_class = [
            [row for row in rows[table.labels[rows] == label][:20] if fit_to_show(table.texts[row])]
            for label in range(len(table.class_names))
        ]
        in_turn = [some[turn] for turn in range(EXAMPLES) for some in by_class if turn < len(some)]
        texts = [
            {"text": _cut(table.texts[row]), "label": table.class_names[table.labels[row]]}
            for row in in_turn[:EXAMPLES]
        ]
        examples.append({"source": source, "texts": texts})
    held = {s: [dict.fromkeys(words(table.texts[row])) for row in read[s]] for s in tested}
    names: list[str] = []
    for source in tested:
        ranked = _most_telling([list(text) for text in held[source]], table.labels[read[source]])
        names += [w for w in ranked[:100] if w not in names and fit_to_show(w)][:TELLING_WORDS]
    shares = {s: [float(np.mean([w in text for text in held[s]])) for w in names] for s in tested}
    order = np.argsort(np.subtract(shares[tested[-1]], shares[tested[0]]), kind="stable")
    by_source = [{"source": s, "shares": [round(shares[s][i], 4) for i in order]} for s in tested]
    return {
        "examples": examples,
        "words": {"names": [names[i] for i in order], "sources": by_source},
    }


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
