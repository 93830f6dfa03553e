"""Augmentations and cleaners that are not built in."""

import traceback

import numpy as np
import pytest

from shiftlab.client.own_methods import with_ids
from shiftlab.errors import MethodError
from shiftlab.kit import AUGMENTATIONS, CLEANERS
from shiftlab.labs.digits.lab import AUGMENTATION, LABEL_NOISE
from shiftlab.labs.digits.replay import observe
from shiftlab.ml.augmentation import varied
from tests.labs.compute import compute
from tests.labs.drawn import drawn

QUICK = {
    AUGMENTATION: {"copies": [1, 2], "transforms": [{"shift": 1, "flips": 0}], "label_noise": 0.2},
    LABEL_NOISE: {"rates": [0, 0.4], "train_size": 60, "copies": 2},
}


def remove_own():
    for table in (AUGMENTATIONS, CLEANERS):
        for id in [id for id in table if table[id].is_own]:
            table.remove(id)


@pytest.fixture(autouse=True)
def tables():
    yield
    remove_own()


def run_with(lab, *methods):
    return compute(lab, **with_ids(lab, {"methods": methods}), **QUICK[lab], steps=10, repeats=1)


def scores(run, method):
    columns = "n_train", "train_accuracy", "test_accuracy"
    return [[row[name] for name in columns] for row in run.rows if row["method"] == method]


def moved(images, labels, rng):
    return varied(images, 1, 0, rng), labels


def wider(images, labels, p):
    """It has the name of another remedy, and must not be mixed up with that."""
    return p[np.arange(len(labels)), labels] >= p.max(axis=1) / 4


@pytest.mark.parametrize(
    ("lab", "twin", "built_in"),
    [(AUGMENTATION, moved, "shift_and_flip"), (LABEL_NOISE, wider, "credible")],
)
def test_a_twin_of_the_built_in_method_scores_alike_and_still_shows_once_gone(lab, twin, built_in):
    run, name = run_with(lab, "none", built_in, twin), twin.__name__
    assert [*dict.fromkeys(row["method"] for row in run.rows)] == ["none", built_in, name]
    assert scores(run, name) == scores(run, built_in) != scores(run, "none")
    assert f"“{name}”" in run.findings[0]
    charts, galleries = drawn(run), lab.examples(run.result)
    assert name in [trace.get("name") for trace in charts["accuracy"].figure["data"]]
    assert name in galleries[0].title
    remove_own()
    assert (drawn(run), lab.examples(run.result)) == (charts, galleries)


@pytest.mark.parametrize("lab", QUICK)
def test_the_control_may_be_the_only_method(lab):
    run = run_with(lab, "none")
    assert {row["method"] for row in run.rows} == {"none"}
    assert "accuracy" in drawn(run)


def more(images, labels, rng):
    return np.concatenate([images, 3 * images]).reshape(-1, 8, 8), [*labels, *labels]


def fewer(images, labels, rng):
    return images[:3], (labels[:3] + 1) % 10


def everything(images, labels, p):
    return [True] * len(labels)


def nothing(images, labels, p):
    return labels < 0


@pytest.mark.parametrize(
    ("lab", "method", "rows", "words"),
    [
        (AUGMENTATION, more, 160, "copies 2"),
        (AUGMENTATION, fewer, 6, "copies 2"),
        (LABEL_NOISE, everything, 120, "drops about 0 of the 60"),
        (LABEL_NOISE, nothing, 2, "drops every image"),
    ],
)
def test_a_method_alone_may_leave_any_number_of_images(lab, method, rows, words):
    run = run_with(lab, method)
    assert (run.rows[-1]["method"], run.rows[-1]["n_train"]) == (method.__name__, rows)
    assert words in run.findings[0]
    assert drawn(run)
    *_, last = observe(run.request.trials[-1].inputs, None)
    assert last.scores["test_accuracy"] == run.rows[-1]["test_accuracy"]


@pytest.mark.parametrize(
    ("lab", "slip", "words"),
    [
        (AUGMENTATION, lambda x, y, rng: x, r"must return \(images, labels\)"),
        (AUGMENTATION, lambda x, y, rng: (x[:, :60], y), r"shape \(40, 60\)"),
        (AUGMENTATION, lambda x, y, rng: (x[:0], y[:0]), r"shape \(0, 64\)"),
        (AUGMENTATION, lambda x, y, rng: ([x[0], x[1, :5]], y[:2]), "images"),
        (AUGMENTATION, lambda x, y, rng: ("blurred", y), "images"),
        (AUGMENTATION, lambda x, y, rng: (x, y[1:]), "40 images, but"),
        (AUGMENTATION, lambda x, y, rng: (x, y + 0.5), "no digit"),
        (AUGMENTATION, lambda x, y, rng: (x * np.nan, y), "NaN"),
        (LABEL_NOISE, lambda x, y, p: None, "`return` missing"),
        (LABEL_NOISE, lambda x, y, p: np.flatnonzero(y), "True or False for each of the 60"),
        (LABEL_NOISE, lambda x, y, p: p > 0.5, r"shape \(60, 10\)"),
        (LABEL_NOISE, lambda x, y, p: p[99], "out of bounds"),
    ],
)
def test_a_slip_gives_a_traceback_that_ends_in_the_function(lab, slip, words):
    with pytest.raises((MethodError, IndexError), match=words) as raised:
        run_with(lab, slip)
    last = traceback.extract_tb(raised.tb)[-1]
    assert (last.filename, last.lineno) == (__file__, slip.__code__.co_firstlineno)
