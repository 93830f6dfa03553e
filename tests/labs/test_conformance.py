"""What every registered lab must do. A lab's own folder tests only what is particular to it.

The settings that each lab is tried on are in cases.py. `drawn` makes a run's whole page in every
language, and checks it against Plotly's schema.
"""

import io
import json
import re
import subprocess
import sys
from dataclasses import asdict, replace
from itertools import groupby
from typing import get_args, get_type_hints

import hypothesis
import numpy as np
import pytest
import safetensors.numpy
from hypothesis import strategies as st
from typing_extensions import is_typeddict

from shiftlab.engine.pins import with_pinned
from shiftlab.engine.requests.request import request
from shiftlab.engine.requests.schema import allowed, schema
from shiftlab.engine.runs.trials import model_key
from shiftlab.engine.workers.worker import export_model, run_trials
from shiftlab.errors import SettingsError
from shiftlab.i18n import LANGUAGES, use_language
from shiftlab.kit.analysis import DIVERGED, analyse, columns
from shiftlab.kit.fields import TrainingSettings
from shiftlab.labs.registry import LABS
from shiftlab.web.http.rendering import environment
from tests.engine.grids.finished import document as grid_document
from tests.labs.cases import CASES
from tests.labs.compute import NO_DATASETS, compute, content_of
from tests.labs.documented import reproduces
from tests.labs.drawn import check_against_plotly, drawn
from tests.labs.trained_models import outcome_of, train_afresh
from tests.labs.typed import mismatches

ALL_LABS = list(LABS.values())
TRAINED = [lab for lab in ALL_LABS if lab.training]
PROBED = [lab for lab in TRAINED if lab.probe]
DIVERGING = [lab for lab in TRAINED if lab.id in CASES and CASES[lab.id].diverging]

HEAVY_LIBRARIES = {"fastapi", "plotly", "scipy", "sklearn"}


def each(labs):
    return pytest.mark.parametrize("lab", labs, ids=lambda lab: lab.id)


def each_variant(labs):
    variants = [
        pytest.param(lab, settings, id=f"{lab.id} {name}")
        for lab in labs
        if lab.id in CASES
        for name, settings in CASES[lab.id].variants.items()
    ]
    return pytest.mark.parametrize(("lab", "variant"), variants)


each_preset = pytest.mark.parametrize(
    ("lab", "preset"),
    [pytest.param(lab, one, id=f"{lab.id} {one.id}") for lab in ALL_LABS for one in lab.presets],
)


def repeated(lab, repeats):
    return {"repeats": repeats} if issubclass(lab.settings, TrainingSettings) else {}


@pytest.fixture(scope="session")
def run_of(request):
    """Computes a run. Only one that needs public data is skipped when there is none."""

    def run_of(lab, settings):
        params = lab.resolve(lab.settings(**settings), NO_DATASETS).params
        datasets = request.getfixturevalue("datasets") if lab.downloads(params) else NO_DATASETS
        if "pretrained" in lab.downloads(params):
            datasets = request.getfixturevalue("with_model")
        return compute(lab, datasets, **settings)

    return run_of


@pytest.fixture(scope="session")
def short_run(run_of):
    def short_run(lab, settings, **more):
        return run_of(lab, settings | CASES[lab.id].short | repeated(lab, 2) | more)

    return short_run


def part_of(run, rows):
    """The run as the server sees it while only these rows have been trained."""
    part = replace(run, trained=[run.trained[row] for row in sorted(rows)])
    if len(part.rows) < len(run.rows):
        assert set(part.codes) - {"diverged"} == {"unfinished"}, "an unfinished run concludes"
    return part


def declared_details(function):
    """The TypedDict in a return annotation such as ``Outcome[TrialDetails]``."""
    [details] = get_args(get_type_hints(function)["return"])
    assert is_typeddict(details)
    return details


def check_details(run):
    lab = run.experiment
    assert mismatches(run.analysis.details, declared_details(lab.summarise)) == []
    for model in run.trained:
        assert mismatches(model.details, declared_details(lab.training.train)) == []


def check_probe(run, **question):
    """Asks the models that the page opens on, and shows their answers in every language."""
    probe = run.experiment.probe
    form = probe.form(run.result)
    for row in form.rows:
        assert not run.rows[row]["diverged"]
        answer = run.probe(row, **form.input | question)
        for code in LANGUAGES:
            with use_language(code):
                galleries = probe.show(answer)
            assert galleries
            json.dumps(galleries, default=vars, allow_nan=False)


# The declaration


def test_every_lab_has_its_cases():
    assert CASES.keys() == LABS.keys()


@each(ALL_LABS)
def test_every_setting_is_bounded_and_explained_and_at_most_five_are_main(lab):
    fields = schema(lab.settings)["properties"].values()
    assert all(allowed(field) != "null" and field["description"] for field in fields)
    assert 1 <= sum("x-main" in field for field in fields) <= 5


@each(ALL_LABS)
def test_an_unknown_setting_is_refused_by_name(lab):
    with pytest.raises(SettingsError) as refusal:
        request(lab, {"unheard_of": 1}, NO_DATASETS)
    assert "unheard_of" in refusal.value.errors


@each(ALL_LABS)
@pytest.mark.parametrize("code", LANGUAGES)
def test_the_explanation_meets_a_misconception_and_links_every_preset(lab, code):
    with use_language(code):
        page = environment.get_template(f"explanations/{lab.id}.html").render(
            lab.explanation(), preset=lambda name: f"[preset {name}]", lab_link=str, link=str
        )
    assert set(re.findall(r"\[preset (.+?)\]", page)) == {preset.id for preset in lab.presets}
    assert 'class="misconception"' in page


# Presets


@each(ALL_LABS)
def test_presets_are_questions(lab):
    assert lab.presets
    assert all(preset.title.endswith("?") for preset in lab.presets)
    assert len({preset.id for preset in lab.presets}) == len(lab.presets)


@each_preset
def test_a_preset_fits_the_limits_with_five_repeats_and_needs_no_download_to_plan(lab, preset):
    planned = request(lab, preset.settings | repeated(lab, 5), NO_DATASETS)
    assert bool(planned.trials) == bool(lab.training)
    assert not any(map(NO_DATASETS.has, lab.downloads(planned.resolved.params)))


@each_preset
def test_a_preset_can_be_shown_at_every_stage_of_its_run(lab, preset, short_run):
    run = short_run(lab, preset.settings)
    assert drawn(run)
    if rows := range(len(run.trained)):
        alone = [[row] for row in sorted({*rows[:4], rows[-1]})]
        for part in [*alone, rows[1:], rows[::2], rows[::3], rows[1::3]]:
            drawn(part_of(run, part))


# Plans and trials


@each_variant(TRAINED)
def test_repeat_zero_comes_first_and_another_repeat_keeps_the_models_before_it(lab, variant):
    two, three = (request(lab, variant | {"repeats": n}, NO_DATASETS).trials for n in (2, 3))
    assert [repeat for repeat, _ in groupby(one.labels["repeat"] for one in three)] == [0, 1, 2]
    assert three[: len(two)] == two
    assert all(trial.seconds > 0 for trial in three)


@each_variant(TRAINED)
def test_another_seed_shares_no_model(lab, variant):
    first, second = (request(lab, variant | {"seed": n}, NO_DATASETS).trials for n in (0, 1))
    assert not {trial.inputs for trial in first} & {trial.inputs for trial in second}


@each_variant(TRAINED)
def test_a_trial_depends_on_nothing_but_its_stored_inputs(lab, variant, short_run):
    """The second pass goes backwards, to show any trace that one trial leaves for another."""
    run, training = short_run(lab, variant, repeats=1), lab.training
    trials = run.request.trials[0], run.request.trials[-1]
    firsts = [train_afresh(training.train, t.inputs, content_of(t, run.datasets)) for t in trials]
    for trial, first in reversed(list(zip(trials, firsts, strict=True))):
        stored = training.inputs.model_validate_json(trial.inputs.model_dump_json())
        assert (stored, hash(stored)) == (trial.inputs, hash(trial.inputs))
        again = train_afresh(training.train, stored, content_of(trial, run.datasets))
        np.testing.assert_equal(asdict(again), asdict(first))
        assert mismatches(first.details, declared_details(training.train)) == []
        assert not any(array.dtype.hasobject for array in first.weights.values())


@each_variant(TRAINED)
def test_a_cached_model_scores_as_it_did_when_it_was_trained(lab, variant, short_run):
    run, training = short_run(lab, variant, repeats=1), lab.training
    for trial in run.request.trials[0], run.request.trials[-1]:
        args = content_of(trial, run.datasets), training.train, training.score, [(trial.inputs, "")]
        [trained] = run_trials(*args, {})
        [cached] = run_trials(*args, {"": trained.weights})
        assert cached.record == trained.record
        assert bool(cached.weights) == (training.score is None)


@each_variant(TRAINED)
def test_the_documented_lines_give_each_kind_of_rows_accuracy_from_its_weights(
    lab, variant, short_run
):
    run, training = short_run(lab, variant), lab.training
    pairs = zip(run.request.trials, run.rows, strict=True)
    kinds = {(row.get("model"), row.get("method")): (trial, row) for trial, row in pairs}
    for trial, row in kinds.values():
        content = content_of(trial, run.datasets)
        weights = safetensors.numpy.save(outcome_of(training, trial.inputs, content).weights)
        file = np.load(io.BytesIO(export_model(content, lab.export, trial.inputs, weights, row)))
        assert len(file["tests"]) >= 2
        assert [test for test in file["tests"] if not reproduces(file, test, row[test])] == []


@pytest.mark.parametrize(
    ("id", "settings", "change"),
    [
        ("line", {}, {"unseen_share": 0.9, "test_size": 50}),
        ("line", {}, {"test_source": "D", "mixtures": [{"A": 1}, {"C": 1}]}),
        ("sample-size", {}, {"test_shift": 2, "test_flips": 3}),
        ("adversarial", {"methods": ["standard"]}, {"epsilon": 0.3}),
        ("adversarial", {}, {"attack": "strong", "attack_epsilon": 0.3, "attack_norm": "L2"}),
        ("adversarial", {}, {"attack_steps": 5, "attack_restarts": 2, "focus": "masking"}),
        ("adversarial", {"dataset": "real_reviews"}, {"test_source": "amazon"}),
    ],
)
def test_a_change_that_only_the_test_sees_needs_no_new_model(id, settings, change):
    lab = LABS[id]
    before, after = (
        request(lab, given, NO_DATASETS).trials for given in (settings, settings | change)
    )
    assert not {trial.inputs for trial in before} & {trial.inputs for trial in after}
    assert {model_key(lab, trial) for trial in after} <= {model_key(lab, trial) for trial in before}


def test_a_worker_imports_nothing_heavy_for_any_lab():
    modules = {lab.training.train.__module__ for lab in TRAINED}
    modules |= {lab.probe.ask.__module__ for lab in PROBED}
    code = f"import sys, {', '.join(sorted(modules))}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not HEAVY_LIBRARIES & set(loaded)


# Runs


@each_variant(ALL_LABS)
def test_a_run_is_drawn_and_its_details_are_of_their_declared_types(lab, variant, short_run):
    run = short_run(lab, variant)
    assert drawn(run)
    assert lab.examples(run.result)
    assert all(0 <= measure.estimate.mean <= 1 for measure in lab.measures(run.result))
    check_details(run)


@each(ALL_LABS)
def test_every_declared_column_is_in_the_rows_of_some_run(lab, short_run):
    runs = [short_run(lab, variant) for variant in CASES[lab.id].variants.values()]
    assert {name for run in runs for name in run.rows[0]} == columns(lab).keys()


@each_variant(ALL_LABS)
def test_an_analysis_reads_back_from_json_as_it_was_made_in_any_language(lab, variant, short_run):
    run = short_run(lab, variant)
    for code in LANGUAGES:
        with use_language(code):
            made = analyse(lab, run.request.resolved.params, run.trained, run.datasets)
        assert replace(made, details=None) == replace(run.analysis, details=None)
        assert mismatches(made.details, declared_details(lab.summarise)) == []
        assert json.dumps(made.details) == json.dumps(run.analysis.details)


@each_variant(ALL_LABS)
def test_drawing_a_run_leaves_it_as_it_was(lab, variant, short_run):
    run = short_run(lab, variant)
    before = json.dumps(vars(run.analysis))
    assert drawn(run) == drawn(run)
    assert json.dumps(vars(run.analysis)) == before


@each_variant(DIVERGING)
def test_diverged_models_have_no_accuracy_and_the_rest_are_still_shown(lab, variant, short_run):
    run = short_run(lab, variant, **CASES[lab.id].diverging, repeats=1)
    lost = [index for index, row in enumerate(run.rows) if row["diverged"]]
    accuracies = [name for name in run.rows[0] if name.endswith("_accuracy")]
    for row in run.rows:
        assert all(row[name] is None for name in accuracies) == row["diverged"]
    assert DIVERGED(count=len(lost), total=len(run.rows)) in run.analysis.findings[:2]
    drawn(run)
    check_details(run)

    only_lost = part_of(run, lost)
    drawn(only_lost)
    check_details(only_lost)
    assert only_lost.analysis.findings[0] == DIVERGED(count=len(lost), total=len(lost))
    assert lab.probe.form(only_lost.result) is None


@each_variant(PROBED)
def test_the_probe_answers_the_question_that_the_page_opens_on(lab, variant, short_run):
    check_probe(short_run(lab, variant))


@each_variant(TRAINED)
def test_two_runs_can_be_pinned_as_valid_plotly(lab, variant, short_run):
    first, second = (short_run(lab, variant, repeats=1, seed=n).result for n in (0, 1))
    ours, pinned = lab.figures(first), lab.figures(second)
    both = with_pinned(ours, pinned)
    for chart in [*ours, *both]:
        check_against_plotly(chart.figure)
    assert len(both[0].figure["data"]) > len(ours[0].figure["data"]) + len(pinned[0].figure["data"])


@each_variant(TRAINED)
def test_a_grid_keeps_every_arm_apart_and_draws_valid_plotly(lab, variant, short_run):
    runs = [short_run(lab, variant, repeats=1, seed=n) for n in (0, 1)]
    models = {}
    for trial in runs[0].request.trials:
        arm = tuple(trial.labels.get(column) for column in lab.arms.columns)
        assert models.setdefault(arm, trial.inputs) == trial.inputs, "`arms` lacks a column"
    grid = grid_document(["seed", "repeats"], runs)
    assert grid["score"] == lab.arms.score
    assert len({row["arm"] for row in grid["means"]}) == len(models)
    for chart in grid["figures"]:
        check_against_plotly(chart["figure"])


@each(ALL_LABS)
def test_any_legal_settings_and_any_part_of_their_run_can_be_shown(lab, run_of):
    case = CASES[lab.id]

    def check_shown(run):
        assert drawn(run) or all(row["diverged"] for row in run.rows)
        check_details(run)

    @hypothesis.settings(max_examples=case.tries, derandomize=True, deadline=None, database=None)
    @hypothesis.given(case.extremes, case.questions, st.data())
    def check(settings, question, data):
        run = run_of(lab, settings)
        check_shown(run)
        if lab in PROBED and not all(row["diverged"] for row in run.rows):
            check_probe(run, **question)
        if rows := range(len(run.trained)):
            check_shown(part_of(run, data.draw(st.sets(st.sampled_from(rows), min_size=1))))

    check()
