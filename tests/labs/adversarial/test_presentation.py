import inspect
import json
import re
from dataclasses import asdict
from pathlib import Path

import plotly.graph_objects as go
import pytest
from markupsafe import escape

from shiftlab.i18n import use_language
from shiftlab.labkit.analysis import columns
from shiftlab.labs.adversarial.experiment import ADVERSARIAL
from shiftlab.labs.adversarial.methods import METHODS
from shiftlab.web.rendering import environment
from tests.labs.compute import Computed, compute

DATASETS = ["handwritten", "toy_reviews", "moons"]
PAIR = {"methods": ["standard", "pgd"], "pgd_steps": 2, "updates": 60, "repeats": 2}


def drawn(run):
    """Everything that a page would ask for, checked to be plain JSON."""
    charts = ADVERSARIAL.figures(run.result)
    parts = [*charts, *ADVERSARIAL.examples(run.result), *ADVERSARIAL.measures(run.result)]
    json.dumps([asdict(part) for part in parts], allow_nan=False)
    if form := ADVERSARIAL.training.probe.form(run.result):
        assert set(form.rows) <= set(form.models)
    assert run.findings
    return charts


@pytest.mark.parametrize("dataset", DATASETS)
def test_all_eleven_methods_are_drawn_in_valid_charts(dataset):
    run = compute(ADVERSARIAL, dataset=dataset, updates=20, repeats=1)
    charts = {chart.id: chart for chart in drawn(run)}
    assert {"losses", "history", "radius", "cost", "along", "example"} <= set(charts)
    assert ("boundaries" in charts) == (dataset == "moons")
    for chart in charts.values():
        go.Figure(chart.figure)
    looks = [(t["marker"]["color"], t["marker"]["symbol"]) for t in charts["cost"].figure["data"]]
    assert [len(set(part)) for part in zip(*looks, strict=True)] == [11, 11]
    assert len(ADVERSARIAL.examples(run.result)[0].cards) == 11
    assert set(run.rows[0]) <= set(columns(ADVERSARIAL))
    assert len(json.dumps(asdict(run.analysis))) < 120_000


def test_the_first_chart_shows_the_mean_losses_and_points_at_their_rows():
    run = compute(ADVERSARIAL, **PAIR)
    attacked = drawn(run)[0].figure["data"][-1]
    assert attacked["y"] == ["Standard", "PGD"]
    means = [run.mean("adversarial_loss", method=method) for method in PAIR["methods"]]
    assert attacked["x"] == pytest.approx(means)
    assert [run.rows[i]["method"] for i in attacked["meta"]["rows"]] == PAIR["methods"]
    assert f"{run.mean('robust_accuracy', method='pgd'):.0%}" in run.findings[0]


def test_methods_of_equal_cost_stand_side_by_side_and_keep_their_true_cost():
    run = compute(ADVERSARIAL, methods=["yopo", "freelb", "fgsm"], updates=20, repeats=1)
    cost = next(chart.figure for chart in drawn(run) if chart.id == "cost")
    fgsm, yopo, freelb = cost["data"]
    assert cost["layout"]["scattermode"] == "group"
    assert yopo["x"] == freelb["x"] == [60]
    assert yopo["alignmentgroup"] == freelb["alignmentgroup"] != fgsm["alignmentgroup"]
    assert yopo["offsetgroup"] != freelb["offsetgroup"]


def test_the_curves_end_at_the_numbers_in_the_rows():
    run = compute(ADVERSARIAL, **PAIR)
    charts = {chart.id: chart.figure["data"][1] for chart in drawn(run)}
    by_radius = dict(zip(charts["radius"]["x"], charts["radius"]["y"], strict=True))
    assert by_radius[0.15] == pytest.approx(run.mean("robust_accuracy", method="pgd"), abs=1e-4)
    ends = [run.mean(column, method="pgd") for column in ("clean_loss", "adversarial_loss")]
    assert charts["along"]["y"][::10] == pytest.approx(ends, abs=1e-3)


FIRST_CHARTS = {
    "text": "losses", "moons": "boundaries", "same-cost": "cost", "yopo": "cost",
    "one-step": "accuracies", "few-digits": "clean", "all-digits": "clean", "few-labels": "clean",
    "rescale": "rescale", "shift": "shift", "swaps": "swaps", "dropout": "accuracies",
    "table": "accuracies",
}  # fmt: skip


@pytest.mark.parametrize("preset", ADVERSARIAL.presets, ids=lambda preset: preset.id)
def test_a_preset_opens_on_its_chart_and_reads_at_every_stage(preset):
    run = compute(ADVERSARIAL, **preset.settings | {"updates": 20, "repeats": 2})
    assert drawn(run)[0].id == FIRST_CHARTS[preset.id]
    models = run.trained
    parts = [[one] for one in models[:4]] + [models[1:], models[::2], models[::3], models[1::3]]
    for part in parts:
        drawn(Computed(ADVERSARIAL, run.request, part, run.datasets))
    with use_language("zh"):
        assert all(re.search("[一-鿿]", finding) for finding in run.findings)


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"epsilon": 0}, "adversarial.no-radius"),
        ({"epsilon": 0, "dataset": "moons"}, "adversarial.no-radius"),
        ({"epsilon": 0, "dataset": "toy_reviews"}, "adversarial.no-radius"),
        ({"epsilon": 2}, "adversarial.grey"),
        ({"epsilon": 1.2, "dataset": "toy_reviews"}, "adversarial.erased"),
        ({"learning_rate": 100}, "diverged"),
        ({"learning_rate": 0.0001, "updates": 10}, "adversarial.guessing"),
        ({"methods": ["noise"]}, "adversarial.attacked"),
        ({"methods": ["standard"], "focus": "clean"}, "adversarial.alone"),
        ({"focus": "cost"}, "adversarial.spent"),
    ],
)
def test_a_degenerate_run_is_explained_in_its_headline(settings, code):
    run = compute(ADVERSARIAL, **PAIR | settings)
    drawn(run)
    assert run.codes[0] == code


@pytest.mark.parametrize("dataset", DATASETS)
def test_the_smallest_legal_run_still_gives_a_result(dataset):
    run = compute(ADVERSARIAL, dataset=dataset, train_size=2, hidden=2, updates=10, repeats=1)
    assert drawn(run)
    assert all(row["robust_accuracy"] is not None for row in run.rows)


@pytest.mark.parametrize("dataset", DATASETS)
def test_diverged_models_have_no_scores_and_the_rest_are_still_drawn(dataset):
    run = compute(ADVERSARIAL, dataset=dataset, learning_rate=100, updates=10, repeats=1)
    drawn(run)
    assert "diverged" in run.codes[:2]
    assert all((row["robust_accuracy"] is None) == row["diverged"] for row in run.rows)
    assert len({tuple(sorted(row)) for row in run.rows}) == 1


def test_a_switch_that_affects_no_chosen_method_is_said_to():
    run = compute(ADVERSARIAL, **PAIR, compare="smart_proximal")
    assert "adversarial.idle-switch" in run.codes
    assert len(run.rows) == 4


def test_equal_models_are_not_said_to_differ():
    run = compute(ADVERSARIAL, **PAIR | {"methods": ["standard", "fgm"], "fgm_weight": 0})
    assert run.codes[0] == "adversarial.not-held"


def test_the_lesson_shows_the_source_of_every_method_and_links_every_preset():
    page = environment.get_template("explanations/adversarial.html").render(
        ADVERSARIAL.explanation(), preset=lambda name: f"[{name}]", lab_link=str
    )
    assert all(str(escape(inspect.getsource(method.rule))) in page for method in METHODS.values())
    assert all(f"[{preset.id}]" in page for preset in ADVERSARIAL.presets)


def test_the_docs_name_every_setting_column_and_preset():
    docs = (Path(__file__).parents[3] / "docs/labs/adversarial.md").read_text(encoding="utf-8")
    names = [*ADVERSARIAL.settings.model_fields, *ADVERSARIAL.columns]
    names += [preset.id for preset in ADVERSARIAL.presets]
    assert [name for name in names if f"`{name}`" not in docs] == []
