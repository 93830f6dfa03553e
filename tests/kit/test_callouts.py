"""A chart marks the numbers that its headline gives, and no others."""

import pytest

from shiftlab import kit
from shiftlab.kit import charts
from shiftlab.kit.callouts import points, quoting
from tests.kit.short import lab, run


def marked(text, data, changes=(), **args):
    chart = kit.Chart("id", "Title", charts.figure(data, {}, {}))
    layout = quoting(chart, kit.finding(text, **args), changes).figure["layout"]
    return layout.get("meta", {}).get("callouts", [])


def test_a_plug_ins_usual_headline_is_marked_with_no_help_from_its_author():
    base = {"plain": 0.504, "wide": 0.6, "deep": 0.706}
    short = lab()
    result = run(short, lambda row: (base[row["model"]] + row["repeat"] * 1e-5, 0.9)).result
    [chart] = short.figures(result)
    *numbers, arrow = quoting(chart, result.headline).figure["layout"]["meta"]["callouts"]
    assert {(one["y"], one["text"]) for one in numbers} == {("Deep", "71%"), ("Plain", "50%")}
    assert (arrow["from"][1], arrow["y"], arrow["text"]) == ("Plain", "Deep", "+21 points")


def test_an_argument_that_the_sentence_leaves_out_is_not_marked():
    data = [charts.trace("markers", "A", [1, 2], [0.98, 0.08])]
    assert marked("{clean:.0%}", data, clean=0.98, loss=0.08) == [
        {"text": "98%", "x": 1, "y": 0.98}
    ]


def test_a_value_that_several_marks_share_is_marked_only_where_the_sentence_says_which():
    data = [charts.trace("markers", "A", [0.5, 0.5], ["Wide", "Deep"])]
    assert marked("One scores {score:.0%}.", data, score=0.5) == []
    assert [one["y"] for one in marked("Wide scores {score:.0%}.", data, score=0.5)] == ["Wide"]


def test_an_arrow_joins_the_first_pair_that_is_drawn():
    data = [charts.trace("markers", "A", [1, 2], [0.9, 0.6])]
    changes = [("noisy", "cleaned"), ("right", "noisy")]
    *_numbers, arrow = marked("{right:.0%}, {noisy:.0%}", data, changes, right=0.9, noisy=0.6)
    assert arrow == {"text": "−30 points", "x": 2, "y": 0.6, "from": [1, 0.9]}


@pytest.mark.parametrize(
    ("change", "text"), [(1, "+1 point"), (-0.2, "+0 points"), (2.5, "+3 points")]
)
def test_points_are_written_as_sentences_write_them(change, text):
    assert points(change) == text
