import numpy as np
import pytest

from shiftlab.labs.digits.lab import AUGMENTATION, LABEL_NOISE, SAMPLE_SIZE
from tests.labs.compute import compute
from tests.labs.drawn import drawn


def named(chart):
    return {trace.get("name"): trace for trace in chart.figure["data"]}


@pytest.mark.parametrize(
    ("experiment", "ids"),
    [
        (SAMPLE_SIZE, ["accuracy", "history", "confusion"]),
        (AUGMENTATION, ["accuracy", "gain"]),
        (LABEL_NOISE, ["accuracy", "flags", "history"]),
    ],
)
def test_the_default_run_has_all_its_charts(experiment, ids):
    assert list(drawn(compute(experiment))) == ids


def test_the_three_charts_of_sample_size_agree_with_its_rows():
    run = compute(SAMPLE_SIZE)
    charts = drawn(run)
    curve = named(charts["accuracy"])["Test accuracy"]
    assert curve["y"] == pytest.approx([run.mean("test_accuracy", n_train=n) for n in curve["x"]])
    assert [run.rows[i]["n_train"] for i in curve["meta"]["rows"]] == curve["x"]
    largest = pytest.approx(curve["y"][-1], abs=0.001)
    assert named(charts["history"])["320 images: test"]["y"][-1] == largest
    confusion = np.array(charts["confusion"].figure["data"][0]["z"])
    assert confusion.diagonal().mean() == largest
    assert confusion.sum(axis=1) == pytest.approx(1, abs=0.005)


def test_each_transform_is_drawn_against_the_unaugmented_level():
    run = compute(AUGMENTATION)
    charts = drawn(run)
    plain, made = (
        run.mean("test_accuracy", shift=s, flips=0, copies=c) for s, c in [(0, 1), (2, 8)]
    )
    assert named(charts["accuracy"])["No augmentation"]["y"] == pytest.approx([plain] * 2)
    assert named(charts["accuracy"])["Shift 2, flips 0"]["y"][-1] == pytest.approx(made)
    bars = charts["gain"].figure["data"][0]
    assert bars["x"][bars["y"].index("Shift 2, flips 0")] == pytest.approx(made - plain)


def test_cleaned_and_uncleaned_curves_are_not_mixed_up():
    run = compute(LABEL_NOISE)
    curves = named(drawn(run)["accuracy"])
    for name, cleaned in [("Not cleaned", False), ("Cleaned", True)]:
        means = [run.mean("test_accuracy", rate=r, cleaned=cleaned) for r in curves[name]["x"]]
        assert curves[name]["y"] == pytest.approx(means)


def test_an_axis_that_a_lesson_holds_wider_than_the_run_has_ticks_all_along():
    chart = drawn(compute(SAMPLE_SIZE, sizes=[10, 20], steps=20, repeats=1))["accuracy"]
    assert chart.figure["layout"]["xaxis"]["tickvals"][:6] == [10, 20, 40, 80, 160, 320]
