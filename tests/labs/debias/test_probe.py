import numpy as np
import pytest

from shiftlab.errors import SettingsError
from shiftlab.labs.debias.lab import DEBIAS
from shiftlab.labs.debias.probe import ANSWERS, KINDS, MARKERS
from shiftlab.labs.debias.tasks import TASKS, WORDED
from tests.labs.compute import compute

PROBE = DEBIAS.probe
PAIR = {"methods": ["none", "bias_product"], "repeats": 2, "steps": 500}


def test_switching_the_marker_changes_nothing_else_and_sways_the_plain_model_more():
    run = compute(DEBIAS, **PAIR)

    def sway(row, example):
        answers = [run.probe(row, example=example, marker=marker) for marker in MARKERS]
        assert len({(*one["encoding"][:12], one["label"]) for one in answers}) == 1
        assert [one["encoding"][12:] for one in answers] == np.eye(3).tolist()
        return np.ptp([one["main"] for one in answers], axis=0).max()

    plain, product = (np.mean([sway(row, example) for example in range(20)]) for row in (0, 1))
    assert plain > 2 * product


def test_the_flag_closes_the_gate():
    run = compute(DEBIAS, task="dependent", methods=["learned_mixin"], repeats=1)
    assert run.probe(0, flag=True)["gate"] < 1 < run.probe(0, flag=False)["gate"]


@pytest.mark.parametrize("strength", [0.8, 0.1])
@pytest.mark.parametrize("kind", KINDS)
def test_the_scene_is_redrawn_to_show_the_usual_second_or_rare_answer(kind, strength):
    run = compute(DEBIAS, task="vqa", bias_strength=strength, **PAIR)
    answers = [run.probe(1, question=kind, answer=answer) for answer in ANSWERS]
    assert all(one["facts"][KINDS.index(kind)] == one["label"] for one in answers)
    assert answers[0]["label"] == answers[0]["points_to"]
    beliefs = [one["bias"][one["label"]] for one in answers]
    assert beliefs[0] > beliefs[1] > beliefs[2]


def test_the_combined_opinion_is_the_product_of_the_other_two():
    answer = compute(DEBIAS, **PAIR).probe(1, example=2)
    product = np.multiply(answer["main"], answer["bias"])
    assert answer["combined"] == pytest.approx(product / product.sum(), abs=0.01)


def test_models_of_different_repeats_are_asked_the_same_example():
    run = compute(DEBIAS, **PAIR)
    assert run.probe(0, example=5)["encoding"] == run.probe(2, example=5)["encoding"]


@pytest.mark.parametrize("task", [task for task in TASKS if task not in WORDED])
def test_the_bench_opens_on_the_charts_example_where_debiasing_helps(task):
    run = compute(DEBIAS, task=task, **PAIR)
    form, featured = PROBE.form(run.result), run.result.details["featured"]
    plain, product = (run.probe(row, **form.input) for row in form.rows)
    assert product["encoding"] == featured["specimen"]["encoding"]
    assert product["main"] == pytest.approx(featured["top"]["main"], abs=0.002)
    assert product["main"][product["label"]] > plain["main"][plain["label"]]
    assert [len(PROBE.show(one)[0].cards) for one in (plain, product)] == [1, 2]


@pytest.mark.parametrize(
    ("kind", "name"), [("known", "Bias-only model"), ("learned", "Weak model")]
)
def test_the_model_beside_the_main_one_has_the_name_that_the_first_chart_gives_it(kind, name):
    run = compute(DEBIAS, bias_model=kind, **PAIR | {"steps": 50})
    assert PROBE.show(run.probe(1))[0].cards[1].blocks[0].label == name
    charts = {chart.id: chart.figure["data"] for chart in DEBIAS.figures(run.result)}
    assert charts["example"][0]["name"] == name
    assert name in charts["accuracies"][-1]["y"]


def test_an_input_of_another_task_is_refused_with_the_right_ones():
    with pytest.raises(SettingsError, match="example, marker"):
        compute(DEBIAS, **PAIR).probe(0, answer="usual")
