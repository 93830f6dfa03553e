import json
import re
from dataclasses import asdict, replace
from pathlib import Path

import hypothesis
import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import strategies as st

from shiftlab.i18n import use_language
from shiftlab.labkit.analysis import columns
from shiftlab.labs.digits.experiment import AUGMENTATION, LABEL_NOISE, SAMPLE_SIZE
from shiftlab.web.rendering import environment
from tests.labs.compute import Computed, compute

each_experiment = pytest.mark.parametrize(
    "experiment", [SAMPLE_SIZE, AUGMENTATION, LABEL_NOISE], ids=lambda experiment: experiment.id
)
NO_RECIPE = {"copies": [1], "transforms": [{"shift": 0, "flips": 0}]}
ONE_RECIPE = {"copies": [2], "transforms": [{"shift": 1, "flips": 0}]}


def drawn(run):
    """Everything that a page would ask for, checked to be plain JSON. Returns figures by id."""
    lab, result = run.experiment, run.result
    charts = lab.figures(result)
    parts = [*charts, *lab.examples(result), *lab.measures(result)]
    json.dumps([asdict(part) for part in parts], allow_nan=False)
    if form := lab.training.probe.form(result):
        assert form.rows
        assert set(form.rows) <= set(form.models)
    assert all(row.keys() == columns(lab).keys() for row in run.rows)
    assert run.findings
    with use_language("zh"):
        assert all(re.search("[一-鿿]", finding) for finding in run.findings)
    return {chart.id: chart.figure for chart in charts}


def named(figure):
    return {trace.get("name"): trace for trace in figure["data"]}


@pytest.mark.parametrize(
    ("experiment", "ids"),
    [
        (SAMPLE_SIZE, ["accuracy", "history", "confusion"]),
        (AUGMENTATION, ["accuracy", "gain"]),
        (LABEL_NOISE, ["accuracy", "flags", "history"]),
    ],
)
def test_the_default_run_has_all_its_charts_and_plotly_accepts_them(experiment, ids):
    figures = drawn(compute(experiment))
    assert list(figures) == ids
    for figure in figures.values():
        go.Figure(figure)


def test_the_three_charts_of_sample_size_agree_with_its_rows():
    run = compute(SAMPLE_SIZE)
    figures = drawn(run)
    curve = named(figures["accuracy"])["Test accuracy"]
    assert curve["y"] == pytest.approx([run.mean("test_accuracy", n_train=n) for n in curve["x"]])
    assert [run.rows[i]["n_train"] for i in curve["meta"]["rows"]] == curve["x"]
    largest = pytest.approx(curve["y"][-1], abs=0.001)
    assert named(figures["history"])["320 images: test"]["y"][-1] == largest
    confusion = np.array(figures["confusion"]["data"][0]["z"])
    assert confusion.diagonal().mean() == largest
    assert confusion.sum(axis=1) == pytest.approx(1, abs=0.005)


def test_each_transform_is_drawn_against_the_unaugmented_level():
    run = compute(AUGMENTATION)
    figures = drawn(run)
    plain, made = (
        run.mean("test_accuracy", shift=s, flips=0, copies=c) for s, c in [(0, 1), (2, 8)]
    )
    assert named(figures["accuracy"])["No augmentation"]["y"] == pytest.approx([plain] * 2)
    assert named(figures["accuracy"])["Shift 2, flips 0"]["y"][-1] == pytest.approx(made)
    bars = figures["gain"]["data"][0]
    assert bars["x"][bars["y"].index("Shift 2, flips 0")] == pytest.approx(made - plain)


def test_the_gallery_shows_copies_of_the_original_beside_it():
    run = compute(AUGMENTATION, copies=[4], transforms=[{"shift": 0, "flips": 3}], repeats=1)
    cards = AUGMENTATION.examples(run.result)[0].cards
    original, *copies = (np.array(card.blocks[0].values) for card in cards)
    assert [(copy != original).sum() for copy in copies] == [3] * 4


def test_cleaned_and_uncleaned_curves_are_not_mixed_up():
    run = compute(LABEL_NOISE)
    curves = named(drawn(run)["accuracy"])
    for name, cleaned in [("Not cleaned", False), ("Cleaned", True)]:
        means = [run.mean("test_accuracy", rate=r, cleaned=cleaned) for r in curves[name]["x"]]
        assert curves[name]["y"] == pytest.approx(means)


def test_on_right_labels_every_dropped_image_is_a_false_alarm():
    run = compute(LABEL_NOISE, rates=[0], threshold=1, repeats=1)
    cards = LABEL_NOISE.examples(run.result)[0].cards
    assert {(card.tone, card.caption.split(". ")[1]) for card in cards} == {("bad", "False alarm.")}


@pytest.mark.parametrize(
    ("experiment", "settings", "code"),
    [
        (SAMPLE_SIZE, {"sizes": [40]}, "sample-size.one-size"),
        (SAMPLE_SIZE, {"sizes": [1]}, "digits.one-class"),
        (SAMPLE_SIZE, {"sizes": [6, 40]}, "digits.missing-classes"),
        (SAMPLE_SIZE, {"steps": 1}, "digits.underfit"),
        (SAMPLE_SIZE, {"sizes": [320], "learning_rate": 10}, "diverged"),
        (AUGMENTATION, NO_RECIPE, "augmentation.alone"),
        (AUGMENTATION, {**ONE_RECIPE, "base_size": 1}, "digits.one-class"),
        (AUGMENTATION, {**ONE_RECIPE, "learning_rate": 10}, "diverged"),
        (LABEL_NOISE, {"rates": [0], "clean": False}, "label-noise.alone"),
        (LABEL_NOISE, {"rates": [0.2], "threshold": 0}, "label-noise.cleaning-unclear"),
        (LABEL_NOISE, {"rates": [1]}, "label-noise.no-signal"),
        (LABEL_NOISE, {"rates": [0.2], "learning_rate": 10}, "diverged"),
    ],
)
def test_a_degenerate_run_is_explained_in_its_first_two_sentences(experiment, settings, code):
    run = compute(experiment, repeats=2, **settings)
    drawn(run)
    assert code in run.codes[:2]
    assert all((row["test_accuracy"] is None) == row["diverged"] for row in run.rows)


def some(items):
    return st.lists(st.sampled_from(items), min_size=1, max_size=3, unique_by=str)


SHARED = {
    "dataset": st.sampled_from(["seven_segment", "handwritten"]),
    "train_shift": st.integers(0, 3),
    "test_shift": st.integers(0, 3),
    "test_flips": st.sampled_from([0, 1, 16]),
    "hidden": st.sampled_from([2, 16]),
    "steps": st.sampled_from([1, 30]),
    "learning_rate": st.sampled_from([0.0001, 0.03, 2, 10]),
    "repeats": st.integers(1, 2),
}
OWN = {
    "sample-size": {"sizes": some([1, 2, 30, 400])},
    "augmentation": {
        "base_size": st.sampled_from([1, 40]),
        "copies": some([1, 2, 5]),
        "transforms": some([{"shift": s, "flips": f} for s in (0, 3) for f in (0, 16)]),
    },
    "label-noise": {
        "rates": some([0, 0.001, 0.4, 1]),
        "clean": st.booleans(),
        "threshold": st.sampled_from([0, 0.25, 1]),
        "widen": st.integers(1, 2),
    },
}


@each_experiment
@hypothesis.settings(max_examples=40, derandomize=True, deadline=None, database=None)
@hypothesis.given(data=st.data())
def test_any_legal_settings_and_any_part_of_their_run_can_be_shown(experiment, data):
    run = compute(experiment, **data.draw(st.fixed_dictionaries(SHARED | OWN[experiment.id])))
    assert "accuracy" in drawn(run)
    part = data.draw(st.sets(st.sampled_from(range(len(run.rows))), min_size=1))
    partial = Computed(
        experiment, run.request, [run.trained[i] for i in sorted(part)], run.datasets
    )
    assert "accuracy" in drawn(partial)


@each_experiment
def test_the_lesson_meets_a_misconception_and_links_every_preset(experiment):
    page = environment.get_template(f"explanations/{experiment.id}.html").render(
        preset=lambda name: f"[{name}]", lab_link=str
    )
    assert set(re.findall(r"\[(.+?)\]", page)) == {preset.id for preset in experiment.presets}
    assert 'class="misconception"' in page


@each_experiment
def test_the_docs_name_every_setting_column_and_preset(experiment):
    docs = (Path(__file__).parents[3] / "docs/labs/digits.md").read_text(encoding="utf-8")
    names = [*experiment.settings.model_fields, *experiment.columns]
    names += [preset.id for preset in experiment.presets]
    assert [name for name in names if f"`{name}`" not in docs] == []


@pytest.mark.parametrize(
    ("gains", "code"),
    [([0.14, 0.15, 0.16], "label-noise.recovers"), ([0.02, 0.15, 0.28], "label-noise.unproven")],
)
def test_a_large_gain_is_claimed_only_if_the_repeats_agree_on_it(gains, code):
    run = compute(LABEL_NOISE, rates=[0, 0.4], repeats=3, steps=20)

    def scored(model):
        row = model.row
        accuracy = 0.5 + row["cleaned"] * gains[row["repeat"]] if row["rate"] else 0.8
        return replace(model, row={**row, "test_accuracy": accuracy})

    run = replace(run, trained=[scored(model) for model in run.trained])
    gain = run.summary["by_rate"][-1]["gain"]
    assert gain["mean"] == pytest.approx(0.15)
    assert (gain["low"] < 0) == (code == "label-noise.unproven")
    assert run.codes[0] == code
