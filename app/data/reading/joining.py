"""One text, or one model's name, that is spread over several columns."""

import re
from collections.abc import Collection, Sequence

from ...i18n import N_, phrase, term
from ..duplicates import folded
from ..tables import JOINER
from .cells import is_missing, shortened
from .grid import Grid
from .headings import ColumnChoices, column_list, words
from .notes import Notes
from .table import Roles

MOST_PARTS = 4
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
_VARIANT = re.compile(
    r"\b(arch\w*|backbone|checkpoint|ckpt|pretrain\w*|weights|variant|version|revision|tag|size"
    r"|resolution|epochs?|steps?)\b|架构|版本|检查点"
)
_REPEAT = re.compile(r"\b(seed|run|repeat|rep|trial|fold)\b|种子")
_ASIDE = re.compile(r"\b(notes?|comments?|date|time\w*|url|link|path|file)\b|备注|日期")

JOINED = phrase(
    "upload.joined",
    "The columns {columns} were joined to give {contents}. Choose one if that is wrong.",
)
_CONTENTS = {"text_column": N_("the texts"), "name_column": N_("the models' names")}


def joined(grid: Grid, role: str, parts: Sequence[str], notes: Notes) -> tuple[Grid, str]:
    """The grid with a further column that holds the parts together, and that column's name."""
    rows = zip(*map(grid.cells, parts), strict=True)
    cells = [SEPARATORS[role].join(cell for cell in row if not is_missing(cell)) for row in rows]
    notes.shape["joined"][role] = list(parts)
    grid = grid.with_column(JOINER.join(parts), cells)
    return grid, grid.columns[-1]


def with_chosen_joins(
    grid: Grid, choices: ColumnChoices, notes: Notes
) -> tuple[Grid, ColumnChoices]:
    """A choice such as "premise + hypothesis" names several columns, unless one is called that."""
    spelling, chosen = {folded(name): name for name in grid.columns}, dict(choices.chosen)
    for role in SEPARATORS.keys() & chosen.keys():
        for joiner in (JOINER, ","):
            parts = [spelling.get(folded(shortened(name))) for name in chosen[role].split(joiner)]
            if folded(shortened(chosen[role])) not in spelling and all(parts):
                grid, chosen[role] = joined(grid, role, list(filter(None, parts)), notes)
                break
    return grid, ColumnChoices(choices.kind, chosen)


def _assume_joined(grid: Grid, roles: Roles, role: str, parts: list[str], notes: Notes) -> Grid:
    grid, roles[role] = joined(grid, role, parts, notes)
    notes.add(
        JOINED(columns=column_list(notes.shape["joined"][role]), contents=term(_CONTENTS[role]))
    )
    notes.reshaped = True
    return grid


def with_text_pair(grid: Grid, roles: Roles, notes: Notes) -> Grid:
    """Joins columns such as a premise and a hypothesis, unless there is a plain text too."""
    free = {words(c): c for c in grid.columns if c not in roles.values()}
    if "text_column" not in roles and not {"text", "文本"} & free.keys():
        for pair in _PAIRS:
            parts = [[c for name, c in free.items() if re.fullmatch(p, name)] for p in pair]
            if all(parts):
                return _assume_joined(grid, roles, "text_column", [p[0] for p in parts], notes)
    return grid


def with_full_names(
    grid: Grid, roles: Roles, candidates: Collection[str], notes: Notes, tests: Sequence[str] = ()
) -> Grid:
    """Where names repeat, adds the `candidates` that tell the models apart.

    In a long table, `tests` holds each row's test set. A name may then repeat within one test set
    too, as a measurement does, and must still be found under several.
    """
    name = str(roles["name_column"])
    keys: list[tuple[str, ...]] = [(folded(cell),) for cell in grid.cells(name)]
    named = [place for place, key in enumerate(keys) if key[0]]

    def count_rows(keys: list[tuple[str, ...]]) -> int:
        return len({(keys[place], tests[place] if tests else "") for place in named})

    def may_name(column: str) -> bool:
        heading = words(column)
        if _REPEAT.search(heading):
            return not tests
        is_worded = any(cell[:1].isalpha() for cell in grid.sample(column))
        return bool(_VARIANT.search(heading)) or (is_worded and not _ASIDE.search(heading))

    parts, apart = [name], count_rows(keys)
    for column in sorted(filter(may_name, candidates), key=lambda c: not _VARIANT.search(words(c))):
        if apart == len(named) or len(parts) == MOST_PARTS:
            break
        longer = [(*key, folded(cell)) for key, cell in zip(keys, grid.cells(column), strict=True)]
        count = count_rows(longer)
        if count > apart and (not tests or count >= 1.5 * len(set(longer))):
            parts, keys, apart = [*parts, column], longer, count
    if len(parts) == 1 or (not tests and apart < len(named)):
        return grid
    return _assume_joined(grid, roles, "name_column", sorted(parts, key=grid.columns.index), notes)
