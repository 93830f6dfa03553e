import pytest
from scipy import stats

from shiftlab import kit
from shiftlab.errors import MethodError, ShiftlabError
from shiftlab.kit.charts import style
from shiftlab.kit.series import Arm
from shiftlab.testing.pages import check_stages, drawn, points
from tests.kit.short import lab, run

BASE = {"plain": 0.5, "wide": 0.6, "deep": 0.7}
MARKS = [
    kit.Dots("model", ["moved", "usual"]),
    kit.Bars("model", ["moved", "usual"]),
    kit.Curves("size", ["moved", "usual"]),
    kit.Scatter("usual", "moved"),
    kit.Heatmap("size", "model", "moved"),
]
each_mark = pytest.mark.parametrize("mark", MARKS, ids=lambda mark: type(mark).__name__)


def scores(row):
    return BASE[row["model"]] + row["size"] / 1000 + (row["repeat"] - 1) / 100, 0.9


def chart(mark, scores=scores, **settings):
    [one] = drawn(run(lab(kit.Question("?", chart=mark)), scores, **settings)).values()
    return one


@pytest.mark.parametrize("mark", [kit.Dots, kit.Bars])
def test_a_row_for_each_value_with_its_mean_and_students_interval(mark):
    moved, usual = points(chart(mark("model", ["moved", "usual"])))
    assert (moved["name"], usual["name"]) == ("Moved", "Usual")
    assert moved["y"] == ["Plain", "Wide &lt;b&gt;", "Deep"]
    assert moved["x"] == pytest.approx([0.51, 0.61, 0.71])
    margin = stats.t.ppf(0.975, 2) * stats.sem([0.5, 0.51, 0.52])
    assert moved["error_x"]["array"] == pytest.approx([margin] * 3, rel=1e-3)
    assert moved["meta"]["rows"] == [0, 1, 2]


@pytest.mark.parametrize("mark", [kit.Dots, kit.Bars])
def test_a_varied_column_that_a_mark_does_not_name_is_not_averaged(mark):
    [moved] = points(chart(mark("model", "moved"), models=["plain"], sizes=[10, 100]))
    assert moved["y"] == ["Plain, Size 10", "Plain, Size 100"]
    assert moved["x"] == pytest.approx([0.51, 0.6])


def test_a_score_may_pick_its_rows_and_an_arm_without_them_keeps_its_other_dots():
    def but_one(row):
        return None if (row["model"], row["size"]) == ("wide", 100) else scores(row)

    by_size = [kit.Score("moved", str(size), where={"size": size}) for size in (10, 100)]
    dots = chart(kit.Dots("model", by_size, whole=True), but_one, sizes=[10, 100])
    small, large = points(dots)
    assert small["x"] == pytest.approx([0.51, 0.61, 0.71])
    assert (large["y"], large["meta"]["rows"]) == (["Plain", "Deep"], [1, 5])
    assert large["x"] == pytest.approx([0.6, 0.8])
    assert dots.figure["layout"]["xaxis"]["range"] == [0, 1]


def test_dots_take_a_labs_own_arms_scores_and_further_rows():
    def arms(result):
        by_model = kit.Series.of(result.rows).by("model")
        return [Arm(by_model[id].rows, id, id, f"{id}, own", style(0)) for id in ("deep", "plain")]

    guess = {"mean": 0.1, "low": 0.05, "high": 0.15}
    both = [kit.Score("moved", "A <b>", style(4), "top"), kit.Score("usual", joined=False)]
    dots = chart(kit.Dots(arms, both, beside={"Guess": {"moved": guess, "usual": guess}}))
    bar, moved, usual = dots.figure["data"]
    assert (moved["name"], usual["name"]) == ("A &lt;b&gt;", "Usual")
    assert moved["y"] == ["deep,<br>own", "plain,<br>own", "Guess"]
    assert moved["x"] == pytest.approx([0.71, 0.51, 0.1])
    assert (moved["meta"]["rows"], moved["marker"]["color"]) == ([2, 0], style(4).colour)
    assert (moved["mode"], usual["mode"]) == ("markers+text", "markers")
    assert bar["x"][:2] == pytest.approx([0.71, 0.71])


def test_dots_of_a_score_that_the_run_lacks_are_left_out():
    assert kit.Dots("model", ["moved", "unmeasured"])(run(lab(), scores).result) == []


def test_curves_are_sorted_along_x_with_one_for_each_arm():
    drawn = chart(kit.Curves("size", "moved", log=True), models=["plain", "deep"], sizes=[100, 10])
    plain, deep = points(drawn)
    assert (plain["name"], deep["name"], deep["x"]) == ("Plain", "Deep", [10, 100])
    assert deep["y"] == pytest.approx([0.71, 0.8])
    assert deep["meta"]["rows"] == [3, 2]
    assert drawn.figure["layout"]["xaxis"]["type"] == "log"


def test_a_scatter_has_a_point_for_each_model():
    *_, deep = points(chart(kit.Scatter("usual", "moved", by="model"), sizes=[10, 100], repeats=1))
    assert (deep["name"], deep["x"], deep["meta"]["rows"]) == ("Deep", [0.9, 0.9], [4, 5])
    assert deep["y"] == pytest.approx([0.7, 0.79])


def test_a_heatmap_has_each_pairs_mean_and_a_gap_where_models_diverged():
    def some(row):
        return None if (row["model"], row["size"]) == ("deep", 10) else scores(row)

    mark = kit.Heatmap("size", "model", "moved")
    [cells] = chart(mark, some, models=["deep", "plain"], sizes=[10, 100]).figure["data"]
    assert (cells["x"], cells["y"]) == (["10", "100"], ["Deep", "Plain"])
    assert cells["text"] == [["", "80.0%"], ["51.0%", "60.0%"]]


def test_where_draws_only_some_rows_under_the_marks_own_words():
    mark = kit.Dots("size", "moved", where={"model": "deep"}, id="one", title="T", caption="C")
    drawn = chart(mark)
    assert (drawn.id, drawn.title) == ("one", "T")
    assert drawn.caption == "C Thin lines are 95% intervals."
    assert points(drawn)[0]["x"] == pytest.approx([0.71])


@each_mark
def test_a_mark_draws_any_part_of_a_run_and_nothing_if_all_diverged(mark):
    one = lab(kit.Question("?", chart=mark))
    check_stages(run(one, lambda row: row["model"] != "wide" and scores(row), sizes=[10, 100]))
    assert drawn(run(one, lambda row: None)) == {}


def test_a_second_mark_of_one_kind_is_drawn_too_and_the_question_asked_leads():
    first, second = kit.Dots("model", "moved"), kit.Dots("model", "usual")
    both = lab(kit.Question("A?", chart=first), kit.Question("B?", chart=second))
    assert list(drawn(run(both))) == ["dots", "dots-2"]
    assert list(drawn(run(both, focus="b"))) == ["dots-2", "dots"]


@pytest.mark.parametrize(
    ("mark", "words"),
    [
        (kit.Dots("models", "moved"), "Dots cannot use the column “models” .* model, size, moved"),
        (kit.Curves("model", "moved"), "“model” there. It can use size, moved, usual."),
        (kit.Bars("model", "moved", where={"colour": 1}), "“colour”"),
    ],
)
def test_a_wrong_column_is_refused_as_the_lab_is_declared(mark, words):
    with pytest.raises(ShiftlabError, match=words):
        lab(kit.Question("?", chart=mark))


def test_a_raw_figure_needs_no_layout():
    figure = {"data": [{"type": "histogram", "x": [1, 2]}]}
    assert chart(lambda result: [kit.Chart("raw", "Raw", figure)]).figure == figure | {"layout": {}}


@pytest.mark.parametrize(
    ("made", "words"),
    [
        (kit.Chart("raw", "Raw", {"data": []}), "must `yield` kit.Chart.*returned a Chart"),
        ([{"data": []}], "and not a dict"),
        ([kit.Chart("raw", "Raw", object())], "figure as a dict"),
    ],
)
def test_a_function_that_gives_no_charts_is_blamed(made, words):
    with pytest.raises(MethodError, match=words):
        chart(lambda result: made)
