"""The values that one gesture gives a control of the lab page: a slide, a choice or a click.

This mirrors static/js/components/controls, and
tests/browser/test_preparing.py compares the two. A value that
has to be typed, such as a seed or a new size, is not among them.
"""

import math
from typing import Any

from ...kit.parts import Resolved
from ...kit.trial import Json

LOG_POSITIONS, MOST_POSITIONS = 200, 100_000


def gestures(name: str, field: Json, now: Resolved[Any]) -> list[tuple[float, Any]]:
    """Each other value with its distance: the share of its length that a slider travels, or 0."""
    value, choices = getattr(now.params, name), _choices(name, field, now)
    values: list[Any] = []
    match field.get("type"):
        case "boolean":
            values = [not value]
        case "array":
            if _has_chips(field):
                chips = list(dict.fromkeys([*choices, *value]))
                values = [[c for c in chips if (c in value) != (c == chip)] for chip in chips]
            else:
                values = [[item for item in value if item != gone] for gone in value]
            values = [items for items in values if len(items) >= field.get("minItems", 0)]
        case "integer" | "number" if not choices:
            stops = slider_stops(field, now.limits.get(name))
            here = min(range(len(stops)), key=lambda at: abs(stops[at] - value), default=0)
            return [(abs(at - here) / len(stops), s) for at, s in enumerate(stops) if s != value]
        case _:
            values = [choice for choice in choices if choice != value]
    return [(0, other) for other in values]


def count_stops(name: str, field: Json, now: Resolved[Any]) -> int:
    """How many values any number of gestures can give the control, its present one included."""
    if field.get("type") != "array":
        return 1 + len(gestures(name, field, now))
    value = getattr(now.params, name)
    items = {*_choices(name, field, now), *value} if _has_chips(field) else value
    return sum(math.comb(len(items), n) for n in range(field.get("minItems", 0), len(items) + 1))


def _has_chips(field: Json) -> bool:
    """Any of a list's choices can be ticked. Other lists only lose items without typing."""
    return bool(field["items"].get("type") == "string")


def _choices(name: str, field: Json, now: Resolved[Any]) -> list[str]:
    return list(now.choices.get(name) or field.get("items", field).get("enum", []))


def slider_stops(field: Json, limits: tuple[float, float] | None) -> list[float]:
    """A slider's values from left to right. A range as wide as the seed's has no slider."""
    low, high = limits or (field["minimum"], field["maximum"])
    whole = field["type"] == "integer"
    if high <= low:
        return []
    if field.get("x-scale") == "log":
        least = low if low > 0 else 1 if whole else high / 1e4
        span = math.log(high / least)
        exact = (least * math.exp(span * at / LOG_POSITIONS) for at in range(1, LOG_POSITIONS))
        rounded = (float(f"{number:.2g}") for number in exact)
        # JavaScript rounds a half up, where Python rounds it to even.
        between = (math.floor(number + 0.5) if whole else number for number in rounded)
        values = [low, *(min(high, max(low, number)) for number in between), high]
    else:
        step = field.get("x-step") or (
            1 if whole else 10 ** math.floor(math.log10((high - low) / 50))
        )
        positions = math.floor(round((high - low) / step, 9))
        if positions > MOST_POSITIONS:
            return []
        values = [float(f"{low + at * step:.12g}") for at in range(positions + 1)]
    return list(dict.fromkeys(int(value) if whole else value for value in values))
