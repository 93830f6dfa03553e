"""What a short lab says, read back from planted rows."""

import numpy as np
import pytest

from shiftlab import kit
from shiftlab.errors import MethodError, ShiftlabError
from shiftlab.i18n import use_language
from shiftlab.kit import says
from tests.kit.short import NAMES, lab, run
from tests.labs.planted import Readings, World

IDS = {name: id for id, name in NAMES.items()}
READINGS = Readings("kit.")


def saying(say):
    return lab(kit.Question("?", say=say))


def named(said):
    """The values of the other column, where the sentence after this one names them."""
    arm = said.also[0]["args"]["arm"] if hasattr(said, "also") else None
    if arm is None:
        return {}
    return {"model": IDS[arm["term"]]} if "term" in arm else {"size": int(arm["args"]["value"])}


@READINGS.of(says.BEST, says.AGAINST)
def _(run, said):
    models, where = run.result.params.models, named(said)
    assert IDS[said.control] == models[0]
    assert said.ours == pytest.approx(run.mean("moved", model=IDS[said.arm], **where))
    assert said.theirs == pytest.approx(run.mean("moved", model=models[0], **where))
    gains = [
        run.mean("moved", model=model, size=size) - run.mean("moved", model=models[0], size=size)
        for model in models[1:]
        for size in run.result.params.sizes
    ]
    assert said.ours - said.theirs == pytest.approx(max(gains))
    assert said.agrees(max(gains))


@READINGS.of(says.TREND)
def _(run, said):
    low, high = min(run.result.params.sizes), max(run.result.params.sizes)
    assert (said.low, said.high) == (str(low), str(high))
    assert said.ours == pytest.approx(run.mean("moved", size=high, **named(said)))
    changes = [
        run.mean("moved", model=model, size=high) - run.mean("moved", model=model, size=low)
        for model in run.result.params.models
    ]
    assert said.ours - said.theirs == pytest.approx(max(changes, key=abs))
    assert said.agrees(said.ours - said.theirs)


@READINGS.of(says.CHANGE)
def _(run, said):
    assert (said.before, said.after) == ("Usual", "Moved")
    assert (said.theirs, said.ours) == pytest.approx((run.mean("usual"), run.mean("moved")))
    assert said.agrees(said.ours - said.theirs)


def random_run(seed):
    world = World(seed)
    models, sizes = world.some("wide", "plain", "deep"), world.some(100, 10, 500)

    def scores(row):
        return [world.accuracy(row, score, "model", "size") for score in ("moved", "usual")]

    return run(USUAL, scores, models=models, sizes=sizes, repeats=world.pick(1, 3, 5))


USUAL = lab()


def test_the_usual_sentences_agree_with_the_rows():
    runs = [random_run(seed) for seed in range(60)]
    READINGS.check(runs)
    assert all(one.codes[0].startswith("kit.") for one in runs)
    assert {one.verdicts[0] for one in runs} == {"effect", "none", "unclear"}


@pytest.mark.parametrize(
    "say", [kit.Best("model", "moved"), kit.Trend("size", "moved"), kit.Change("usual", "moved")]
)
def test_picking_the_largest_of_many_differences_seldom_finds_one_in_noise(say):
    one, rng = saying(say), np.random.default_rng(0)
    runs = [run(one, lambda row: list(rng.normal(0.5, 0.05, 2)), sizes=[1, 2]) for _ in range(100)]
    assert sum(one.verdicts[0] == "effect" for one in runs) <= 10


def test_a_change_names_the_arm_where_it_is_largest_in_either_language():
    def scores(row):
        return 0.5 if row["model"] == "deep" else 0.8, 0.9

    one = run(saying(kit.Change("usual", "moved")), scores)
    assert one.findings == [
        "From “Usual” to “Moved”, accuracy goes from 90% to 50%: a clear loss. "
        "That is for “Deep”, where the difference is largest."
    ]
    with use_language("zh"):
        assert "accuracy" not in one.findings[0]


def test_one_score_of_one_model_is_only_stated():
    def trial(rng):
        return {"moved": 0.5}

    alone = lab(trial=trial, vary={}, scores={"moved": "Moved"})
    assert run(alone).findings == ["“Moved” is 50%. There is nothing to compare it with."]


def test_a_question_that_this_run_cannot_answer_leaves_the_usual_sentence():
    assert run(saying(kit.Trend("size", "moved"))).codes == ["kit.best"]


def test_a_say_gets_only_a_finished_run_that_has_scores():
    whole = run(saying(lambda result: [kit.finding("Last: {n:.0%}", n=result.rows[8]["usual"])]))
    assert whole.part([0]).codes == ["unfinished"]
    assert run(whole.experiment, lambda row: None).codes == ["diverged"]


def test_a_finding_is_stored_with_its_text_and_takes_its_verdict_from_a_comparison():
    def say(result):
        rows = kit.Series.of(result.rows)
        gain = rows.where(model="deep").against(rows.where(model="plain"), "moved")
        yield kit.finding("{n} models: {verdict}.", n=np.int64(len(rows)), verdict=gain)
        yield kit.finding("Only a note.")

    one = run(saying(say), lambda row: (0.8 if row["model"] == "deep" else 0.5, 0.9))
    assert one.findings == ["9 models: a clear gain.", "Only a note."]
    assert one.verdicts == ["effect", "note"]


@pytest.mark.parametrize(
    ("say", "error", "words"),
    [
        (lambda result: [kit.finding("{a}")], KeyError, "a"),
        (lambda result: [kit.finding("{verdict}", verdict="good")], ShiftlabError, "comparison"),
        (lambda result: ["Good."], MethodError, "must `yield` kit.finding.*not a str"),
        (lambda result: kit.finding("Good."), MethodError, "must `yield` kit.finding"),
        (kit.Trend("model", "moved"), ShiftlabError, "Trend cannot use the column “model”"),
        (kit.Best("model", "size"), ShiftlabError, "It can use moved, usual"),
    ],
)
def test_a_slip_in_a_sentence_fails_before_anything_is_stored(say, error, words):
    with pytest.raises(error, match=words):
        run(saying(say))
