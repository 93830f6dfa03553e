"""The plan, columns and errors that follow from a short lab's declaration."""

import numpy as np
import pytest

from shiftlab import kit
from shiftlab.errors import MethodError, ShiftlabError
from tests.kit.short import lab, run


def inputs(**settings):
    return {trial.inputs for trial in run(lab(), **settings).request.trials}


def test_every_combination_is_planned_repeat_by_repeat_with_its_control_first():
    trials = run(lab(), models=["deep", "plain"], sizes=[5, 1], repeats=2).request.trials
    arms = [(model, size) for model in ("deep", "plain") for size in (5, 1)]
    assert [tuple(t.labels.values()) for t in trials] == [(*a, r) for r in (0, 1) for a in arms]
    assert [trial.control for trial in trials] == [True, False, False, False] * 2


def test_a_model_is_shared_until_something_that_its_trial_sees_changes():
    assert inputs(models=["deep"], repeats=1) < inputs(sizes=[10, 20])
    assert not inputs() & (inputs(noise=0.2) | inputs(seed=1))


def test_the_arms_of_a_repeat_get_the_same_random_numbers_and_so_can_a_replay():
    one = run(lab())
    assert len({row["moved"] for row in one.rows}) == 3 == len({row["repeat"] for row in one.rows})
    assert one.rows[0]["moved"] == one.request.trials[0].inputs.rng().uniform(0.4, 0.6) * 0.9


def test_columns_arms_measures_and_the_summary_follow():
    one = run(lab(), lambda row: (0.25, 0.75), models=["deep"])
    formats = {name: column.format for name, column in one.experiment.columns.items()}
    assert formats == {"model": "text", "size": "integer", "moved": "percent", "usual": "percent"}
    assert (one.experiment.arms.score, one.experiment.arms.columns) == ("moved", ["size", "model"])
    first, _ = one.experiment.measures(one.result)
    assert (first.label, first.estimate.mean) == ("Moved: Deep, Size 10", 0.25)
    assert one.summary["by_arm"][0]["usual"]["mean"] == 0.75


def returning(value, **changes):
    return lab(trial=lambda model, size: value, **changes)


def test_numpys_numbers_and_further_columns_are_stored_plainly():
    returned = {"moved": np.float32(0.5), "usual": 1, "steps": np.int64(3)}
    row = run(returning(returned, columns={"steps": kit.Column("Steps", "integer")})).rows[0]
    assert repr([row[name] for name in returned]) == "[0.5, 1.0, 3]"


def test_a_score_that_is_not_a_number_means_that_training_diverged():
    row = run(returning({"moved": np.nan, "usual": 0.5})).rows[0]
    assert (row["moved"], row["usual"], row["diverged"]) == (None, None, True)


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        (None, "must return a dict of moved, usual, not nothing"),
        ({"moved": 0.5}, "returned moved, but the lab declares moved, usual"),
        ({"moved": 85, "usual": 1}, "gave 85 as “moved”. A score is an accuracy, from 0 to 1"),
        ({"moved": np.ones(2), "usual": 1}, r"one number as “moved”.*shape \(2,\)"),
        (kit.Outcome({"moved": 1, "usual": 1}, None), "a dict as its details"),
    ],
)
def test_what_a_trial_must_not_return_is_blamed_on_its_own_line(returned, words):
    with pytest.raises(MethodError, match=words) as raised:
        run(returning(returned))
    assert str(raised.traceback[-1].path) == __file__


def test_a_trial_cannot_read_what_is_not_in_its_cache_key():
    with pytest.raises(AttributeError, match="sees no varied list"):
        run(lab(trial=lambda settings, model, size: settings.sizes))
    with pytest.raises(MethodError, match="takes “seed”, but can be given only settings, rng"):
        run(lab(trial=lambda model, size, seed: {}))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"id": "My Lab"}, "small letters"),
        ({"trial": None}, "needs a `trial`"),
        ({"trial": lambda model: {}}, "must take “size”, since the lab varies it"),
        ({"scores": {}}, "needs scores"),
        ({"scores": {"size": "Size"}}, "“size” is taken"),
        ({"settings": kit.Settings}, "from TrainingSettings"),
        ({"vary": {"model": "noise"}}, "“noise”, which is no list"),
        ({"questions": []}, "at least one question"),
        ({"questions": [kit.Question("A?", {"noise": 0})]}, "takes no settings"),
        ({"questions": [kit.Question("A?"), kit.Question("A!")]}, "Two questions have the id “a”"),
    ],
)
def test_a_slip_in_the_declaration_is_named(changes, words):
    with pytest.raises(ShiftlabError, match=words):
        lab(**changes)


def test_a_question_is_a_preset_and_with_an_answer_of_its_own_a_focus():
    questions = [
        kit.Question("First?"),
        kit.Question("With noise?", {"noise": 0.5}),
        kit.Question("And size?", {"sizes": [1, 2]}, say=kit.Trend("size", "moved")),
    ]
    three = lab(*questions)
    assert {preset.id: preset.settings for preset in three.presets} == {
        "with-noise": {"noise": 0.5},
        "and-size": {"sizes": [1, 2], "focus": "and-size"},
    }
    assert run(three, sizes=[1, 2]).codes == ["kit.best", "kit.trend"]
    assert run(three, sizes=[1, 2], focus="and-size").codes == ["kit.trend", "kit.best"]
    assert "focus" not in lab(*questions[:2]).settings.model_fields
