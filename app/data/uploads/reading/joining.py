"""One text, one model's name or one test set that is spread over several columns."""

import re
from collections.abc import Sequence

from ...duplicates import folded
from ...tables import JOINER
from .cells import is_missing, shortened
from .headings import ColumnChoices, words
from .table import Draft

SEPARATORS = {"text_column": " ", "name_column": " / ", "test_set_column": " / "}

_PAIRS = [
    ("premise", "hypothesis"),
    ("前提", "假设"),
    ("claim", "evidence"),
    ("question", "passage|context|sentence|paragraph"),
    (
        "(sentence|sent|question|text|s|q|句子|文本) ?(1|a)",
        "(sentence|sent|question|text|s|q|句子|文本) ?(2|b)",
    ),
]


def join(draft: Draft, role: str, parts: Sequence[str]) -> str:
    """Adds a column that holds the parts together, gives it the role, and returns its name."""
    rows = zip(*map(draft.raw.cells, parts), strict=True)
    cells = [SEPARATORS[role].join(cell for cell in row if not is_missing(cell)) for row in rows]
    draft.notes.shape["joined"][role] = list(parts)
    draft.raw = draft.raw.with_column(JOINER.join(parts), cells)
    draft.roles[role] = draft.raw.columns[-1]
    return draft.raw.columns[-1]


def extend(draft: Draft, role: str, more: Sequence[str]) -> None:
    parts = draft.notes.shape["joined"].get(role, [str(draft.roles[role])])
    join(draft, role, [*parts, *more])


def join_chosen(draft: Draft) -> None:
    """A choice such as "premise + hypothesis" names several columns, unless one is called that."""
    spelling, chosen = {folded(c): c for c in draft.raw.columns}, dict(draft.choices.chosen)
    for role in filter(chosen.get, SEPARATORS):
        for joiner in (JOINER, ","):
            parts = [spelling.get(folded(shortened(name))) for name in chosen[role].split(joiner)]
            if folded(shortened(chosen[role])) not in spelling and all(parts):
                chosen[role] = join(draft, role, list(filter(None, parts)))
                break
    draft.choices = ColumnChoices(draft.choices.kind, chosen)


def join_text_pair(draft: Draft) -> None:
    """Joins columns such as a premise and a hypothesis, unless there is a plain text too."""
    free = {words(column): column for column in draft.free()}
    for pair in () if {"text", "文本"} & free.keys() else _PAIRS:
        parts = [[c for name, c in free.items() if re.fullmatch(p, name)] for p in pair]
        if all(parts) and "text_column" not in draft.roles:
            join(draft, "text_column", [found[0] for found in parts])
