"""Tables of texts, the shifted tests, and the line that standard models make."""

import csv
import io

import numpy as np
import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.data.public.reviews import presentable
from shiftlab.engine.requests.request import request
from shiftlab.labs.adversarial.lab import ADVERSARIAL
from shiftlab.labs.adversarial.tasks import data_of
from tests.labs.compute import NO_DATASETS, compute
from tests.labs.drawn import drawn

QUICK = {"updates": 40, "repeats": 1, "attack": "pgd", "attack_steps": 3}
CUES = {"<i>cat</i>": "purrs", "dog": "barks", "鸟": "鸣"}


def upload(folder, sources):
    """Each class has one telling word, which in the source "far" half of the texts lack."""
    text, datasets = io.StringIO(), Datasets(folder)
    rows = [
        (f"pet n{i} in {source[-3:]} " + cue * (source != "<b>far" or i % 2), label, source)
        for source in sources
        for i in range(40)
        for label, cue in CUES.items()
    ]
    rows = [(f"{text} u{place}", *rest) for place, (text, *rest) in enumerate(rows)]
    csv.writer(text).writerows([("text", "label", "source"), *rows])
    data, columns = text.getvalue().encode(), {"source_column": "source"}
    return datasets, datasets.upload(data, "texts", "pets.csv", columns=columns)[0].id


@pytest.fixture(scope="module")
def pets(tmp_path_factory):
    return upload(tmp_path_factory.mktemp("pets"), ["home", "<b>far"])


def test_an_upload_is_trained_on_one_source_and_tested_on_another(pets):
    datasets, id = pets
    settings = {"dataset": id, "methods": ["standard"], **QUICK}
    [row] = compute(ADVERSARIAL, datasets, **settings).rows
    assert row["clean_accuracy"] > 0.9
    assert 0.55 < row["ood_accuracy"] < 0.8
    [back] = compute(ADVERSARIAL, datasets, **settings, train_source="<b>far").rows
    assert back["ood_accuracy"] > back["clean_accuracy"] + 0.1


def test_an_uploads_names_stay_text_and_its_model_can_be_probed(pets):
    datasets, id = pets
    run = compute(ADVERSARIAL, datasets, dataset=id, methods=["fgm"], focus="line", **QUICK)
    charts = drawn(run)
    assert "&lt;b&gt;far" in charts["line"].figure["layout"]["yaxis"]["title"]["text"]
    assert charts["shift"].figure["data"][-1]["name"] == "&lt;b&gt;far"
    answer = run.probe(0, text="It PURRS!", epsilon=0.1)
    assert (answer["words"], answer["known"]) == (["it", "purrs"], [False, True])
    assert answer["word_shifts"] == [0, pytest.approx(0.1, abs=0.01)]
    assert answer["classes"][answer["label"]] == "<i>cat</i>"


def test_an_uploads_model_can_be_watched_though_its_test_is_small(pets):
    datasets, id = pets
    run = compute(ADVERSARIAL, datasets, dataset=id, methods=["standard"], **QUICK)
    *_, last = ADVERSARIAL.replay.observe(run.request.trials[0].inputs, datasets.content(id))
    assert last.scores["robust_accuracy"] == run.mean("robust_accuracy")


def test_a_table_of_one_source_is_attacked_and_said_to_have_no_shift(tmp_path):
    datasets, id = upload(tmp_path, ["home"])
    run = compute(ADVERSARIAL, datasets, dataset=id, methods=["fgm"], focus="shift", **QUICK)
    assert run.codes[0] == "adversarial.no-shift"
    assert run.mean("ood_accuracy") == run.mean("clean_accuracy")


@pytest.mark.parametrize("source", ["imdb", "yelp", "amazon"])
def test_real_reviews_fill_the_default_size_with_tests_apart_from_it(datasets, source):
    datasets.fetch("real_reviews")
    given = {"dataset": "real_reviews", "train_source": source}
    inputs = request(ADVERSARIAL, given, datasets).trials[0].inputs
    data = data_of(inputs, datasets.content("real_reviews"))
    assert len(data.train[1]) >= inputs.train_size == 700
    assert len(data.train[1]) + len(data.test[1]) <= 1000
    assert [data.test[1].mean(), data.shifted[1].mean()] == pytest.approx([0.5, 0.5], abs=0.01)
    assert not set(data.keys[0]) & set(data.keys[1])
    assert set(data.train[0].ravel()) >= set(range(len(data.vocabulary)))
    assert all(presentable(data.text(place)) and not data.unread[place] for place in range(20))


@pytest.mark.parametrize("dataset", ["handwritten", "toy_reviews", "moons"])
def test_every_built_in_data_set_has_a_harder_shifted_test(dataset):
    run = compute(ADVERSARIAL, dataset=dataset, methods=["standard"], **QUICK | {"updates": 200})
    assert 0.3 < run.mean("ood_accuracy") < run.mean("clean_accuracy") - 0.05
    assert "shift" in drawn(run)


def test_the_moons_are_turned_both_ways_so_that_neither_boundary_is_favoured():
    data = data_of(request(ADVERSARIAL, {"dataset": "moons"}, NO_DATASETS).trials[0].inputs)
    before, after = ((test[0] - [0.5, 0.25]) @ [1, 1j] for test in (data.test, data.shifted))
    turns = np.angle(after / before, deg=True)
    assert np.abs(turns) == pytest.approx(30, abs=0.01)
    assert abs(turns.mean()) < 3


def test_the_line_is_made_by_standard_models_of_which_the_largest_is_the_runs_own():
    given = {"methods": ["standard", "pgd"], "focus": "line", "repeats": 1}
    standard, _, *makers = request(ADVERSARIAL, given, NO_DATASETS).trials
    assert {(one.labels["method"], one.labels["baseline"]) for one in makers} == {
        ("standard", True)
    }
    assert len({one.inputs for one in makers}) == 6
    assert makers[-1].inputs == standard.inputs


def on_the_line(clean):
    return 1 / (1 + np.exp(0.5 - 0.6 * np.log(clean / (1 - clean))))


def placed(heights, clean=0.95, line=on_the_line, largest=0.0):
    """A run whose FGM has these heights in its three repeats, and whose largest model has one."""
    small = {"dataset": "moons", "methods": ["fgm"], "updates": 10, "attack": "fgsm"}

    def scores(row):
        if not row["baseline"]:
            return {"clean_accuracy": clean, "ood_accuracy": line(clean) + heights[row["repeat"]]}
        own = 0.6 + 0.3 * row["n_train"] / 200
        above = largest * ((row["n_train"], row["hidden"]) == (200, 32))
        return {"clean_accuracy": own, "ood_accuracy": line(own) + above}

    return compute(ADVERSARIAL, **small, focus="line").rescored(scores)


@pytest.mark.parametrize(
    ("heights", "code"),
    [
        ([0.05, 0.06, 0.055], "above-line"),
        ([-0.05, -0.06, -0.055], "below-line"),
        ([0.001, 0, -0.001], "on-line"),
        ([0.1, -0.02, 0.04], "near-line"),
    ],
)
def test_a_method_leaves_the_line_by_its_height_and_not_by_being_more_accurate(heights, code):
    run = placed(heights)
    assert run.codes[0] == f"adversarial.{code}"
    assert run.summary["line"]["slope"] == pytest.approx(0.6)
    height = run.summary["by_method"]["fgm"]["effective_robustness"]
    assert height["mean"] == pytest.approx(np.mean(heights), abs=1e-6)
    if code != "on-line":
        assert (height["low"] <= 0 <= height["high"]) == (code == "near-line")
    assert next(iter(drawn(run))) == "line"


def test_a_method_that_equals_a_stray_standard_model_has_not_left_the_line():
    run = placed([0.08] * 3, clean=0.9, largest=0.08)
    assert run.mean("effective_robustness", method="fgm") > 0.03
    assert run.codes[0] == "adversarial.near-line"


def test_nothing_is_claimed_where_standard_models_make_no_line():
    assert placed([0.2] * 3, line=lambda clean: 0.5).codes[0] == "adversarial.no-line"
