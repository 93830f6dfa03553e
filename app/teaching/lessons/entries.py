"""A student's own model, or what their own method made, as the answer to a goal.

A model's entry takes the place of the run's models in each number that is a mean of one of its
scores, if it passes that number's filter. An exercise's entry gives the numbers that are `Yours`.
All other numbers stay the run's.
"""

from typing import Any

from ...engine.runs.entries import Entries
from ...engine.runs.snapshot import Snapshot
from ...errors import SettingsError
from ...i18n import _
from ...kit.entries import Entry
from ...kit.lab import Lab
from ...kit.parts import Result
from .lesson import Difference, Goal, Mean, Numbers, Step, Yours, compared
from .numbers import Values, passes, values_of


def _scores_read(numbers: Numbers, experiment: Lab[Any]) -> dict[str, str]:
    """For each number that an entry supplies, the column that it reads."""
    own = experiment.own_models
    return {
        name: number.column
        for name, number in numbers.items()
        if own
        and isinstance(number, Mean)
        and number.column in own.columns
        and passes(own.labels, number.where)
    }


def takes_entries(step: Step, experiment: Lab[Any]) -> bool:
    """Whether the step has a goal that an entry's scores bear on."""
    if not isinstance(step.question, Goal):
        return False
    moved = set(_scores_read(step.numbers, experiment))
    for name, number in step.numbers.items():
        if isinstance(number, Difference) and moved & {number.first, number.second}:
            moved.add(name)
    return bool(moved & compared(step.question.conditions))


def check_entry(step: Step, run: Snapshot, entry: Entry, entries: Entries) -> None:
    """An entry of another kind, or on another of the run's models, answers another question."""
    kind = step.exercise and step.exercise.kind
    if not (
        kind
        and (entry.run, entry.kind) == (run.id, kind)
        and entry.row == entries.task(run, kind).row
    ):
        raise SettingsError({"entry": _("That entry was not made for this step's exercise.")})


def entry_values(step: Step, experiment: Lab[Any], run: Result[Any], entry: Entry | None) -> Values:
    if entry is None:
        return values_of(step.numbers, experiment, run)
    read = _scores_read(step.numbers, experiment)
    read |= {name: one.column for name, one in step.numbers.items() if isinstance(one, Yours)}
    given = {name: entry.mean(column) for name, column in read.items()}
    return values_of(step.numbers, experiment, run, given)
