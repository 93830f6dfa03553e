"""Reading a CSV of ``id`` and ``prediction``, which must answer every text of one test once."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile

from ...i18n import Message, phrase
from ..formulas import defused
from ..tables import MAX_COLUMNS, MAX_ROWS
from .reading.cells import categories, clean, column_list, excerpt, is_missing
from .reading.delimited import delimited_rows
from .reading.encoding import decode
from .reading.header import HEAD_ROWS
from .reading.headings import words
from .reading.notes import NAMED_ROWS, Unreadable
from .reading.raw_table import EMPTY, too_many_rows

# Each column's headings, from the surest to the loosest, in the form that `words` gives them.
ID_NAMES = ("id|编号", "ids|(text|test|row) id")
PREDICTION_NAMES = (
    "prediction|预测",
    "(y )?pred(ict(ed|ions?))?s?( label| class)?|预测.*",
    "label|class|target",
)
# These begin a zip, which an xlsx workbook is too, an older workbook, and a Parquet file.
BINARY = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")

NOT_CSV = phrase(
    "entry.not-csv", "Predictions must be a CSV file. Save the workbook or the table as CSV."
)
NO_COLUMNS = phrase(
    "entry.no-columns",
    "The file needs one column called “id” and one called “prediction”. It begins with: {cells}.",
)
OTHER_TEST = phrase(
    "entry.other-test",
    "None of the file's ids is in this run's test.csv, whose ids go from {first} to {last}. The "
    "file has {ids}. Copy the ids from test.csv, and download it again if a setting has changed.",
)
UNKNOWN_IDS = phrase("entry.unknown-ids", "Unknown ids, not in test.csv ({count:,}): {ids}.")
REPEATED_IDS = phrase("entry.repeated-ids", "Repeated ids ({count:,}): {ids}.")
MISSING_IDS = phrase("entry.missing-ids", "Missing ids ({count:,}): {ids}.")
UNANSWERED_IDS = phrase("entry.unanswered-ids", "Ids with no prediction ({count:,}): {ids}.")
UNKNOWN_CLASSES = phrase(
    "entry.unknown-classes",
    "Unknown classes ({count:,}): {names}. A prediction must be one of {classes}.",
)


def read_predictions(data: bytes, ids: range, classes: Sequence[str]) -> list[int] | Unreadable:
    """The index of the class that is given to each of `ids`, or else all that is wrong.

    A fault is returned and not raised, so that it can come back from another process.
    """
    try:
        return _predictions(list(_pairs(_rows(data), ids)), ids, classes)
    except Unreadable as fault:
        return fault


def _rows(data: bytes) -> Iterator[list[str]]:
    if data.startswith(BINARY):
        raise Unreadable(NOT_CSV())
    # The line ends are counted first, since millions of blank lines would take long to skip.
    if max(data.count(b"\n"), data.count(b"\r") // 2) > MAX_ROWS:
        raise too_many_rows()
    try:
        text, _encoding = decode(data)
    except Unreadable:
        raise Unreadable(NOT_CSV()) from None
    rows = ([clean(cell) for cell in row.cells[:MAX_COLUMNS]] for row in delimited_rows(text))
    return filter(any, rows)


def _place(cells: Sequence[str], patterns: Sequence[str]) -> int | None:
    """Where the one column with such a heading is. Two that suit equally well give None."""
    for pattern in patterns:
        if found := [at for at, cell in enumerate(cells) if re.fullmatch(pattern, words(cell))]:
            return found[0] if len(found) == 1 else None
    return None


def _header(head: Sequence[list[str]], ids: range) -> tuple[list[str] | None, int, int]:
    """The header's cells, and the places of the two columns.

    Of just two columns, the one that holds the ids is the id, whatever they are called.
    """
    for cells in head:
        id, prediction = _place(cells, ID_NAMES), _place(cells, PREDICTION_NAMES)
        if id is not None and prediction is not None:
            return cells, id, prediction
    known = set(map(str, ids))
    for id in (0, 1):
        if any(len(cells) > 1 and not any(cells[2:]) and cells[id] in known for cells in head):
            above = list(takewhile(lambda cells: not any(map(str.isdigit, cells)), head))
            return above[-1] if above else None, id, 1 - id
    raise Unreadable(NO_COLUMNS(cells=column_list(head[0])))


def _pairs(rows: Iterator[list[str]], ids: range) -> Iterator[tuple[str, str]]:
    """Each row's id and prediction. A title above the header, and copies of it, are passed over."""
    if not (head := list(islice(rows, HEAD_ROWS))):
        raise Unreadable(EMPTY())
    header, id, prediction = _header(head, ids)
    for cells in chain(head[head.index(header) if header else 0 :], rows):
        if cells != header:
            cells += [""] * (max(id, prediction) + 1 - len(cells))
            yield cells[id], cells[prediction]


def _spelt_as(known: Iterable[str], cells: Iterable[str]) -> dict[str, str]:
    """For each cell, the one of `known` that it means, such as "good" for "Good", or "1" for "1.0".

    A cell that means none of them stands for itself.
    """
    exact, given = set(known), set(cells)
    shown = categories([*exact, *given]) if given - exact else {}
    meant = {shown.get(name): name for name in exact}
    return {cell: cell if cell in exact else meant.get(shown[cell], cell) for cell in given}


def _predictions(pairs: list[tuple[str, str]], ids: range, classes: Sequence[str]) -> list[int]:
    wanted = dict.fromkeys(map(str, ids))
    id_of = _spelt_as(wanted, (id for id, _name in pairs))
    class_of = _spelt_as(classes, (name for _id, name in pairs))
    # train.csv has an apostrophe before a class that starts like a formula.
    class_of |= {defused(name): name for name in classes if defused(name) not in classes}
    times = Counter(id_of[id] for id, _name in pairs)
    unknown = [id if id.isdigit() else f"“{id}”" for id in times if id not in wanted]
    if unknown and len(unknown) == len(times):
        raise Unreadable(OTHER_TEST(first=ids[0], last=ids[-1], ids=_some(unknown)))
    given = {id_of[id]: class_of[name] for id, name in pairs if id_of[id] in wanted}
    strays = {id: name for id, name in given.items() if name not in classes}
    faults: list[Message] = [
        fault(count=len(found), ids=_some(found))
        for fault, found in (
            (MISSING_IDS, [id for id in wanted if id not in given]),
            (REPEATED_IDS, [id for id in given if times[id] > 1]),
            (UNKNOWN_IDS, unknown),
            (UNANSWERED_IDS, [id for id, name in strays.items() if is_missing(name)]),
        )
        if found
    ]
    if names := [name for name in dict.fromkeys(strays.values()) if not is_missing(name)]:
        allowed = ", ".join(f"“{name}”" for name in classes)
        faults.append(UNKNOWN_CLASSES(count=len(names), names=column_list(names), classes=allowed))
    if faults:
        raise Unreadable(*faults)
    return [classes.index(given[id]) for id in wanted]


def _some(ids: Sequence[str]) -> str:
    return ", ".join(map(excerpt, ids[:NAMED_ROWS])) + (", …" if len(ids) > NAMED_ROWS else "")
