import numpy as np
import pytest

from shiftlab.labs.digits import trial
from shiftlab.labs.digits.lab import PREPROCESSING, SAMPLE_SIZE
from shiftlab.labs.digits.tasks import drawn as images_of
from tests.labs.compute import compute
from tests.labs.drawn import drawn, points

PAIR = {"methods": ["none", "centre"], "copies": 2, "steps": 60, "repeats": 3}


def test_no_preprocessing_is_the_network_of_the_other_experiments():
    ours = compute(PREPROCESSING, **PAIR).rows[0]
    theirs = compute(SAMPLE_SIZE, sizes=[40], steps=60, repeats=1).rows[0]
    assert ours["test_accuracy"] == ours["raw_test_accuracy"] == theirs["test_accuracy"]


def test_the_steps_to_learn_are_the_fewest_that_are_enough():
    one = {"methods": ["whiten"], "copies": 0, "repeats": 1}
    steps = compute(PREPROCESSING, **one, steps=60).rows[0]["steps_to_learn"]
    enough, too_few = (compute(PREPROCESSING, **one, steps=n) for n in (steps, steps - 1))
    assert too_few.rows[0]["train_accuracy"] < trial.LEARNT <= enough.rows[0]["train_accuracy"]
    assert too_few.rows[0]["steps_to_learn"] is None
    assert "preprocessing.slow" in too_few.codes
    assert "speed" not in drawn(too_few)


def test_every_mark_is_the_mean_of_the_rows_that_it_stands_for():
    run = compute(PREPROCESSING, **PAIR)
    charts = drawn(run)
    raw = [(points(charts["mistake"])[1], "raw_test_accuracy")]
    for marks, column in [(one, "test_accuracy") for one in points(charts["accuracy"])] + raw:
        for x, index in zip(marks["x"], marks["meta"]["rows"], strict=True):
            arm = {name: run.rows[index][name] for name in ("method", "augmented")}
            assert x == pytest.approx(run.mean(column, **arm))


def test_the_probe_preprocesses_a_drawing_as_the_gallery_shows_unless_told_to_forget():
    run = compute(PREPROCESSING, **PAIR)
    pixels = images_of(run.request.trials[1].inputs.draw)[1].images[0].tolist()
    kept, forgotten = (run.probe(1, pixels=pixels, preprocess=on) for on in (True, False))
    before, after = PREPROCESSING.examples(run.result)[0].cards[0].blocks
    assert before.values == kept["drawn"] == pixels
    np.testing.assert_allclose(after.values, kept["read"], atol=0.006)
    assert "read" not in forgotten
    assert kept["probabilities"] != forgotten["probabilities"]


@pytest.mark.parametrize(
    ("removed", "taught", "code"),
    [(0.9, 0.7, "remove"), (0.7, 0.9, "teach"), (0.8, 0.8, "best"), (0.5, 0.3, "best")],
)
def test_a_road_wins_only_if_it_beats_the_other_and_doing_nothing(removed, taught, code):
    def scores(row):
        plain = taught if row["augmented"] else 0.5
        return {"test_accuracy": removed if row["method"] == "centre" else plain}

    assert compute(PREPROCESSING, **PAIR).rescored(scores).codes[0] == f"preprocessing.{code}"
