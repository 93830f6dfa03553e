from typing import Any, Literal, NotRequired, TypedDict

import pytest

from tests.labs.typed import mismatches


class Point(TypedDict):
    x: float
    side: NotRequired[Literal["left", "right"]]


class Details(TypedDict):
    points: dict[str, list[Point]]
    count: int | None
    ends: NotRequired[tuple[float, float]]
    note: NotRequired[Any]


def test_a_value_of_its_declared_type_has_no_mismatch():
    details = {"points": {"a": [{"x": 1}, {"x": 0.5, "side": "left"}]}, "count": None, "note": []}
    assert mismatches(details | {"ends": [0, 1]}, Details) == []


@pytest.mark.parametrize(
    ("details", "words"),
    [
        ({"points": {}}, "details lacks count"),
        ({"points": {}, "count": 1, "more": 2}, "details does not declare more"),
        ({"points": {}, "count": 1.5}, "details.count is 1.5"),
        ({"points": {}, "count": True}, "details.count is True"),
        ({"points": {}, "count": 1, "ends": [0]}, "details.ends is [0]"),
        ({"points": [], "count": 1}, "details.points is []"),
        ({"points": {"a": [{"x": "1"}]}, "count": 1}, "details.points.a.0.x is '1'"),
        ({"points": {"a": [{"x": 1, "side": "up"}]}, "count": 1}, "a.0.side is 'up'"),
    ],
)
def test_a_mismatch_is_named_with_its_place(details, words):
    [line] = mismatches(details, Details)
    assert words in line
