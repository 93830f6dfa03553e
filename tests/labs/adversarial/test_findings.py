import pytest

from shiftlab.labs.adversarial.lab import ADVERSARIAL
from tests.labs.compute import compute
from tests.labs.drawn import drawn

PAIR = {"methods": ["standard", "pgd"], "pgd_steps": 2, "updates": 60, "repeats": 2}
PAIR |= {"attack": "pgd"}


def test_the_headline_gives_the_attacked_accuracy():
    run = compute(ADVERSARIAL, **PAIR)
    assert f"{run.mean('robust_accuracy', method='pgd'):.0%}" in run.findings[0]


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"epsilon": 0}, "adversarial.no-radius"),
        ({"epsilon": 0, "dataset": "moons"}, "adversarial.no-radius"),
        ({"epsilon": 0, "dataset": "toy_reviews"}, "adversarial.no-radius"),
        ({"epsilon": 2, "methods": ["standard"]}, "adversarial.grey"),
        ({"epsilon": 1.2, "dataset": "toy_reviews", "methods": ["standard"]}, "adversarial.erased"),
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


def test_a_switch_that_affects_no_chosen_method_is_said_to():
    run = compute(ADVERSARIAL, **PAIR, compare="smart_proximal")
    assert "adversarial.idle-switch" in run.codes
    assert len(run.rows) == 4


def test_equal_models_are_not_said_to_differ():
    run = compute(ADVERSARIAL, **PAIR | {"methods": ["standard", "fgm"], "fgm_weight": 0})
    assert run.codes[0] == "adversarial.not-held"


@pytest.mark.parametrize("settings", [{"dataset": "toy_reviews", "warm_up": 0}, {"hidden": 8}])
def test_a_collapsed_model_is_named_first_and_never_wins(settings):
    run = compute(ADVERSARIAL, methods=["standard", "pgd"], attack="pgd", **settings)
    assert run.codes == [f"adversarial.{c}" for c in ("collapsed", "attacked", "upper-bound")]
    clean = [f"{run.mean('clean_accuracy', method=m):.0%}" for m in ("pgd", "standard")]
    assert run.findings[0].startswith(f"PGD collapsed: clean accuracy is no more than {clean[0]}")
    assert f"Standard {clean[1]}" in run.findings[0]


@pytest.mark.parametrize(
    ("llr", "said"),
    [([0.71, 0.68, 0.70], "PGD and LLR hold up best"), ([0.4, 0.38, 0.41], "PGD holds up best")],
)
def test_the_headline_names_a_tie_as_a_tie(llr, said):
    methods = ["standard", "pgd", "llr"]
    run = compute(ADVERSARIAL, dataset="moons", methods=methods, updates=30, attack="pgd")
    robust = {"standard": [0.1, 0.08, 0.09], "pgd": [0.7, 0.7, 0.71], "llr": llr}
    run = run.rescored(
        lambda row: {
            "clean_accuracy": 0.95,
            "robust_accuracy": robust[row["method"]][row["repeat"]],
        }
    )
    assert said in run.findings[0]
    forward = {run.rows[row]["method"] for row in run.analysis.details["highlight"]}
    assert ("llr" in forward) == ("LLR" in said)


def test_with_no_radius_nothing_is_claimed():
    assert "effect" not in compute(ADVERSARIAL, **PAIR, epsilon=0).verdicts
