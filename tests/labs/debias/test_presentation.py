import json
import random
import re
from dataclasses import asdict
from pathlib import Path

import plotly.graph_objects as go
import pytest
from markupsafe import escape

from shiftlab.i18n import use_language
from shiftlab.labkit.analysis import columns
from shiftlab.labs.debias.experiment import DEBIAS
from shiftlab.labs.debias.methods import METHODS
from shiftlab.labs.debias.tasks import TASKS
from shiftlab.web.rendering import environment
from tests.labs.compute import Computed, compute
from tests.messages import untranslated

ROOT = Path(__file__).parents[3]
QUICK = {"steps": 50, "repeats": 2}
PROBE = DEBIAS.training.probe


def drawn(run):
    """Everything that a page would ask for, checked to be plain JSON."""
    charts = DEBIAS.figures(run.result)
    parts = [*charts, *DEBIAS.examples(run.result), *DEBIAS.measures(run.result)]
    json.dumps([asdict(part) for part in parts], allow_nan=False)
    if form := PROBE.form(run.result):
        assert set(form.rows) <= set(form.models)
    assert run.findings
    return {chart.id: chart.figure for chart in charts}


@pytest.mark.parametrize("task", TASKS)
def test_every_task_has_all_its_charts_and_they_are_valid(task):
    run = compute(DEBIAS, task=task, **QUICK)
    charts = drawn(run)
    assert list(charts) == ["accuracies", "trade-off", "priors", "example", "gate", "penalty"]
    for figure in charts.values():
        go.Figure(figure)
    assert all(sum(trace["y"]) == pytest.approx(1, abs=0.002) for trace in charts["gate"]["data"])
    assert all(set(row) == set(columns(DEBIAS)) for row in run.rows)


def test_the_first_chart_shows_the_means_and_points_at_their_rows():
    run = compute(DEBIAS, **QUICK)
    ood = drawn(run)["accuracies"]["data"][-1]
    means = [run.mean("ood_accuracy", method=method) for method in METHODS]
    assert ood["x"] == pytest.approx([*means, run.summary["bias_only"]["ood_accuracy"]["mean"]])
    assert [run.rows[i]["method"] for i in ood["meta"]["rows"]] == list(METHODS)
    assert f"{means[0]:.0%}" in run.findings[0]
    assert DEBIAS.measures(run.result)[0].estimate.mean == pytest.approx(means[0])


def test_the_priors_chart_shows_the_usual_answer_becoming_rare():
    train, ood = drawn(compute(DEBIAS, task="vqa", **QUICK))["priors"]["data"]
    place = train["y"].index("Shape → square")
    assert (train["x"][place], ood["x"][place]) == pytest.approx((4 / 5, 1 / 15), abs=0.03)


@pytest.mark.parametrize("code", ["en", "zh"])
@pytest.mark.parametrize("task", TASKS)
def test_every_example_has_its_shortcut_marked(task, code):
    with use_language(code):
        galleries = DEBIAS.examples(compute(DEBIAS, task=task, **QUICK).result)
    for card in (card for gallery in galleries for card in gallery.cards):
        spans = [span for block in card.blocks for span in getattr(block, "spans", [])]
        assert [span.mark for span in spans].count("shortcut") == 1


def test_a_scene_shows_its_answer_and_a_hypothesis_reads_as_its_label():
    count = DEBIAS.examples(compute(DEBIAS, task="vqa", **QUICK).result)[0].cards[2]
    number = ["one", "two", "three"][len(count.blocks[0].shapes) - 1]
    assert count.title == f"Right answer: {number}"
    for card in DEBIAS.examples(compute(DEBIAS, **QUICK).result)[0].cards:
        topics = {re.search("door|lamp|cup", block.spans[-1].text)[0] for block in card.blocks}
        assert (len(topics) == 2) == card.title.endswith("neutral")


@pytest.mark.parametrize("preset", DEBIAS.presets, ids=lambda preset: preset.id)
def test_a_preset_reads_at_every_stage_and_in_chinese(preset):
    run = compute(DEBIAS, **preset.settings | QUICK)
    models = run.trained
    for part in [*([one] for one in models), models[1:], models[::2], models[1::3], models]:
        drawn(Computed(DEBIAS, run.request, part, run.datasets))
    with use_language("zh"):
        assert not [finding for finding in run.findings if re.search("[a-z]{2}", finding)]


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"bias_strength": 1 / 3}, "debias.no-fall"),
        ({"task": "vqa", "bias_strength": 1 / 3}, "debias.no-fall"),
        ({"bias_model_noise": 1, "methods": ["none", "bias_product"]}, "debias.not-recovered"),
        ({"signal_noise": 2}, "debias.guessing"),
        ({"steps": 1}, "debias.guessing"),
        ({"learning_rate": 100}, "diverged"),
        ({"methods": ["unbiased"]}, "debias.scores"),
        ({"methods": ["none"], "focus": "gate"}, "debias.no-gate"),
        ({"methods": ["learned_mixin_h"], "focus": "penalty"}, "debias.no-sweep"),
        ({"focus": "gate"}, "debias.gate"),
    ],
)
def test_a_degenerate_run_is_explained_in_its_headline(settings, code):
    run = compute(DEBIAS, **{"methods": ["none", "learned_mixin"], "repeats": 2} | settings)
    drawn(run)
    assert run.codes[0] == code


EXTREMES = {
    "task": list(TASKS),
    "bias_strength": [0, 1 / 3, 1],
    "entropy_weights": [[0], [10], [10, 0, 1e-9]],
    "focus": ["accuracy", "gate", "penalty"],
    "signal_noise": [0, 2],
    "train_size": [10, 20_000],
    "bias_model_noise": [0, 1],
    "bias_smoothing": [0, 1],
    "steps": [1, 30],
    "hidden": [2, 256],
    "learning_rate": [0.0001, 1, 100],
    "weight_decay": [0, 0.1],
}


@pytest.mark.parametrize("case", range(24))
def test_any_mix_of_extreme_settings_gives_a_page(case):
    rng = random.Random(case)
    settings = {name: rng.choice(values) for name, values in EXTREMES.items()}
    shared = settings["task"] == "vqa" and rng.random() < 0.5
    methods = rng.sample(list(METHODS), rng.randint(1, 6))
    run = compute(DEBIAS, **settings, shared_answers=shared, methods=methods, repeats=1)
    drawn(run)
    assert all((row["ood_accuracy"] is None) == row["diverged"] for row in run.rows)
    if form := PROBE.form(run.result):
        assert PROBE.show(run.probe(form.rows[-1], **form.input))


def test_the_lesson_shows_the_real_code_and_links_every_preset():
    variables = DEBIAS.explanation()
    page = environment.get_template("explanations/debias.html").render(
        variables, preset=lambda name: f"[{name}]", lab_link=str
    )
    assert all(str(escape(source)) in page for source in variables["sources"].values())
    assert all(f"[{preset.id}]" in page for preset in DEBIAS.presets)


def test_everything_has_its_chinese():
    assert untranslated(ROOT / "app/labs/debias", ROOT / "templates/explanations/debias.html") == []


def test_the_docs_name_every_setting_column_preset_and_probe_input():
    docs = (ROOT / "docs/labs/debias.md").read_text(encoding="utf-8")
    names = [*DEBIAS.settings.model_fields, *DEBIAS.columns, *PROBE.input.model_fields]
    names += [preset.id for preset in DEBIAS.presets]
    assert [name for name in names if f"`{name}`" not in docs] == []
