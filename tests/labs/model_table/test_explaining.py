"""Grouping the OpenCLIP models by their data and by their architecture."""

import numpy as np
import pandas as pd
import pytest

from shiftlab.labs.model_table.explaining import explained, share_explained
from shiftlab.labs.model_table.lab import MODEL_TABLE
from tests.engine.grids.finished import document
from tests.labs.compute import compute
from tests.labs.drawn import drawn, points


def test_data_explains_more_on_sketches_under_either_grouping(datasets):
    usual = compute(MODEL_TABLE, datasets)
    by_data, by_network = (
        compute(MODEL_TABLE, datasets, group_column=name)
        for name in ("pretraining", "architecture")
    )
    assert (by_data.codes[0], by_data.verdicts[0]) == ("table.data_explains", "effect")
    assert "93% of the variance on ImageNet-Sketch, against 41%" in by_data.findings[0]
    assert by_network.findings[0] == by_data.findings[0]
    assert by_data.summary["slope"] == by_network.summary["slope"] == usual.summary["slope"]
    for run, groups in (by_data, 15), (by_network, 11):
        sizes = [len(trace["x"]) for trace in points(drawn(run)["scatter"])]
        assert (sizes[:3], len(sizes[3:]), sum(sizes[3:])) == ([870, 288, 108], groups, 121)

    # The explanation names these two.
    for model, group, height in ("RN50.yfcc15m", "yfcc15m", 3.5), ("RN50.cc12m", "cc12m", 19.1):
        assert (
            round(100 * by_data.mean("effective_robustness", model=model, group=group), 1) == height
        )
        assert by_network.mean("baseline", model=model, group="resnet") == 0


def test_on_renditions_neither_is_said_to_explain_more(datasets):
    run = compute(MODEL_TABLE, datasets, group_column="pretraining", ood_column="r")
    assert (run.codes[0], run.verdicts[0]) == ("table.either_explains", "unclear")


def test_a_share_is_that_of_regressing_within_the_groups():
    rng = np.random.default_rng(0)
    groups, x = rng.integers(4, size=40), rng.normal(size=40)
    y = x + groups + rng.normal(size=40)
    table = pd.DataFrame({"x": x, "y": y})
    within = table - table.groupby(groups).transform("mean")
    apart, together = (np.polyfit(t.x, t.y, 1, full=True)[1][0] for t in (within, table))
    assert share_explained(x, y, groups) == pytest.approx(1 - (apart / 35) / (together / 38))


def test_a_lead_is_seldom_claimed_where_neither_grouping_matters_and_found_where_one_does():
    rng = np.random.default_rng(0)

    def sign(effect):
        many, few, x = rng.integers(6, size=50), rng.integers(3, size=50), rng.normal(size=50)
        return explained(x, x + effect * few + rng.normal(size=50), many, few).lead.sign

    assert sum(sign(0) != 0 for _ in range(60)) <= 3
    assert sign(3) == -1


def test_a_grid_of_shifts_keeps_every_group_and_judges_nothing(datasets):
    runs = [compute(MODEL_TABLE, datasets, ood_column=shift) for shift in ("v2", "sketch")]
    grid = document(["ood_column"], runs)
    assert sorted(row["n"] for row in grid["means"][:4]) == [108, 121, 288, 870]
    assert grid["means"][-1]["mean"] == pytest.approx(
        runs[1].mean("ood_accuracy", group="zero_shot")
    )
    assert grid["claims"] == [{"code": "grid.unpaired", "verdict": "note"}]
