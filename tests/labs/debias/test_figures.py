import pytest

from shiftlab.kit.analysis import columns
from shiftlab.labs.debias.lab import DEBIAS
from shiftlab.labs.debias.methods import LOSSES
from shiftlab.labs.debias.tasks import TASKS
from tests.labs.compute import compute
from tests.labs.drawn import drawn

QUICK = {"steps": 50, "repeats": 2}


@pytest.mark.parametrize("task", [task for task in TASKS if task != "texts"])
def test_every_task_has_all_its_charts(task):
    run = compute(DEBIAS, task=task, **QUICK)
    charts = drawn(run)
    assert " ".join(charts) == "accuracies trade-off priors example gate penalty worst_group"
    for trace in charts["gate"].figure["data"]:
        assert sum(trace["y"]) == pytest.approx(1, abs=0.002)
    assert all(set(row) == set(columns(DEBIAS)) for row in run.rows)


def test_the_first_chart_shows_the_means_and_points_at_their_rows():
    run = compute(DEBIAS, **QUICK)
    ood = drawn(run)["accuracies"].figure["data"][-1]
    means = [run.mean("ood_accuracy", method=method) for method in LOSSES.built_in]
    assert ood["x"] == pytest.approx([*means, run.summary["bias_only"]["ood_accuracy"]["mean"]])
    assert [run.rows[i]["method"] for i in ood["meta"]["rows"]] == LOSSES.built_in
    assert DEBIAS.measures(run.result)[0].estimate.mean == pytest.approx(means[0])


def test_the_priors_chart_shows_the_usual_answer_becoming_rare():
    train, ood = drawn(compute(DEBIAS, task="vqa", **QUICK))["priors"].figure["data"]
    place = train["y"].index("Shape → square")
    assert (train["x"][place], ood["x"][place]) == pytest.approx((4 / 5, 1 / 15), abs=0.03)
