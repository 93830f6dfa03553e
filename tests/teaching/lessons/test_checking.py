"""Answers are checked against the run."""

import pytest

from shiftlab.errors import Refusal, SettingsError
from shiftlab.labs.registry import LABS
from shiftlab.teaching.lessons.checking import check, is_run_of
from tests.labs.compute import NO_DATASETS
from tests.teaching.lessons.sample import Played, read

GUESS, CHOICE, GOAL = read().steps


@pytest.mark.parametrize("changes", [{}, {"seed": 3}, {"sizes": [320]}])
def test_a_guess_is_right_within_five_points_of_its_own_run(changes):
    played = Played(GUESS, **changes)
    truth = round(100 * played.run.mean("test_accuracy"))
    assert [played.check(truth + off).correct for off in (-6, -5, 0, 5, 6)] == [0, 1, 1, 1, 0]
    assert played.check().answer == truth
    assert f">{truth}%<" in played.check().reason


def test_the_right_option_and_its_reason_follow_the_run():
    learning, frozen = Played(CHOICE), Played(CHOICE, learning_rate=0.0001, steps=1)
    assert (learning.check(1).correct, learning.check(0).correct) == (True, False)
    assert learning.check(0).reason.startswith("<p>From")
    assert (frozen.check(1).correct, frozen.check(1).answer) == (False, 0)
    assert frozen.check(1).reason.startswith("<p>They add")


def test_a_goal_keeps_its_reason_until_it_is_reached():
    assert Played(GOAL).check().reason is None
    assert not Played(GOAL).check().correct
    reached = Played(GOAL, sizes=[320]).check()
    assert reached.correct
    assert "You got" in reached.reason


@pytest.mark.parametrize(("step", "answer"), [(GUESS, 101), (CHOICE, 2), (CHOICE, 0.5), (GOAL, 1)])
def test_an_answer_of_the_wrong_form_is_refused(step, answer):
    with pytest.raises(SettingsError, match="value"):
        Played(step).check(answer)


def test_a_run_without_scores_misses_a_goal_and_cannot_settle_a_guess():
    assert not check(GOAL, {"score": None}, None).correct
    with pytest.raises(Refusal, match="no value for “fresh”"):
        check(GUESS, {"seen": None, "fresh": None}, 50)


@pytest.mark.parametrize(
    ("changes", "belongs"),
    [
        ({}, True),
        ({"sizes": [320], "seed": 3}, True),
        ({"sizes": [40]}, False),
        ({"test_flips": 0}, False),
    ],
)
def test_a_run_belongs_to_a_step_if_only_its_controls_and_seed_differ(changes, belongs):
    params = Played(GOAL, **changes).run.request.params
    assert is_run_of(GOAL, LABS["sample-size"], params, NO_DATASETS) is belongs
