"""Which columns of a table of texts hold the texts, the labels and the sources."""

import re
from collections import Counter

from ....i18n import phrase
from ...tables import MAX_CLASSES, MAX_GROUPS, MIN_SOURCE_TEXTS
from .cells import categories, column_list, is_missing, mostly_numbers
from .dates import date_columns
from .headings import best_named, ends_in_id
from .joining import join_text_pair
from .notes import Unreadable
from .raw_table import RawTable
from .table import Draft

# This matches two words, or two characters of a script that is written without spaces.
_PROSE = re.compile(r"[^\W\d_]\S* .*[^\W\d_]|[\u0e00-\u109f\u3040-\u9fff\uac00-\ud7af]{2}")
_VERDICT = re.compile(
    r"[+-]?\d\d?(\.0)?|pos\w*|neg\w*|neutral|good|bad|true|false|yes|no|spam|ham|[好差中]评?|[正负]面|",
    re.IGNORECASE,
)

NO_TEXTS = phrase(
    "upload.no_texts",
    "No column holds texts. This needs a table with a row for each text, such as a review or a "
    "message. The file's columns are: {columns}.",
)


def choose_roles(draft: Draft) -> None:
    """The source is left as None if the texts have only one, so that a shift has to be made."""
    roles = draft.roles
    roles |= draft.choices.roles(draft.raw.columns)
    if draft.options.layout.get("shift"):
        roles["source_column"] = None
    if "text_column" not in roles:
        join_text_pair(draft)
    if "text_column" not in roles:
        _choose_text(draft)
    if "label_column" not in roles:
        _choose_label(draft)
    if "source_column" not in roles:
        _choose_source(draft)


def _choose_text(draft: Draft) -> None:
    raw = draft.raw
    free = [c for c in draft.free() if c != draft.files and not mostly_numbers(raw.sample(c))]
    varied = [c for c in free if _is_varied(raw.sample(c)) and not ends_in_id(c)]
    varied = [column for column in varied if column not in date_columns(raw, varied)]
    varied.sort(key=lambda column: -sum(map(len, raw.sample(column))))
    prose = [c for c in varied if _mostly(_PROSE, raw.sample(c))]
    # Single words may be the texts, as when names are classified. Codes such as "P017" are not.
    single = [c for c in varied if _mostly(re.compile(r"^\D+$"), raw.sample(c))]
    if not (found := best_named("text_column", free) or prose) and not single:
        raise Unreadable(NO_TEXTS(columns=column_list(raw.columns)), settings=["text_column"])
    draft.choose("text_column", [*found, *prose, *single], is_clear=len(found) == 1)


def _choose_label(draft: Draft) -> None:
    raw, free = draft.raw, [column for column in draft.free() if column != draft.files]
    sources = [] if "source_column" in draft.roles else best_named("source_column", free)
    fit = [c for c in free if c not in sources and _could_be_labels(raw, c)]
    fit.sort(key=lambda c: (ends_in_id(c), not all(map(_VERDICT.fullmatch, set(raw.sample(c))))))
    named = best_named("label_column", free)
    if usable := best_named("label_column", fit):
        draft.choose("label_column", [*usable, *fit], is_clear=usable == named == named[:1])
    elif plain := best_named("label_column", free, loosely=False):
        # It cannot serve, and is taken so that its fault is reported.
        draft.choose("label_column", plain, is_clear=len(plain) == 1)
    else:
        draft.choose("label_column", fit, is_clear=len(fit) == 1 and not ends_in_id(fit[0]))


def _choose_source(draft: Draft) -> None:
    """A column that nothing names is always asked about, since the texts may have no source."""
    raw, files = draft.raw, draft.files
    free = [column for column in draft.free() if column != files]
    sizes = {column: _sizes(raw, column) for column in free}
    free = [column for column in free if len(sizes[column]) > 1]
    named = best_named("source_column", free)
    fit = [c for c in free if len(sizes[c]) <= MAX_GROUPS]
    fit = [c for c in fit if c in named or (_repeats(sizes[c], raw) and not date_columns(raw, [c]))]
    fit.sort(key=lambda c: (sizes[c][1] < MIN_SOURCE_TEXTS, ends_in_id(c), len(sizes[c])))
    usable = best_named("source_column", fit)
    if files and len(parts := set(cells := raw.cells(files))) > 1:
        # A column that only repeats which file a row is in is no rival to the files' names.
        pairs = {c: set(zip(cells, raw.cells(c), strict=True)) for c in usable}
        rivals = [c for c in usable if not len(pairs[c]) == len(parts) == len(sizes[c])]
        draft.choose("source_column", [files, *rivals], is_clear=not rivals)
    elif fit:
        draft.choose(
            "source_column", [*usable, *fit], is_clear=usable == named != [] and not named[1:]
        )
    elif plain := best_named("source_column", free, loosely=False):
        draft.choose("source_column", plain, is_clear=len(plain) == 1)
    else:
        draft.roles["source_column"] = None


def _mostly(pattern: re.Pattern[str], cells: list[str]) -> bool:
    return sum(bool(pattern.search(cell[:200])) for cell in cells) > len(cells) / 2


def _is_varied(cells: list[str]) -> bool:
    return len(set(cells)) > min(len(cells) / 2, MAX_GROUPS)


def _sizes(raw: RawTable, column: str) -> list[int]:
    """Returns how many rows hold each of a column's values, the largest number first."""
    cells = [cell for cell in raw.cells(column) if not is_missing(cell)]
    names = categories(cells)
    return sorted(Counter(map(names.__getitem__, cells)).values(), reverse=True)


def _repeats(sizes: list[int], raw: RawTable) -> bool:
    """Whether a column sorts the rows into kinds. A few stray cells do not, and nor do ids."""
    return 1 < len(sizes) <= sum(sizes) / 2 and sum(sizes) >= len(raw.numbers) / 10


def _could_be_labels(raw: RawTable, column: str) -> bool:
    sizes = _sizes(raw, column)
    # A few labels that occur once are slips, which are left out later.
    classes = len(sizes) - min(sizes.count(1), sum(sizes) // 10)
    return classes <= MAX_CLASSES and _repeats(sizes, raw)
