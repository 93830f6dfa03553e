import json
from dataclasses import asdict

import pytest

from shiftlab.labs.adversarial.lab import ADVERSARIAL
from tests.labs.cases import CASES
from tests.labs.compute import compute
from tests.labs.drawn import drawn
from tests.labs.presets import datasets_for

DATASETS = ["handwritten", "toy_reviews", "moons"]
# The conformance suite trains these runs too.
SHORT = CASES["adversarial"].short
PAIR = {"methods": ["standard", "pgd"], "pgd_steps": 2, "updates": 60, "repeats": 2}
PAIR |= {"attack": "pgd"}


@pytest.mark.parametrize("dataset", DATASETS)
def test_all_twelve_methods_are_drawn_each_in_its_own_look(dataset):
    run = compute(ADVERSARIAL, dataset=dataset, **SHORT, repeats=1)
    charts = drawn(run)
    assert {"losses", "history", "radius", "cost", "along", "example"} <= set(charts)
    assert ("boundaries" in charts) == (dataset == "moons")
    looks = [(t["marker"]["color"], t["marker"]["symbol"]) for t in charts["cost"].figure["data"]]
    assert [len(set(part)) for part in zip(*looks, strict=True)] == [12, 12]
    assert len(ADVERSARIAL.examples(run.result)[0].cards) == 12
    assert len(json.dumps(asdict(run.analysis))) < 120_000


@pytest.mark.parametrize("attack", ["pgd", "fgsm"])
def test_the_first_chart_has_the_headlines_accuracies_with_the_losses_beside_them(attack):
    run = compute(ADVERSARIAL, **PAIR | {"attack": attack})
    first = ADVERSARIAL.figures(run.result)[0]
    left, right = (one for one in first.figure["data"] if one.get("name") == "Under attack")
    assert (left["y"], right["xaxis"]) == (right["y"], "x2")
    for panel, column in (left, "robust_accuracy"), (right, "adversarial_loss"):
        means = [run.mean(column, method=run.rows[i]["method"]) for i in panel["meta"]["rows"]]
        assert panel["x"] == pytest.approx(means)
    assert left["x"] == sorted(left["x"])


def test_the_chart_of_losses_shows_their_means_and_points_at_their_rows():
    run = compute(ADVERSARIAL, **PAIR)
    attacked = drawn(run)["losses"].figure["data"][-1]
    assert attacked["y"] == ["Standard", "PGD"]
    means = [run.mean("adversarial_loss", method=method) for method in PAIR["methods"]]
    assert attacked["x"] == pytest.approx(means)
    assert [run.rows[i]["method"] for i in attacked["meta"]["rows"]] == PAIR["methods"]


def test_methods_of_equal_cost_keep_their_true_cost():
    run = compute(ADVERSARIAL, methods=["yopo", "freelb", "fgsm"], **SHORT, repeats=1)
    cost = drawn(run)["cost"].figure
    fgsm, yopo, freelb = cost["data"]
    assert "scattermode" not in cost["layout"]
    assert yopo["x"] == freelb["x"] == [60]
    assert fgsm["x"] == [40]


def test_the_curves_end_at_the_numbers_in_the_rows():
    run = compute(ADVERSARIAL, **PAIR)
    charts = {id: drawn(run)[id].figure["data"][1] for id in ("radius", "along")}
    by_radius = dict(zip(charts["radius"]["x"], charts["radius"]["y"], strict=True))
    assert by_radius[0.15] == pytest.approx(run.mean("robust_accuracy", method="pgd"), abs=1e-4)
    ends = [run.mean(column, method="pgd") for column in ("clean_loss", "adversarial_loss")]
    assert charts["along"]["y"][::10] == pytest.approx(ends, abs=1e-3)


FIRST_CHARTS = {
    "text": "attack", "moons": "boundaries", "same-cost": "cost", "yopo": "cost",
    "one-step": "accuracies", "few-digits": "clean", "all-digits": "clean", "few-labels": "clean",
    "rescale": "rescale", "shift": "shift", "swaps": "swaps", "dropout": "attack",
    "table": "attack", "strong": "attack", "masking": "checklist", "trades": "trade_off",
    "real-line": "line",
}  # fmt: skip


@pytest.mark.parametrize("preset", ADVERSARIAL.presets, ids=lambda preset: preset.id)
def test_a_preset_opens_on_its_chart(preset, request):
    settings = preset.settings | SHORT | {"repeats": 2}
    run = compute(ADVERSARIAL, datasets_for(settings, request), **settings)
    assert ADVERSARIAL.figures(run.result)[0].id == FIRST_CHARTS[preset.id]


@pytest.mark.parametrize("dataset", DATASETS)
def test_the_smallest_legal_run_still_gives_a_result(dataset):
    smallest = {"train_size": 2, "hidden": 2, "updates": 10, "repeats": 1, "attack_steps": 1}
    run = compute(ADVERSARIAL, dataset=dataset, **smallest)
    assert drawn(run)
    assert all(row["robust_accuracy"] is not None for row in run.rows)
