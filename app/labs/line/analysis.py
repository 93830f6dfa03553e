"""What is stored of a run: the line, each model measured against it, and a look at the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from operator import itemgetter
from statistics import fmean
from typing import NotRequired, TypedDict

import numpy as np

from ...data import toy_reviews
from ...data.datasets import Datasets
from ...data.reviews import presentable
from ...data.streams import stream
from ...data.tables import UNLABELLED, Texts
from ...i18n import _
from ...labkit.comparisons import FEWEST_REPEATS, Differences, compare, interval, samples_differ
from ...labkit.experiment import Measure, Result, Trained
from ...labkit.intervals import as_json
from ...labkit.on_the_line import (
    ID,
    OOD,
    ROBUSTNESS,
    FitDetails,
    accuracies,
    fit_and_score,
    fit_table,
)
from ...labkit.series import Series, with_folds
from ...labkit.trial import Json, Row
from ...ml.arrays import Labels
from ...ml.line_fit import Axis, Vector
from ...ml.text import count, words
from .embedded import EMBEDDING_MODELS, PRETRAINED
from .estimates import ESTIMATE, AgreementDetails, errors, estimate
from .mixtures import label, shares
from .names import mixture_texts, source_text
from .settings import LineSettings
from .tasks import REAL, TOY, TOY_CLASSES
from .trial import TrialDetails

EXAMPLES, EXAMPLE_LENGTH, SOURCES_SHOWN = 4, 200, 6
TELLING_WORDS, CHARACTERS_READ = 8, 200_000
# Models have skill if they are clearly the first of these above chance, or the second in any case.
LEAST_SKILL, PLAIN_SKILL = 0.05, 0.1
# Rows that agree in these differ only in the sources of their training texts.
_SETUP = itemgetter("repeat", "model", "n_train")
_CONFIGURATION = itemgetter("shares", "model", "n_train")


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


class Details(FitDetails, Preview):
    """Everything that the charts and the examples need besides the rows.

    `agreement` is None where the labels were used, and absent from the oldest runs.
    """

    highlight: list[int]
    agreement: NotRequired[AgreementDetails | None]


LineResult = Result[LineSettings, Details]
Classifiers = Sequence[Trained[TrialDetails]]


def baseline(rows: Sequence[Row]) -> Series:
    """The models that make the line."""
    return Series.of(rows).where(baseline=True)


def _distinct(series: Series) -> Series:
    """A pretrained model may be listed twice, for `models` and for the unmixed mixture."""
    equal = series.by("repeat", "shares", "model", "n_train").values()
    return Series({one.index: one.first for one in equal})


def mixed(params: LineSettings, rows: Sequence[Row]) -> Series:
    """The models that the settings for mixtures ask for."""
    wanted = set(product(map(shares, params.mixtures), params.mixture_models, params.mixture_sizes))
    others = Series.of(rows).where(baseline=False).rows.items()
    return _distinct(Series({i: row for i, row in others if _CONFIGURATION(row) in wanted}))


def by_mixture(params: LineSettings, rows: Sequence[Row]) -> dict[str, Series]:
    return mixed(params, rows).by("mixture")


def unmixed(params: LineSettings, rows: Sequence[Row]) -> Series:
    return Series.of(rows).where(shares=shares({params.train_source: 1}))


def pretrained(params: LineSettings, rows: Sequence[Row]) -> dict[str, Series]:
    """The pretrained model and its control, on the training source alone."""
    kinds = unmixed(params, rows).by("model")
    return {model: _distinct(kinds[model]) for model in EMBEDDING_MODELS if model in kinds}


def _from_scratch(series: Series) -> Series:
    return Series({i: r for i, r in series.rows.items() if r["model"] not in EMBEDDING_MODELS})


def configurations(series: Series) -> list[Series]:
    """The repeats of each model, size and mixture. Each is one mark in the scatter."""
    return list(series.by("shares", "model", "n_train").values())


def line_points(rows: Sequence[Row]) -> Vector:
    """The (ID, OOD) pairs that the line is fitted to."""
    marks = configurations(baseline(rows))
    return accuracies([{column: one.mean(column) for column in (ID, OOD)} for one in marks])


def novel_share(params: LineSettings, source: str) -> float:
    shares = toy_reviews.adjective_shares(source, params.unseen_share)
    return float(shares[len(toy_reviews.COMMON[0]) :].sum())


def ceiling(params: LineSettings) -> float | None:
    """The OOD accuracy of knowing every common adjective and guessing at the novel ones."""
    if params.dataset != TOY or novel_share(params, params.train_source):
        return None
    unseen = novel_share(params, params.test_source)
    return (1 - unseen) * (1 - params.label_noise) + unseen / 2 if unseen else None


def most_like(rows: Series, candidates: Series) -> Series:
    """Under the index of each row, the candidate of its repeat that is most like it.

    That is the same kind of model at the same size, if there is one.
    """
    same, by_repeat = {_SETUP(row): row for row in candidates}, candidates.by("repeat")

    def likest(row: Row) -> Row | None:
        def unlikeness(other: Row) -> tuple[bool, bool, int]:
            surplus = other["n_train"] - row["n_train"]
            return other["model"] != row["model"], surplus < 0, abs(surplus)

        others = by_repeat.get(row["repeat"], ())
        return same.get(_SETUP(row)) or min(others, key=unlikeness, default=None)

    return Series({index: found for index, row in rows.rows.items() if (found := likest(row))})


def _controls(params: LineSettings, rows: Sequence[Row]) -> Series:
    """Pretrained models keep to their own kind, or their gain would pass for the mixture's."""
    ours, alone = mixed(params, rows), unmixed(params, rows)
    controls = dict(most_like(_from_scratch(ours), _from_scratch(alone)).rows)
    for model in EMBEDDING_MODELS:
        controls |= most_like(ours.where(model=model), alone.where(model=model)).rows
    return Series(controls)


def gains(mixture: Series, controls: Series, column: str) -> Differences:
    """What the models of one mixture gain over their `controls`."""
    paired = [index for index in mixture.rows if index in controls.rows]
    ours, theirs = (Series({i: side.rows[i] for i in paired}) for side in (mixture, controls))
    return ours.minus(theirs, column)


@dataclass(frozen=True)
class Evidence:
    """A run's rows, grouped once for the summary and the findings.

    usual: the models that make the line.
    mixed: the mixtures' models, by mixture.
    pretrained: the pretrained model and its control, which are neither.
    controls: under the index of each mixed row, the unmixed model to compare it with.
    """

    usual: Series
    mixed: dict[str, Series]
    pretrained: dict[str, Series]
    controls: Series

    @cached_property
    def largest(self) -> Series:
        return self.usual.where(n_train=max(self.usual.column("n_train"), default=0))

    @cached_property
    def at_chance(self) -> bool:
        """Whether no kind of model on the line beats the commonest answer."""
        leads = {m: one.minus(one, ID, "chance") for m, one in self.largest.by("model").items()}
        skills = compare(leads, LEAST_SKILL).values()
        return bool(skills) and all(one.sign <= 0 and one.mean < PLAIN_SKILL for one in skills)


def needs_folds(params: LineSettings) -> bool:
    """Enough repeats on fresh reviews hold all the luck in their spread."""
    return params.dataset != TOY or params.repeats < FEWEST_REPEATS


def _evidence(
    params: LineSettings, rows: Sequence[Row], trained: Classifiers, slope: float
) -> Evidence:
    """Its rows have what comparisons need besides: the chance level, and the folds."""
    pairs = zip(rows, trained, strict=True)
    rows = [{**row, "chance": model.details["chance"][ID]} for row, model in pairs]
    if needs_folds(params):
        rows = with_folds(rows, trained)
    if OOD in rows[0].get("folds", ()):
        ids, oods = (np.array([row["folds"][column] for row in rows]) for column in (ID, OOD))
        heights = oods - slope * ids
        # The line is fitted to the same tests, so what a fold does to all its models moves it too.
        if fitted := list(baseline(rows).rows):
            heights -= heights[fitted].mean(axis=0)
        for row, height in zip(rows, heights, strict=True):
            row["folds"] = {**row["folds"], ROBUSTNESS: height}
    mixtures = by_mixture(params, rows)
    return Evidence(baseline(rows), mixtures, pretrained(params, rows), _controls(params, rows))


def _intervals(groups: Mapping[str, Differences]) -> Json:
    return {name: as_json(mean) for name, one in groups.items() if (mean := interval(one))}


def measured(
    params: LineSettings, trained: Classifiers, datasets: Datasets
) -> tuple[list[Row], Json, Details, Evidence]:
    """Fit the line. Returns the rows with their further columns, and what follows from them."""
    rows, is_hidden = [model.row for model in trained], params.ood_labels == "hidden"
    points = line_points([] if is_hidden else rows)
    scale = Axis(params.scale, 0.5 / params.test_size)
    line, fit, heights = fit_and_score(scale, points, accuracies(rows))
    rows = [{**row, ROBUSTNESS: height} for row, height in zip(rows, heights, strict=True)]
    evidence = _evidence(params, rows, trained, line["slope"] or 0)
    usual, mixtures = evidence.usual, evidence.mixed
    # A gain is reported only against a control of the row's own kind of model and size.
    controls = evidence.controls.rows.items()
    exact = Series({i: control for i, control in controls if _SETUP(control) == _SETUP(rows[i])})
    for index, row in enumerate(rows):
        control = exact.rows.get(index)
        for gain, column in ("ood_gain", OOD), ("id_gain", ID):
            is_known = control and row[column] is not None
            row[gain] = round(row[column] - exact.rows[index][column], 12) if is_known else None
    kinds = usual.by("model") | evidence.pretrained
    summary = {
        **line,
        "ceiling": ceiling(params),
        "chance": {
            "id": fmean(model.details["chance"][ID] for model in trained),
            "ood": None if is_hidden else fmean(model.details["chance"][OOD] for model in trained),
        },
        "shift": as_json(interval(usual.minus(usual, ID, OOD))),
        "by_model": _intervals({model: one.values(ROBUSTNESS) for model, one in kinds.items()}),
        "by_mixture": _intervals({name: one.values(ROBUSTNESS) for name, one in mixtures.items()}),
        "ood_gain": _intervals({name: gains(one, exact, OOD) for name, one in mixtures.items()}),
        "id_gain": _intervals({name: gains(one, exact, ID) for name, one in mixtures.items()}),
        "not_ood": [label(m, params) for m in params.mixtures if params.test_source in m],
    }
    details = Details(**fit, **_preview(params, datasets), highlight=[], agreement=None)
    if params.ood_labels != "used":
        peers = _from_scratch(unmixed(params, rows))
        found = estimate(peers, trained, scale.margin, skilled=not evidence.at_chance)
        rows = [{**row, ESTIMATE: found.by_row.get(index)} for index, row in enumerate(rows)]
        error = None if is_hidden else errors(Series.of(rows))
        summary |= {"agreement": found.summary, "estimate_error": error}
        details["agreement"] = found.details
    return rows, summary, details, evidence


def _preview(params: LineSettings, datasets: Datasets) -> Preview:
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
    class_names = dict(enumerate(table.class_names))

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
        names += [w for w in ranked[:100] if w not in names and fit_to_show(w)][:TELLING_WORDS]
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


def fit(result: LineResult) -> list[Row]:
    params, points = result.params, len(configurations(baseline(result.rows)))
    tests = [source_text(params.dataset, one) for one in (params.train_source, params.test_source)]
    return fit_table(result.summary, params.scale, tests, points)


def measures(result: LineResult) -> list[Measure]:
    params = result.params
    tested = {"train": params.train_source, "test": params.test_source}
    names = {role: source_text(params.dataset, source) for role, source in tested.items()}
    largest = baseline(result.rows).where(n_train=max(params.sizes))
    shifted = _("Accuracy on {test} with the most training data from {train}").format(**names)
    at_home = _("Accuracy on {train} with the most training data from {train}").format(**names)
    found = largest.measure(OOD, shifted, OOD)
    if ours := pretrained(params, result.rows).get(PRETRAINED):
        text = _("The pretrained model's accuracy on {test} with the most training data")
        most = ours.where(n_train=max(ours.column("n_train")))
        found[:0] = most.measure(PRETRAINED, text.format(**names), OOD)
    if params.ood_labels != "used":
        text = _("Estimated accuracy on {test} with the most training data from {train}")
        found += largest.measure(ESTIMATE, text.format(**names), ESTIMATE)
    found += largest.measure(ID, at_home, ID)
    after, mixtures = _("Accuracy on {test} after training on {mixture}"), mixture_texts(params)
    for mixture, one in by_mixture(params, result.rows).items():
        text = after.format(mixture=mixtures[mixture], **names)
        found += one.measure(f"mixture:{one.first['shares']}", text, OOD)
    return found
