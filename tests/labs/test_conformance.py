"""Every built-in lab passes `check_lab`, and keeps the house rules that a plug-in need not.

The settings that each lab is tried on are in cases.py.
"""

import re
import subprocess
import sys
from inspect import ismethod
from typing import get_args, get_type_hints

import hypothesis
import pytest
from hypothesis import strategies as st
from typing_extensions import is_typeddict

from shiftlab.engine.requests.request import request
from shiftlab.engine.requests.schema import schema
from shiftlab.engine.runs.trials import model_key
from shiftlab.i18n import LANGUAGES, use_language
from shiftlab.labs.registry import LABS
from shiftlab.testing import check_lab
from shiftlab.testing.pages import check_probe
from shiftlab.web.http.rendering import environment
from tests.labs.cases import CASES
from tests.labs.compute import NO_DATASETS, compute
from tests.labs.drawn import check_chinese, drawn
from tests.labs.trained_models import outcome_of
from tests.labs.typed import mismatches

HEAVY_LIBRARIES = {"fastapi", "plotly", "scipy", "sklearn"}

each_lab = pytest.mark.parametrize("lab", list(LABS.values()), ids=list(LABS))


@pytest.fixture(scope="session")
def datasets_for(request):
    """Only a test that needs public data is skipped when there is none."""

    def datasets_for(lab, *tried):
        resolved = [lab.resolve(lab.settings(**settings), NO_DATASETS) for settings in tried]
        needed = {name for one in resolved for name in lab.downloads(one.params)}
        fixture = "with_model" if "pretrained" in needed else "datasets"
        return request.getfixturevalue(fixture) if needed else NO_DATASETS

    return datasets_for


def declared_details(function):
    """The TypedDict in a return annotation such as ``Outcome[TrialDetails]``."""
    [details] = get_args(get_type_hints(getattr(function, "func", function))["return"])
    assert is_typeddict(details)
    return details


def check_details(run):
    """A lab with a plan and a summary of its own declares the types of what they keep."""
    lab = run.experiment
    if not lab.trial:
        summarise = lab.analysis if ismethod(lab.summarise) else lab.summarise
        assert mismatches(run.analysis.details, declared_details(summarise)) == []
        for model in run.trained:
            assert mismatches(model.details, declared_details(lab.training.train)) == []


@each_lab
def test_a_lab_conforms_with_examples_chinese_and_typed_details(lab, datasets_for):
    case = CASES[lab.id]
    variants = list(case.variants.values())
    runs = check_lab(
        lab,
        variants,
        quick=case.short,
        diverging=case.diverging,
        limits=False,  # The next test mixes them.
        datasets=datasets_for(lab, *variants, *(preset.settings for preset in lab.presets)),
        trainer=outcome_of,
    )
    for run in runs:
        check_chinese(run)
        check_details(run)
    assert all(lab.examples(run.result) for run in runs[: len(variants)])


@each_lab
def test_any_legal_settings_and_any_part_of_their_run_can_be_shown(lab, datasets_for):
    case = CASES[lab.id]

    def check_shown(run):
        assert drawn(run) or all(row["diverged"] for row in run.rows)
        check_details(run)

    @hypothesis.settings(max_examples=case.tries, derandomize=True, deadline=None, database=None)
    @hypothesis.given(case.extremes, case.questions, st.data())
    def check(settings, question, data):
        run = compute(lab, datasets_for(lab, settings), **settings)
        check_shown(run)
        check_probe(run, **question)
        if rows := range(len(run.trained)):
            part = run.part(data.draw(st.sets(st.sampled_from(rows), min_size=1)))
            check_shown(part)
            if len(part.trained) < len(rows):
                assert set(part.codes) - {"diverged"} == {"unfinished"}

    check()


@each_lab
def test_presets_are_questions_that_fit_five_repeats_and_need_no_download_to_plan(lab):
    assert any("x-main" in field for field in schema(lab.settings)["properties"].values())
    assert lab.presets
    for preset in lab.presets:
        assert preset.title.endswith("?")
        repeats = {"repeats": 5} if lab.training else {}
        planned = request(lab, preset.settings | repeats, NO_DATASETS)
        assert bool(planned.trials) == bool(lab.training)
        assert not any(map(NO_DATASETS.has, lab.downloads(planned.resolved.params)))


@each_lab
@pytest.mark.parametrize("code", LANGUAGES)
def test_the_explanation_meets_a_misconception_and_links_every_preset(lab, code):
    with use_language(code):
        page = environment.get_template(f"explanations/{lab.id}.html").render(
            lab.explanation(), preset=lambda name: f"[preset {name}]", lab_link=str, link=str
        )
    assert set(re.findall(r"\[preset (.+?)\]", page)) == {preset.id for preset in lab.presets}
    assert 'class="misconception"' in page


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
    modules = {lab.training.train.__module__ for lab in LABS.values() if lab.training}
    modules |= {lab.probe.ask.__module__ for lab in LABS.values() if lab.probe}
    code = f"import sys, {', '.join(sorted(modules))}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not HEAVY_LIBRARIES & set(loaded)
