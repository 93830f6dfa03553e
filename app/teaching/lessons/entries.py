"""A student's own model as the answer to a goal.

The entry takes the place of the run's models in each number that is a mean of one of its scores,
if it passes that number's filter. All other numbers stay the run's.
"""

from typing import Any

from ...kit.entries import Entry
from ...kit.lab import Lab
from ...kit.parts import Result
from .lesson import Difference, Goal, Mean, Numbers, Step, compared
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


def entry_values(step: Step, experiment: Lab[Any], run: Result[Any], entry: Entry) -> Values:
    read = _scores_read(step.numbers, experiment)
    given = {name: entry.mean(column) for name, column in read.items()}
    return values_of(step.numbers, experiment, run, given)
