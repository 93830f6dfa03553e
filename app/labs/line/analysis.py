"""What is stored of a run: the line, each model measured against it, and a look at the data."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NotRequired, TypedDict

import numpy as np

from ...data import toy_reviews
from ...data.datasets import Datasets
from ...data.reviews import presentable
from ...data.streams import stream
from ...data.tables import Texts
from ...i18n import _
from ...labkit.experiment import Measure, Result
from ...labkit.intervals import as_json
from ...labkit.on_the_line import ID, OOD, ROBUSTNESS, FitDetails, fit_and_score
from ...labkit.series import Series
from ...labkit.trial import Json, Row
from ...ml.arrays import Labels
from ...ml.line_fit import Axis
from ...ml.text import count, words
from .mixtures import shares
from .names import mixture_texts, source_text
from .settings import LineSettings
from .tasks import REAL, TOY, TOY_CLASSES

EXAMPLES, EXAMPLE_LENGTH, SOURCES_SHOWN = 4, 200, 6
TELLING_WORDS, CHARACTERS_READ = 8, 200_000


class Example(TypedDict):
    """One text. A made-up review also has its telling adjective, and may have a flipped label."""

    text: str
    label: str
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
    """A first look at the data."""

    examples: list[SourceExamples]
    words: WordShares


class Details(FitDetails, Preview):
    """Everything that the charts and the examples need besides the rows."""


LineResult = Result[LineSettings, Details]


def baseline(rows: Sequence[Row]) -> Series:
    """The models that make the line."""
    return Series.of(rows).where(baseline=True)


def by_mixture(rows: Sequence[Row]) -> dict[str, Series]:
    return Series.of(rows).where(baseline=False).by("mixture")


def configurations(series: Series) -> list[Series]:
    """The repeats of each model, size and mixture. Each is one mark in the scatter."""
    return list(series.by("shares", "model", "n_train").values())


def novel_share(params: LineSettings, source: str) -> float:
    shares = toy_reviews.adjective_shares(source, params.unseen_share)
    return float(shares[len(toy_reviews.COMMON[0]) :].sum())


def ceiling(params: LineSettings) -> float | None:
    """The OOD accuracy of knowing every common adjective and guessing at the novel ones."""
    if params.dataset != TOY or novel_share(params, params.train_source):
        return None
    unseen = novel_share(params, params.test_source)
    return (1 - unseen) * (1 - params.label_noise) + unseen / 2 if unseen else None


def _with_gains(params: LineSettings, rows: Sequence[Row]) -> list[Row]:
    """A mixture's gain is over the same model, size and repeat on the training source alone."""
    alone = shares({params.train_source: 1})

    def key(row: Row) -> tuple[str, int, int]:
        return row["model"], row["n_train"], row["repeat"]

    controls = {key(row): row for row in rows if row["shares"] == alone}

    def gain(row: Row, column: str) -> float | None:
        control = None if row["baseline"] else controls.get(key(row))
        return round(row[column] - control[column], 12) if control else None

    return [
        {**row, "ood_gain": gain(row, "ood_accuracy"), "id_gain": gain(row, "id_accuracy")}
        for row in rows
    ]


def _means(groups: Mapping[str, Series], column: str) -> Json:
    return {name: as_json(mean) for name, one in groups.items() if (mean := one.estimate(column))}


def measured(
    params: LineSettings, rows: Sequence[Row], datasets: Datasets
) -> tuple[list[Row], Json, Details]:
    """Fit the line. Returns the rows with their further columns, the summary and the details."""
    points = [(one.mean(ID), one.mean(OOD)) for one in configurations(baseline(rows))]
    rows, line, fit = fit_and_score(Axis(params.scale, 0.5 / params.test_size), points, rows)
    rows = _with_gains(params, rows)
    summary = {
        **line,
        "ceiling": ceiling(params),
        "by_model": _means(baseline(rows).by("model"), ROBUSTNESS),
        "by_mixture": _means(by_mixture(rows), ROBUSTNESS),
        "ood_gain": _means(by_mixture(rows), "ood_gain"),
        "id_gain": _means(by_mixture(rows), "id_gain"),
    }
    return rows, summary, {**fit, **_preview(params, datasets)}


def _preview(params: LineSettings, datasets: Datasets) -> Preview:
    mixed = [source for mixture in params.mixtures for source in mixture]
    sources = tuple(dict.fromkeys([params.train_source, params.test_source, *mixed]))
    if params.dataset == TOY:
        return _toy_preview(params, sources)
    tested = (params.train_source, params.test_source)
    return _table_preview(
        datasets, params.dataset, sources[:SOURCES_SHOWN], tuple(dict.fromkeys(tested))
    )


def _toy_preview(params: LineSettings, sources: tuple[str, ...]) -> Preview:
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
                "label": TOY_CLASSES[drawn.labels[row]],
                "adjective": toy_reviews.WORDS[drawn.adjectives[row]],
                "flipped": bool(drawn.flipped[row]),
            }
            for row in range(EXAMPLES)
        ]
        examples.append({"source": source, "texts": texts})
    bad, good = toy_reviews.ADJECTIVES
    shares: list[SourceShares] = [
        {"source": s, "shares": toy_reviews.adjective_shares(s, params.unseen_share).tolist()}
        for s in dict.fromkeys([params.train_source, params.test_source])
    ]
    names = [f"{one} / {other}" for one, other in zip(good, bad, strict=True)]
    return {"examples": examples, "words": {"names": names, "sources": shares}}


# Every update of a running chart asks again, and a table may take a second to read.
@lru_cache(maxsize=16)
def _table_preview(
    datasets: Datasets, dataset: str, sources: tuple[str, ...], tested: tuple[str, ...]
) -> Preview:
    table = Texts.decode(datasets.content(dataset))

    def fit_to_show(text: str) -> bool:
        return dataset != REAL or presentable(text)

    examples: list[SourceExamples] = []
    read = {}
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
        texts: list[Example] = [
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
    by_source: list[SourceShares] = [
        {"source": s, "shares": [round(shares[s][i], 4) for i in order]} for s in tested
    ]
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


def measures(result: LineResult) -> list[Measure]:
    params = result.params
    tested = {"train": params.train_source, "test": params.test_source}
    names = {role: source_text(params.dataset, source) for role, source in tested.items()}
    largest = baseline(result.rows).where(n_train=max(params.sizes))
    shifted = _("Accuracy on {test} with the most training data from {train}").format(**names)
    at_home = _("Accuracy on {train} with the most training data from {train}").format(**names)
    found = largest.measure(OOD, shifted, OOD) + largest.measure(ID, at_home, ID)
    for mixture, one in by_mixture(result.rows).items():
        label = _("Accuracy on {test} after training on {mixture}")
        label = label.format(mixture=mixture_texts(params)[mixture], **names)
        found += one.measure(f"mixture:{one.first['shares']}", label, OOD)
    return found
