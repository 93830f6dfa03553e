"""A table of texts, each with a source and, unless that source has none, a label."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ....i18n import N_, phrase
from ...duplicates import fingerprint, folded
from ...tables import MAX_CLASSES, MAX_GROUPS, MAX_TEXT, MIN_SOURCE_TEXTS, ROLES, UNLABELLED, Texts
from .cells import categories, excerpt, is_missing
from .headings import words
from .label_checks import classes_differ, several_labels
from .notes import Notes, Unreadable
from .raw_table import NO_ROWS, RawTable
from .shifts import make_shift, offer_shifts
from .table import Draft, ParsedTable, data_rows, first_rows
from .text_roles import choose_roles

# In a table at least this long, a label that occurs once is a slip and not a class.
LONG_ENOUGH = 30
# A source with at least this many texts gives tests of 100, which is enough for a default.
AMPLE_TEXTS = 350
SPLITS = {
    "train": r"\btrain(ing)?\b|训练|^source$",
    "test": r"\btest(ing)?\b|测试|^target$",
    "validation": r"\b(val|valid|validation|dev|eval)\b|验证",
}

ONE_CLASS = phrase(
    "upload.one_class",
    "Every usable row has the label “{label}” in the column “{column}”. "
    "Two or more classes are needed.",
)
TOO_MANY_CLASSES = phrase(
    "upload.too_many_classes",
    "The column “{column}” holds {count:,} different labels, and the limit is {limit}. "
    "Is it the right column?",
)
TOO_MANY_SOURCES = phrase(
    "upload.too_many_sources",
    "The column “{column}” holds {count:,} different sources, and the limit is {limit}. "
    "Is it the right column?",
)
UNLABELLED_SOURCE = phrase(
    "upload.unlabelled_source",
    "The source “{source}” has no labels. Its {count:,} texts are kept, and accuracy on them "
    "cannot be measured.",
)
FEW_LABELS = phrase(
    "upload.few_labels",
    "The source “{source}” has too few labels to test on, so they are ignored. Its {count:,} texts "
    "are kept, and accuracy on them cannot be measured.",
)
COMPARISON = phrase(
    "upload.texts_compared",
    "{count:,} texts in {classes} classes: trained on “{train}”, tested on “{test}”.",
)
NO_TEXT = N_("no text")
NO_LABEL = N_("no label")
NO_SOURCE = N_("no source")
TOO_LONG = N_("a text of more than 32,767 characters")
REPEATED = N_("the same text as an earlier row")
CONTRADICTED = N_("the same text as an earlier row, but another label")
LONE_LABEL = N_("a label that no other row has")


class _Text(NamedTuple):
    place: int
    text: str
    label: str | None
    source: str


def read_texts(draft: Draft) -> ParsedTable:
    try:
        choose_roles(draft)
    finally:
        offer_shifts(draft)
    first = make_shift(draft) if draft.roles["source_column"] is None else None
    raw, roles, notes = draft.raw, draft.roles, draft.notes
    columns = [str(roles[role]) for role in ROLES["texts"]]
    texts, places, few = labelled_texts(raw, columns, (columns[1], columns[2]), notes, first)
    texts = replace(texts, rows=data_rows(draft)[places].tolist())
    for source, count in texts.unlabelled().items():
        say = FEW_LABELS if few[source] else UNLABELLED_SOURCE
        notes.add(say(source=excerpt(source), count=count))
    classes, sources, preview = texts.class_names, texts.source_names, first_rows(raw, places)
    for shown, label, origin in zip(preview, texts.labels, texts.sources, strict=False):
        shown[columns[1]] = None if label == UNLABELLED else classes[label]
        shown[columns[2]] = sources[origin]
    fields: dict[str, Any] = {
        "counts": texts.counts(),
        "unlabelled": texts.unlabelled(),
        "mean_length": round(sum(map(len, texts.texts)) / len(places), 1),
        "is_numbered": True,
    }
    compared = {"train": excerpt(sources[0]), "test": excerpt(sources[:2][-1])}
    comparison = COMPARISON(count=len(places), classes=len(classes), **compared)
    return ParsedTable(len(places), preview, comparison, fields, [("texts.json", texts.encode())])


def labelled_texts(
    raw: RawTable,
    columns: list[str],
    named: tuple[str, str],
    notes: Notes,
    first: str | None = None,
) -> tuple[Texts, list[int], dict[str, int]]:
    """The usable rows, their places in `raw`, and the few labels of each unlabelled source.

    columns: those of the text, the label and the source.
    named: what messages call the last two.
    first: the source to train on, if that is settled.
    """
    unlabelled = _unlabelled_sources(raw, columns)
    usable = list(_usable(raw, columns, unlabelled, notes))
    rows = [row for row in usable if row.label is not None]
    combined = several_labels(list(dict.fromkeys(str(row.label) for row in rows)), named[0])
    rows = _without_lone_labels(rows, raw, notes)
    if not rows:
        raise Unreadable(NO_ROWS(), *notes.omissions())
    classes = sorted({str(row.label) for row in rows}, key=folded)
    without_label = [row for row in usable if row.label is None]
    labelled = sorted(_ordered_sources(rows), key=lambda source: source != first)
    sources = [*labelled, *dict.fromkeys(row.source for row in without_label)]
    rows = sorted(rows + without_label)
    if len(classes) > MAX_CLASSES:
        message = TOO_MANY_CLASSES(column=named[0], count=len(classes), limit=MAX_CLASSES)
        raise Unreadable(message, *filter(None, [combined]), settings=["label_column"])
    if len(classes) == 1:
        message = ONE_CLASS(label=excerpt(classes[0]), column=named[0])
        raise Unreadable(message, *notes.omissions(), settings=["label_column"])
    if len(sources) > MAX_GROUPS:
        message = TOO_MANY_SOURCES(column=named[1], count=len(sources), limit=MAX_GROUPS)
        raise Unreadable(message, settings=["source_column"])
    texts = Texts(
        [row.text for row in rows],
        np.array([UNLABELLED if row.label is None else classes.index(row.label) for row in rows]),
        np.array([sources.index(row.source) for row in rows]),
        tuple(classes),
        tuple(sources),
    )
    for warning in filter(None, [combined, classes_differ(texts.counts())]):
        notes.add(warning)
    return texts, [row.place for row in rows], unlabelled


def _unlabelled_sources(raw: RawTable, columns: list[str]) -> dict[str, int]:
    """The sources that can be tested on only without labels, with the few labels that each has."""
    texts, labels, sources = map(raw.cells, columns)
    origins = categories(sources)
    lacking: defaultdict[str, set[str]] = defaultdict(set)
    labelled: Counter[str] = Counter()
    for text, label, source in zip(texts, labels, sources, strict=True):
        if is_missing(text) or is_missing(source):
            continue
        if is_missing(label):
            lacking[origins[source]].add(text)
        else:
            labelled[origins[source]] += 1
    # Some other source must be left to train on.
    if max(labelled.values(), default=0) < MIN_SOURCE_TEXTS:
        return {}
    return {
        source: labelled[source]
        for source, its_texts in lacking.items()
        if labelled[source] < MIN_SOURCE_TEXTS <= len(its_texts)
    }


def _usable(
    raw: RawTable, columns: list[str], unlabelled: Collection[str], notes: Notes
) -> Iterable[_Text]:
    """The `unlabelled` sources go last, so that a text which has a label elsewhere keeps it."""
    texts, labels, sources = map(raw.cells, columns)
    classes, origins = categories(labels), categories(sources)
    is_bare = [not is_missing(source) and origins[source] in unlabelled for source in sources]
    seen: dict[bytes, str | None] = {}
    for place in sorted(range(len(texts)), key=is_bare.__getitem__):
        text, source = texts[place], sources[place]
        label = None if is_bare[place] or is_missing(labels[place]) else classes[labels[place]]
        if is_missing(text):
            reason = NO_TEXT
        elif label is None and not is_bare[place]:
            reason = NO_LABEL
        elif is_missing(source):
            reason = NO_SOURCE
        elif len(text) > MAX_TEXT:
            reason = TOO_LONG
        elif (key := fingerprint(text)) in seen:
            reason = REPEATED if label in (seen[key], None) else CONTRADICTED
        else:
            seen[key] = label
            yield _Text(place, text, label, origins[source])
            continue
        notes.leave_out(raw.numbers[place], reason)


def _without_lone_labels(rows: list[_Text], raw: RawTable, notes: Notes) -> list[_Text]:
    sizes = Counter(row.label for row in rows)
    lone = {label for label, size in sizes.items() if size == 1}
    if len(rows) < LONG_ENOUGH or len(lone) > len(rows) / 10:
        lone = set()
    for row in rows:
        if row.label in lone:
            notes.leave_out(raw.numbers[row.place], LONE_LABEL)
    return [row for row in rows if row.label not in lone]


def _ordered_sources(rows: list[_Text]) -> list[str]:
    """The lab trains on the first source and tests on the second, unless it is told otherwise.

    So the sources keep the file's order, except that one goes last if it has a single class, or
    if it is so much smaller than two others that it would shrink both tests. Sources that are
    named as splits do what their names say.
    """
    sizes = Counter(row.source for row in rows)
    classes = Counter(source for source, _ in {(row.source, row.label) for row in rows})
    second_largest = min(size for _, size in sizes.most_common(2))
    enough = min(second_largest / 4, AMPLE_TEXTS)
    order = sorted(sizes, key=lambda source: sizes[source] < enough or classes[source] == 1)
    splits = {s: next((k for k in SPLITS if re.search(SPLITS[k], words(s))), "") for s in order}
    train = min(order, key=lambda source: ["train", "", "validation", "test"].index(splits[source]))
    rest = [source for source in order if source != train]
    rest.sort(key=lambda s: (classes[s] == 1, splits[s] != "test", splits[s] != "validation"))
    return [train, *rest]
