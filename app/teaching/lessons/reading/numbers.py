"""A step's ``number`` lines, and the places where its texts use them."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, cast

from ....engine.requests.links import to_text
from ....i18n import _
from ....kit.analysis import columns
from ....kit.lab import Lab
from ..lesson import Difference, Headline, Lookup, Mean, Number, Numbers, RowFilter, Unit, Yours
from ..markdown import NAME, placeholders
from ..mistakes import Mistake, not_among, wrong_form
from .outline import Line

MAX_NUMBERS = 20

_DEFINITION = re.compile(rf"({NAME}) ?= ?(.+?)(?: as (percent|points|number))?")
_DIFFERENCE = re.compile(rf"({NAME}) ?[-−] ?({NAME})")
_ENTRY = re.compile(r"(summary|settings)\.(.+)")
_YOURS = re.compile(r"yours\.(\w+)")
_MEAN = re.compile(r"(\w+)(?: where (.+))?")
_EXAMPLE = "number: score = test_accuracy where n_train=20"
_UNITS: dict[str, Unit] = {
    "percent": "percent",
    "points": "points",
    "integer": "number",
    "number": "number",
}


def read_numbers(lines: Iterable[Line], experiment: Lab[Any], kind: str | None) -> Numbers:
    """`kind` is that of the step's exercise, if it has one."""
    numbers: Numbers = {}
    for line in lines:
        if not (parts := _DEFINITION.fullmatch(" ".join(line.text.split()))):
            raise wrong_form(line.number, _EXAMPLE)
        name, formula, unit = parts.groups()
        if name in numbers:
            raise Mistake(line.number, _("This is given twice."))
        if len(numbers) == MAX_NUMBERS:
            reason = _("A step may have at most {limit} numbers.").format(limit=MAX_NUMBERS)
            raise Mistake(line.number, reason)
        formula_line = Line(line.number, formula)
        numbers[name] = _number(formula_line, cast(Unit | None, unit), numbers, experiment, kind)
    return numbers


def _number(
    line: Line, unit: Unit | None, earlier: Numbers, experiment: Lab[Any], kind: str | None
) -> Number:
    if parts := _YOURS.fullmatch(line.text):
        if kind is None:
            raise Mistake(line.number, _("Only a step with an exercise has scores of “yours”."))
        if parts[1] not in (scores := experiment.exercises[kind].columns):
            raise not_among(line.number, parts[1], scores)
        return Yours(parts[1], unit or _UNITS[columns(experiment)[parts[1]].format], line.number)
    if line.text == "headline":
        return Headline(line.number)
    if parts := _ENTRY.fullmatch(line.text):
        part: Any = parts[1]
        return Lookup(part, parts[2].split("."), unit or "number", line.number)
    if parts := _DIFFERENCE.fullmatch(line.text):
        first, second = (named(name, line.number, earlier) for name in parts.groups())
        plain = [earlier[name].unit == "number" for name in (first, second)]
        if any(plain) != all(plain):
            reason = _("A percentage and a plain number cannot be subtracted from each other.")
            raise Mistake(line.number, reason)
        return Difference(first, second, "number" if all(plain) else "points", line.number)
    if parts := _MEAN.fullmatch(line.text):
        numeric = {name: c.format for name, c in columns(experiment).items() if c.format in _UNITS}
        if parts[1] not in numeric:
            raise not_among(line.number, parts[1], numeric)
        where = read_filter(Line(line.number, parts[2]), experiment) if parts[2] else {}
        return Mean(parts[1], where, unit or _UNITS[numeric[parts[1]]], line.number)
    raise wrong_form(line.number, _EXAMPLE)


def read_filter(line: Line, experiment: Lab[Any]) -> RowFilter:
    """Reads ``method=pgd and repeat=0``."""
    where = {}
    for clause in line.text.split(" and "):
        column, equals, value = (part.strip() for part in clause.partition("="))
        if not equals:
            raise wrong_form(line.number, "method=pgd and repeat=0")
        if column not in columns(experiment):
            raise not_among(line.number, column, columns(experiment))
        if columns(experiment)[column].format != "text":
            # Rows are compared as text, so 0.40 must become 0.4.
            with suppress(ValueError, RecursionError):
                value = to_text(json.loads(value.lower()))
        where[column] = value
    return where


def named(name: str, line: int, numbers: Numbers) -> str:
    if name not in numbers:
        raise not_among(line, name, numbers)
    return name


def used_numbers(text: Line, numbers: Numbers) -> dict[str, int]:
    """The numbers that a text uses, each with its line. All must be defined."""
    lines = {name: text.number + offset for name, offset in placeholders(text.text)}
    for name, line in lines.items():
        if name not in numbers:
            reason = _("The number “{name}” is not defined. Add a line such as: {example}")
            raise Mistake(line, reason.format(name=name[:80], example=_EXAMPLE))
    return lines
