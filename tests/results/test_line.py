"""What `line` is meant to show on toy reviews, at full size."""

import json
from dataclasses import asdict

import pytest
from scipy import special, stats

from shiftlab.labs.line.lab import LINE
from tests.labs.compute import compute
from tests.labs.drawn import drawn, points
from tests.labs.presets import assert_headline_holds, presets_of


@pytest.fixture(scope="module")
def many():
    """Five repeats leave the slope a standard deviation of 0.012, too wide to test its range."""
    return compute(LINE, repeats=15, seed=101)


def test_models_fall_on_one_line(many):
    assert 0.30 <= many.summary["slope"] <= 0.36
    assert many.summary["r2"] > 0.93
    means = {model: e["mean"] for model, e in many.summary["by_model"].items()}
    assert max(map(abs, means.values())) < 0.03
    assert max(means, key=means.get) == "char3_logreg"


def test_only_data_that_covers_the_shift_lifts_models_off_it(many):
    means = [e["mean"] for e in many.summary["by_mixture"].values()]
    assert means[:2] == pytest.approx([0, 0], abs=0.02)
    assert means[2:] == pytest.approx([0.17, 0.21, 0.22, 0.23], abs=0.03)
    for shares, expected in ("A=1", 0.73), ("A=0.5,C=0.5", 0.96):
        ood = many.mean("ood_accuracy", shares=shares, baseline=False)
        assert ood == pytest.approx(expected, abs=0.015)
    assert many.summary["ceiling"] == pytest.approx(0.735)
    assert many.codes[0] == "line.raised_range"
    assert "50% Everyday + 50% Texted" in many.findings[many.codes.index("line.other_mixture")]


def test_the_line_is_scipys_through_the_repeat_averaged_baseline(many):
    grid = {(row["model"], row["n_train"]) for row in many.rows if row["baseline"]}
    x, y = (
        special.logit([many.mean(column, model=m, n_train=n, baseline=True) for m, n in grid])
        for column in ("id_accuracy", "ood_accuracy")
    )
    line, row = stats.linregress(x, y), many.rows[-1]
    assert (many.summary["slope"], many.summary["r2"]) == pytest.approx(
        (line.slope, line.rvalue**2)
    )
    predicted = special.expit(line.slope * special.logit(row["id_accuracy"]) + line.intercept)
    assert row["effective_robustness"] == pytest.approx(row["ood_accuracy"] - predicted)


def test_the_raw_gain_is_over_the_same_model_on_the_training_source(many):
    where = {"model": "mlp", "n_train": 256, "repeat": 3, "baseline": False}
    gain = many.mean("ood_accuracy", shares="C=1", **where)
    gain -= many.mean("ood_accuracy", shares="A=1", **where)
    assert many.mean("ood_gain", shares="C=1", **where) == pytest.approx(gain)


def test_every_chart_is_drawn_and_a_mark_leads_to_its_row(many):
    charts = drawn(many)
    assert list(charts) == ["scatter", "robustness", "coverage", "gains", "words"]
    assert sum(len(trace["x"]) for trace in points(charts["scatter"])) == 71
    trace = points(charts["scatter"])[-1]
    row = many.rows[trace["meta"]["rows"][0]]
    same = {name: row[name] for name in ("model", "n_train", "shares")}
    assert special.expit(trace["y"][0]) == pytest.approx(
        many.mean("ood_accuracy", **same), abs=1e-4
    )


def test_the_default_run_is_small_to_store():
    assert len(json.dumps(asdict(compute(LINE).analysis))) < 100_000


def needs_no_download(preset):
    return not LINE.downloads(LINE.settings(**presets_of(LINE)[preset]))


# The other presets are in tests/labs/line.
@pytest.mark.parametrize("preset", list(filter(needs_no_download, presets_of(LINE))))
def test_a_presets_headline_answers_its_question(preset):
    assert_headline_holds(compute(LINE, **presets_of(LINE)[preset]), preset)
