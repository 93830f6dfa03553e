import re

import pytest

from shiftlab.i18n import use_language
from shiftlab.labs.debias.experiment import DEBIAS
from tests.labs.compute import compute
from tests.labs.drawn import drawn

QUICK = {"steps": 50, "repeats": 2}


def test_the_headline_gives_the_plain_models_ood_accuracy():
    run = compute(DEBIAS, **QUICK)
    assert f"{run.mean('ood_accuracy', method='none'):.0%}" in run.findings[0]


@pytest.mark.parametrize("preset", DEBIAS.presets, ids=lambda preset: preset.id)
def test_a_presets_chinese_findings_hold_no_english_word(preset):
    run = compute(DEBIAS, **preset.settings | QUICK)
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
