"""The visitor's own models and methods, as rows to go with a run's."""

from collections.abc import Sequence

from ...kit.entries import Entry
from ...kit.trial import Row
from .snapshot import Snapshot

OWN = "own"  # This column is true in such a row, and no other row has it.


def own_entries(run: Snapshot, entries: Sequence[Entry]) -> list[Entry]:
    """Those that were handed in, after any that was typed into the run's settings."""
    return [*run.experiment.typed_models(result), *entries] if (result := run.result) else []


def own_rows(run: Snapshot, entries: Sequence[Entry]) -> list[Row]:
    """A method's row also says under which conditions it was tested."""
    lab, rows, own = run.experiment, _rows(run), []
    for entry in own_entries(run, entries):
        if entry.row is None:
            labels = {"model": entry.name, **(lab.own_models.labels if lab.own_models else {})}
        else:
            shared = [*lab.arms.conditions, "repeat"]
            labels = {"method": entry.name, **{name: rows[entry.row][name] for name in shared}}
        own.append(labels | {column: entry.mean(column) for column in entry.scores} | {OWN: True})
    return own


def rows_with(run: Snapshot, entries: Sequence[Entry]) -> list[Row]:
    return [*_rows(run), *own_rows(run, entries)]


def _rows(run: Snapshot) -> list[Row]:
    return analysis.rows if (analysis := run.analysis) else []
