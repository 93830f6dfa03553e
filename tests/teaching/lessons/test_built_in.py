"""The built-in lessons keep to their form, in both languages."""

import re
from dataclasses import asdict

import pytest

from shiftlab.engine.requests.request import request
from shiftlab.i18n import LANGUAGES, use_language
from shiftlab.kit.exercises import KINDS
from shiftlab.labs.registry import LABS
from shiftlab.teaching.lessons.markdown import placeholders, to_html
from shiftlab.teaching.lessons.store import BUILT_IN, built_in_source
from tests.labs.compute import NO_DATASETS
from tests.teaching.lessons.sample import read

WORDS = {"title", "summary", "text", "caption", "label", "highlight", "prompt", "reason"}
# These are the terms that each lesson must explain.
TERMS = {
    "shift": ["model", "source", "target", "rule", "accuracy", "covariate", "label", "concept"],
    "line": ["model", "shift", "train", "accuracy", "ID", "OOD", "robust", "mixture", "cover"],
    "digits": [
        *["label", "network", "accuracy", "overfitting"],
        *["augmentation", "preprocessing", "noise", "judge"],
    ],
    "debias": ["model", "shortcut", "bias", "accuracy", "ID", "OOD", "debiasing"],
    "adversarial": ["attack", "accuracy", "clean", "ε", "robust", "boundary", "PGD", "pass"],
    "methods": [
        *["model", "loss", "attack", "gradient", "radius", "accuracy", "FGSM", "label", "judge"],
        *["augmentation", "probability", "cleaner", "batch", "weights", "update", "shortcut"],
    ],
}


def without_words(part):
    """A lesson with each text replaced by the numbers that it uses."""
    if isinstance(part, list):
        return [without_words(item) for item in part]
    if not isinstance(part, dict):
        return part
    return {
        key: value and {name for name, _line in placeholders(value)}
        if key in WORDS and not isinstance(value, float)  # `shift` has a setting called label.
        else re.sub(r"#.*", "", value)
        if key == "starter"
        else without_words(value)
        for key, value in part.items()
    }


@pytest.mark.parametrize("id", BUILT_IN)
def test_the_translation_differs_only_in_its_words(id):
    english, chinese = (read(built_in_source(id, code)) for code in ("en", "zh"))
    assert without_words(asdict(english)) == without_words(asdict(chinese))
    for step in chinese.steps:
        assert all(
            re.search("[一-鿿]", text) for text in [step.title, step.text, step.caption or "无"]
        )


@pytest.mark.parametrize("code", LANGUAGES)
@pytest.mark.parametrize("id", BUILT_IN)
def test_a_lesson_is_a_few_short_steps_with_every_kind_of_question(id, code):
    with use_language(code):
        source = built_in_source(id, code)
        steps = read(source).steps
    assert 6 <= len(steps) <= 10
    if id == "methods":
        assert sorted(step.exercise.kind for step in steps if step.exercise) == sorted(KINDS)
    else:
        assert {one.question.kind for one in steps if one.question} >= {"guess", "choice", "goal"}
        assert all(step.controls for step in steps if step.experiment)
    assert [step.title for step in steps if len(step.text.split()) > 60] == []
    assert "](/" not in repr(steps), "an export has no labs, so only the ending may invite to one"
    assert read(source).ending
    assert "*" not in to_html(re.sub(r"(?s)```python.*?```", "", source)), (
        "some emphasis was not understood"
    )


@pytest.mark.parametrize("id", BUILT_IN)
def test_every_run_that_a_student_can_ask_for_is_quick_and_needs_no_download(id):
    """The pretrained model and the hospitals come last, so a class can do without them."""
    for number, step in enumerate(steps := read(built_in_source(id, "en")).steps, 1):
        is_exception = (id, number) == ("line", len(steps))
        for settings in step.reachable_settings():
            experiment = LABS[step.experiment]
            planned = request(experiment, settings, NO_DATASETS)
            assert planned.seconds <= (10 if is_exception else 2), step.title
            downloads = experiment.downloads(planned.resolved.params)
            is_hospital = id == "shift" and number >= len(steps) - 1
            assert list(downloads) == ["pretrained"] * is_exception + ["hospitals"] * is_hospital


@pytest.mark.parametrize("id", BUILT_IN)
def test_a_term_is_introduced_in_bold_by_the_first_step_that_uses_it(id):
    steps = built_in_source(id, "en").split("\n## ")[1:]
    machinery = r"(?m)```python[^$]*?^```$|^(link|number|chart|gallery|replay|exercise): .*|"
    machinery += r"^\w+: [^|\n]*\||`[^`\n]*`|\{\w+\}"
    texts = [re.sub(machinery, "", step) for step in steps]
    for term in TERMS[id]:
        used = rf"\b{term}\b" if term.isupper() else rf"(?i:\b{term})"
        first = next(text for text in texts if re.search(used, text))
        assert re.search(rf"\*\*[\w -]*{used}[\w -]*\*\*|\*\* \({term}\)", first), term
