from dataclasses import replace

import pytest

from shiftlab.kit import charts
from shiftlab.kit.charts import Marks, Style, style
from shiftlab.kit.intervals import Estimate
from shiftlab.testing.problems import LabError
from tests.labs.drawn import check_against_plotly


def test_twenty_series_differ_in_look_and_the_first_ten_even_without_colour():
    assert len({(style(i).colour, style(i).symbol) for i in range(20)}) == 20
    assert len({style(i).colour for i in range(10)}) == 10
    assert len({style(i).symbol for i in range(10)}) == 10


def test_a_tint_is_the_same_colour_with_an_opacity():
    assert Style("#ff8000").tint(0.5) == "rgba(255,128,0,0.5)"


def test_users_text_holds_neither_markup_nor_a_template():
    assert charts.plain("<b>%{y}</b> & 5%") == "&lt;b&gt;&#37;{y}&lt;/b&gt; &amp; 5%"


def test_long_names_are_shortened_and_stay_distinct():
    first, second = ("a" * 20 + middle + "z" * 20 for middle in "12")
    short = charts.shortened(["<i>", first, second], length=10)
    assert short == ["&lt;i&gt;", "aaaaa…zzzz (2)", "aaaaa…zzzz (3)"]


def test_error_bars_stop_at_the_bounds_and_vanish_without_an_interval():
    estimates = [Estimate(0.9, 0.7, 1.1), Estimate(0.1, -0.1, 0.3), Estimate(0.5)]
    bars = charts.error_bars(estimates, charts.GREY, charts.SHARE)
    assert bars["array"] == pytest.approx([0.1, 0.2, 0])
    assert bars["arrayminus"] == pytest.approx([0.2, 0.1, 0])


def test_a_curve_is_sorted_and_leaves_out_points_without_an_estimate():
    points = {80: Estimate(0.8, 0.7, 0.9), 40: None, 20: Estimate(0.5)}
    curve = charts.curve("Test accuracy", points, style(0))
    assert (curve["x"], curve["y"]) == ([20, 80], [0.5, 0.8])
    assert curve["error_y"]["array"] == pytest.approx([0, 0.1])


def test_an_area_goes_out_along_its_floor_and_back_along_its_ceiling():
    area = charts.area([1, 2], [0.1, 0.2], [0.3, 0.4])
    assert (area["x"], area["y"]) == ([1, 2, 2, 1], [0.1, 0.2, 0.4, 0.3])


def dumbbells():
    marks = [
        Marks("ID", style(0), [Estimate(0.9), Estimate(0.6)], label="top center"),
        Marks("OOD", style(1), [Estimate(0.5), Estimate(0.7)]),
        Marks("Other", style(2), [Estimate(0.1), Estimate(1.0)], joined=False),
    ]
    return charts.dumbbells(["Plain", "Product"], [replace(m, indices=[3, 7]) for m in marks])


def test_a_dumbbells_bar_spans_only_the_joined_marks_of_its_row():
    bar = dumbbells()[0]
    assert bar["x"] == [0.5, 0.9, None, 0.6, 0.7, None]
    assert bar["y"] == ["Plain", "Plain", None, "Product", "Product", None]


def test_a_dumbbells_marks_lead_to_their_rows():
    marks = dumbbells()[1:]
    assert [trace["name"] for trace in marks] == ["ID", "OOD", "Other"]
    assert all(trace["meta"]["rows"] == [3, 7] for trace in marks)


def test_plotly_accepts_every_piece():
    traces = [
        *dumbbells(),
        *(charts.curve("Curve", {1: Estimate(0.5, 0.4, 0.6)}, style(i)) for i in range(10)),
        charts.guide("y = x", [0, 1], [0, 1]),
        charts.area([0, 1], [0, 0], [1, 1]),
        charts.bars("Shares", ["Plain"], [0.5], charts.GREY, "/"),
    ]
    x, y = charts.axis("Accuracy", charts.SHARE), charts.rows_axis()
    check_against_plotly(charts.figure(traces, x, y, shapes=[charts.vertical_rule(0.5)]))


@pytest.mark.parametrize(
    "figure",
    [
        {"data": [{"type": "scatter", "x": [1], "colour": "red"}], "layout": {}},
        {"data": [{"type": "scatter", "x": 1}], "layout": {}},
        {"data": [{"type": "scatter", "marker": {"symbol": "blob"}}], "layout": {}},
        {"data": [], "layout": {"xaxis": {"type": "logit"}}},
    ],
)
def test_the_check_against_plotly_refuses_a_wrong_figure(figure):
    with pytest.raises(LabError, match="Invalid"):
        check_against_plotly(figure)


@pytest.mark.parametrize(
    ("count", "rows", "faded"), [(7, [0, 12], 5), (6, [0], 0), (7, [], 0), (7, [99], 0)]
)
def test_only_a_crowded_chart_with_something_to_bring_forward_fades_the_rest(count, rows, faded):
    series = [
        charts.trace("markers", str(i), [0, 1], [0, 1], **charts.of_rows([i, i + 10]))
        for i in range(count)
    ]
    chart = charts.Chart("id", "Title", charts.figure(series, {}, {}))
    data = charts.brought_forward(chart, rows).figure["data"]
    assert sum(one["meta"].get("recedes", False) for one in data) == faded
