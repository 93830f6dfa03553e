"""Tables for a terminal. Cells are `Text`, so that users' names are never read as markup."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..client.results import Grid, Run

if TYPE_CHECKING:
    from ..kit.lab import Lab
    from ..web.http.schemas import ExperimentInfo

FORMATS = {"percent": "{:.1%}", "points": "{:+.1%}", "number": "{:.4g}"}


def _print(names: Sequence[str], rows: Iterable[Sequence[str]], *, wrap: bool = False) -> None:
    table = Table(*names, box=box.SIMPLE_HEAD, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*(Text("".join(c if c.isprintable() else " " for c in cell)) for cell in row))
    # Numbers are never cut to fit: a wide table runs past the terminal's edge instead.
    Console(width=None if wrap else 10_000).print(table)


def print_experiments(experiments: Iterable["Lab[Any]"]) -> None:
    _print(["experiment", "question"], ((e.id, e.question) for e in experiments))


def print_settings(info: "ExperimentInfo") -> None:
    from ..engine.requests.links import to_text
    from ..engine.requests.schema import allowed

    fields = info.settings_schema["properties"]
    settings = ((name, to_text(info.defaults[name]), allowed(fields[name])) for name in fields)
    _print(["setting", "default", "allowed"], settings, wrap=True)
    presets = (
        (preset.title, " ".join(f"{k}={to_text(v)}" for k, v in preset.settings.items()))
        for preset in info.presets
    )
    _print(["preset", "settings"], presets, wrap=True)


def print_rows(result: Run, columns: dict[str, Any]) -> None:
    from ..engine.runs.table import column_names

    rows = result.rows
    forms = {
        name: FORMATS.get(columns.get(name, {}).get("format"), "{}") for name in column_names(rows)
    }
    cells = (
        ["" if row.get(name) is None else form.format(row[name]) for name, form in forms.items()]
        for row in rows
    )
    _print(list(forms), cells)
    Console(soft_wrap=True).print(Text("\n".join(result.findings)))


def print_grid(grid: Grid) -> None:
    headings, *lines = grid.document["table"]
    _print(headings, lines)
    Console(soft_wrap=True).print(Text("\n".join([grid.document["legend"], *grid.findings])))
