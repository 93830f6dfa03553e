"""The visitor's own models and methods, as rows to go with a run's."""

from collections.abc import Sequence
from typing import Any

from ...kit.entries import Entry
from ...kit.lab import Lab
from ...kit.parts import Result
from ...kit.trial import Row
from .snapshot import Snapshot

OWN = "own"  # This column is true in such a row, and no other row has it.


def own_entries(lab: Lab[Any], result: Result[Any] | None, entries: Sequence[Entry]) -> list[Entry]:
    """Those that were handed in, after any that was typed into the run's settings."""
    return [*lab.typed_models(result), *entries] if result else []


def own_rows(lab: Lab[Any], result: Result[Any], entries: Sequence[Entry]) -> list[Row]:
    """A method's row also says under which conditions it was tested."""
    own = []
    for entry in own_entries(lab, result, entries):
        if entry.row is None:
            labels = {"model": entry.name, **(lab.own_models.labels if lab.own_models else {})}
        else:
            row, shared = result.rows[entry.row], [*lab.arms.conditions, "repeat"]
            labels = {"method": entry.name, **{name: row[name] for name in shared}}
        own.append(labels | {column: entry.mean(column) for column in entry.scores} | {OWN: True})
    return own


def rows_with(run: Snapshot, entries: Sequence[Entry]) -> list[Row]:
    result = run.result
    return [*result.rows, *own_rows(run.experiment, result, entries)] if result else []
