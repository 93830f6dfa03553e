"""The numbers of a step, computed from a run.

A number is rounded as it is shown before anything is subtracted from it or compared with it. So
the arithmetic in a sentence adds up, and a student who sees 10 points has met a goal of 10.
"""

from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

from ...engine.requests.links import to_text
from ...kit.lab import Lab
from ...kit.parts import Result
from ...kit.trial import Row
from .lesson import Difference, Headline, Lookup, Mean, Number, Numbers, RowFilter, Unit

# Each number in the unit shown, so 97% is 97. It is None where the run has no value for it.
Values = dict[str, float | None]
MISSING = "–"


def passes(row: Row, where: RowFilter) -> bool:
    return all(to_text(row.get(column)) == value for column, value in where.items())


def values_of(
    numbers: Numbers,
    experiment: Lab[Any],
    run: Result[Any],
    given: Mapping[str, float | None] | None = None,
) -> Values:
    """`given` holds, by name, numbers that are to be taken in place of the run's."""
    values: Values = {}
    for name, number in numbers.items():
        match number:
            case _ if given and name in given:
                values[name] = _as_shown(given[name], number.unit)
            case Difference():
                one, other = values[number.first], values[number.second]
                values[name] = None if one is None or other is None else round(one - other, 9)
            case _:
                values[name] = _as_shown(exact_value(number, experiment, run), number.unit)
    return values


def exact_value(number: Number, experiment: Lab[Any], run: Result[Any]) -> float | None:
    """As the run has it. A difference has none, since it is taken between rounded numbers."""
    match number:
        case Mean():
            return _mean(number, run.rows)
        case Lookup():
            return _looked_up(number, run)
        case Headline():
            named = (one for one in experiment.measures(run) if number.measure in ("", one.id))
            return next((measure.estimate.mean for measure in named), None)
    return None


def _mean(number: Mean, rows: Iterable[Row]) -> float | None:
    cells = (row.get(number.column) for row in rows if passes(row, number.where))
    known = [cell for cell in cells if cell is not None]
    return fmean(known) if known else None


def _looked_up(number: Lookup, run: Result[Any]) -> float | None:
    found: Any = run.summary if number.part == "summary" else dict(run.params)
    for key in number.path:
        found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, int | float) else None


def _as_shown(value: float | None, unit: Unit) -> float | None:
    if value is None:
        return None
    if unit != "number":
        return round(100 * value)
    return round(value) if abs(value) >= 100 else float(f"{value:.3g}")


def written(numbers: Numbers, values: Values) -> dict[str, str]:
    """Each value as it stands in a sentence."""
    return {name: _written(values[name], number.unit) for name, number in numbers.items()}


def _written(value: float | None, unit: Unit) -> str:
    if value is None:
        return MISSING
    digits = f"{value:z,.12g}".replace("-", "−")
    return f"{digits}%" if unit == "percent" else digits
