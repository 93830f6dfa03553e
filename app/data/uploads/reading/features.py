"""A table of numbers and categories, with a label and perhaps a source and a model's prediction."""

import re
from collections import Counter, defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....i18n import N_, phrase, term
from ...features import Features
from ...tables import MAX_CELLS, MAX_CLASSES, MAX_GROUPS, MIN_SOURCE_TEXTS, Texts
from .cells import categories, column_list, excerpt, is_gap, is_missing, mostly_numbers
from .feature_columns import Column, gives_away, is_a_clock, is_identifier, read_column
from .headings import best_named, ends_in_id, words
from .notes import Unreadable
from .table import ONE_SOURCE, Draft, ParsedTable, data_rows, first_rows
from .texts import labelled_texts

_LIKE_A_SOURCE = re.compile(
    r"(.* )?(group|cohort|year|period|hospital|cent(er|re)|country|region|batch|split|env)( .*)?"
)
MOST_CODES = 10

WHICH_SOURCE = phrase(
    "upload.which_source_if_any", "Which column, if any, says which source a row comes from?"
)
WHICH_PREDICTION = phrase(
    "upload.which_prediction", "Which column, if any, holds your own model's predictions?"
)
TOO_MANY_CELLS = phrase(
    "upload.too_many_cells", "The table has {count:,} cells, and the limit is {limit:,}."
)
NO_FEATURES = phrase("upload.no_features", "No column is left for a model to learn from.")
NOT_CLASSES = phrase(
    "upload.not_classes",
    "The column “{column}” holds values such as “{example}”, which are not among the labels. Write "
    "each prediction as the labels are written.",
)
COLUMNS_LEFT_OUT = phrase("upload.columns_left_out", "Left out as {reason}: {columns}.")
STRAYS = phrase(
    "upload.strays", "Cells that are not numbers, such as “{example}”, are gaps in {columns}."
)
APART = phrase(
    "upload.columns_apart",
    "The sources' ranges do not meet in {columns}. That is kept as a real shift, so delete any "
    "such column that only records where or when a row was taken.",
)
NO_LABELS = phrase(
    "upload.unlabelled_rows",
    "The source “{source}” has too few labels to test on. Its {count:,} rows are kept, and "
    "accuracy on them cannot be measured.",
)
COMPARISON = phrase(
    "upload.features_compared",
    "{count:,} rows with {width:,} features, in {classes} classes: trained on “{train}”, tested on "
    "“{test}”.",
)
ALONE = phrase(
    "upload.features_alone",
    "{count:,} rows with {width:,} features, in {classes} classes, all from one source.",
)
AN_ID = N_("identifiers or free text")
THE_LABEL, THE_SOURCE = N_("giving the label away"), N_("giving the source away")


def read_features(draft: Draft) -> ParsedTable:
    raw, roles, notes = draft.raw, draft.roles, draft.notes
    if (cells := len(raw.numbers) * len(raw.columns)) > MAX_CELLS:
        raise Unreadable(TOO_MANY_CELLS(count=cells, limit=MAX_CELLS))
    _choose_roles(draft)
    # Labels and sources are read as those of texts are, with each row's place as its text.
    keyed = raw.with_column("place", [str(place) for place in range(len(raw.numbers))])
    keyed = keyed.with_column("label", _without_gaps(raw.cells(str(roles["label_column"]))))
    source = roles["source_column"]
    keyed = keyed.with_column(
        "source", raw.cells(source) if source else [ONE_SOURCE] * len(raw.numbers)
    )
    named = str(roles["label_column"]), source or ""
    table, places, _few = labelled_texts(keyed, keyed.columns[-3:], named, notes)
    for name, count in table.unlabelled().items():
        notes.add(NO_LABELS(source=excerpt(name), count=count))
    columns = _features(draft, table, places)
    features = Features(
        np.stack([column.values for column in columns.values()]).T,
        list(columns),
        {j: one.categories for j, one in enumerate(columns.values()) if one.categories},
        table.labels,
        table.sources,
        table.class_names,
        table.source_names,
        data_rows(draft)[places],
        _predictions(draft, table, places),
    )
    sizes = {"count": len(places), "width": len(columns), "classes": len(table.class_names)}
    train, *others = map(excerpt, table.source_names)
    comparison = COMPARISON(**sizes, train=train, test=others[0]) if others else ALONE(**sizes)
    fields: dict[str, Any] = {"counts": table.counts(), "unlabelled": table.unlabelled()}
    fields |= {"features": list(columns), "is_numbered": True}
    members = [("features.bin", features.encode())]
    return ParsedTable(len(places), first_rows(raw, places), comparison, fields, members)


def _without_gaps(labels: list[str]) -> list[str]:
    """Among labels that are numbers, "NA" and "?" are gaps. Among words, only "?" is."""
    is_numeric = mostly_numbers(labels[:1000])
    gaps = {cell for cell in {*labels} if is_gap(cell) and (is_numeric or cell == "?")}
    return ["" if cell in gaps else cell for cell in labels]


def _choose_roles(draft: Draft) -> None:
    raw, roles, ask = draft.raw, draft.roles, draft.notes.ask
    roles |= draft.choices.roles(raw.columns)

    def free() -> list[str]:
        return [column for column in draft.free() if column != draft.files]

    def with_few_values(most: int) -> list[str]:
        """The last columns come first, since that is where tables keep such things."""
        return [
            c for c in reversed(free()) if len({*raw.sample(c)}) <= min(most, len(raw.numbers) / 2)
        ]

    if "prediction_column" not in roles:
        found = best_named("prediction_column", free())
        if found[1:] or found != best_named("prediction_column", found, loosely=False):
            ask("prediction_column", WHICH_PREDICTION(), [*found, ""])
        roles["prediction_column"] = found[0] if found else None
    if "label_column" not in roles:
        found = best_named("label_column", free())
        # A heading such as "class" or "category" may well be a feature's.
        is_clear = len(found) == 1 and words(found[0]) in ("label", "labels", "target", "标签")
        others = [] if is_clear else with_few_values(MAX_CLASSES + 1)
        others.sort(key=lambda column: bool(best_named("source_column", [column])))
        draft.choose("label_column", [*found, *others][:MAX_GROUPS], is_clear=is_clear)
    if "source_column" in roles:
        return
    found = best_named("source_column", free(), loosely=False)
    found = found or [column for column in free() if words(column) == "split"]
    if draft.files and len({*raw.cells(draft.files)}) > 1:
        pairs = {c: {*zip(raw.cells(draft.files), raw.cells(c), strict=True)} for c in found}
        found = [draft.files, *(c for c in found if len(pairs[c]) > len({*raw.cells(draft.files)}))]
    candidates = found
    if not found:
        few = [c for c in with_few_values(MAX_GROUPS) if len({*raw.cells(c)}) > 1]
        likely = [
            c for c in few if _LIKE_A_SOURCE.fullmatch(words(c)) or best_named("source_column", [c])
        ]
        worded = [c for c in few if c not in likely and not ends_in_id(c)]
        worded = [c for c in worded if read_column(c, raw.sample(c)).categories]
        coded = [c for c in few if c not in likely + worded and _could_code_sources(raw.cells(c))]
        candidates = [*likely, "", *worded, *coded][:MAX_GROUPS]
    if candidates[1:]:
        ask("source_column", WHICH_SOURCE(), candidates)
    roles["source_column"] = candidates[0] or None


def _could_code_sources(cells: list[str]) -> bool:
    """A few values, each with enough rows for a source. A pixel or a count has rare values too."""
    sizes = [size for cell, size in Counter(cells).items() if not is_gap(cell)]
    return 1 < len(sizes) <= MOST_CODES and min(sizes) >= MIN_SOURCE_TEXTS


def _features(draft: Draft, table: Texts, places: list[int]) -> dict[str, Column]:
    kept: dict[str, Column] = {}
    left_out: defaultdict[str, list[str]] = defaultdict(list)
    is_whole = len(places) == len(draft.raw.numbers)
    for name in draft.free():
        if name == draft.files:
            continue
        cells = draft.raw.cells(name)
        column = read_column(name, cells if is_whole else [cells[place] for place in places])
        if is_identifier(name, column, table.sources):
            left_out[AN_ID].append(name)
        elif gives_away(column, table.labels, by_order=True):
            left_out[THE_LABEL].append(name)
        # A measurement whose ranges do not meet is a real shift, and the lab must see it.
        elif gives_away(column, table.sources, by_order=is_a_clock(name, column, table.sources)):
            left_out[THE_SOURCE].append(name)
        elif np.isfinite(column.values).any():
            kept[name] = column
    said = [
        COLUMNS_LEFT_OUT(reason=term(reason), columns=column_list(names))
        for reason, names in left_out.items()
    ]
    if not kept:
        raise Unreadable(NO_FEATURES(), *said)
    if apart := [n for n, one in kept.items() if gives_away(one, table.sources, by_order=True)]:
        said.append(APART(columns=column_list(apart)))
    if untidy := [name for name, column in kept.items() if column.strays]:
        example = excerpt(kept[untidy[0]].strays[0])
        said.append(STRAYS(example=example, columns=column_list(untidy)))
    for warning in said:
        draft.notes.add(warning)
    return kept


def _predictions(draft: Draft, table: Texts, places: list[int]) -> NDArray[np.int64]:
    """A prediction of a class that no row has is simply wrong, unless most are like that."""
    if not (column := draft.roles["prediction_column"]):
        return np.empty(0, np.int64)
    cells = _without_gaps(draft.raw.cells(column))
    cells, names = [cells[place] for place in places], table.class_names
    shown = categories([*names, *cells])
    known = {shown[name]: place for place, name in enumerate(names)}
    said = np.array([-1 if is_missing(c) else known.get(shown[c], len(names)) for c in cells])
    if (strange := said == len(names)).sum() > (said >= 0).sum() / 4:
        message = NOT_CLASSES(column=column, example=excerpt(cells[strange.argmax()]))
        raise Unreadable(message, settings=["prediction_column"])
    return said
