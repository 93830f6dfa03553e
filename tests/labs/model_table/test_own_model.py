"""Typing in one model of your own."""

import pytest
from scipy.special import expit, logit

from shiftlab.labs.model_table.lab import MODEL_TABLE
from tests.labs.compute import compute
from tests.labs.drawn import drawn


def test_your_model_is_measured_against_the_line_and_changes_nothing_else(datasets):
    usual = compute(MODEL_TABLE, datasets)
    own = {"own_name": "<b>mine", "own_id_accuracy": 0.76, "own_ood_accuracy": 0.35}
    run = compute(MODEL_TABLE, datasets, **own)
    height = 0.35 - expit(usual.summary["slope"] * logit(0.76) + usual.summary["intercept"])
    assert run.summary["own"]["effective_robustness"] == pytest.approx(height)
    lower = sum(row["effective_robustness"] < height for row in usual.rows)
    assert f"“<b>mine” lies {100 * height:+.1f} points" in run.findings[0]
    assert f"higher than {lower:,} of the 1,387 models" in run.findings[0]
    assert (run.rows, run.findings[1:]) == (usual.rows, usual.findings)
    star = drawn(run)["scatter"].figure["data"][-1]
    assert star["name"] == "&lt;b&gt;mine"
    assert star["x"] + star["y"] == pytest.approx(logit([0.76, 0.35]), abs=1e-3)


def test_a_model_beyond_the_others_is_in_view_and_called_an_extrapolation(datasets):
    run = compute(MODEL_TABLE, datasets, own_id_accuracy=0.01, own_ood_accuracy=1)
    assert run.findings[0].startswith("“Your model” lies")
    assert run.findings[0].endswith("an extrapolation there.")
    assert "range" not in drawn(run)["scatter"].figure["layout"]["xaxis"]


def test_a_model_with_one_accuracy_is_asked_for_the_other(datasets):
    run = compute(MODEL_TABLE, datasets, own_name="mine", own_id_accuracy=0.7)
    assert run.codes[:2] == ["table.line_and_group", "table.own_unfinished"]
    assert "own" not in run.summary
