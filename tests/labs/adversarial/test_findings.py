import pytest

from shiftlab.labs.adversarial.experiment import ADVERSARIAL
from tests.labs.compute import compute
from tests.labs.drawn import drawn

PAIR = {"methods": ["standard", "pgd"], "pgd_steps": 2, "updates": 60, "repeats": 2}


def test_the_headline_gives_the_attacked_accuracy():
    run = compute(ADVERSARIAL, **PAIR)
    assert f"{run.mean('robust_accuracy', method='pgd'):.0%}" in run.findings[0]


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


def test_a_switch_that_affects_no_chosen_method_is_said_to():
    run = compute(ADVERSARIAL, **PAIR, compare="smart_proximal")
    assert "adversarial.idle-switch" in run.codes
    assert len(run.rows) == 4


def test_equal_models_are_not_said_to_differ():
    run = compute(ADVERSARIAL, **PAIR | {"methods": ["standard", "fgm"], "fgm_weight": 0})
    assert run.codes[0] == "adversarial.not-held"
