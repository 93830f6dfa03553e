import re

import pytest

from shiftlab.i18n import use_language
from shiftlab.labs.debias.lab import DEBIAS
from shiftlab.labs.debias.methods import LOSSES
from tests.labs.compute import compute
from tests.labs.drawn import drawn

QUICK = {"steps": 50, "repeats": 2}


def test_the_headline_gives_the_plain_models_ood_accuracy():
    run = compute(DEBIAS, **QUICK)
    assert f"{run.mean('ood_accuracy', method='none'):.0%}" in run.findings[0]


@pytest.mark.parametrize("preset", DEBIAS.presets, ids=lambda preset: preset.id)
def test_a_presets_chinese_findings_hold_no_english_word_but_those_of_the_data(preset, datasets):
    run = compute(DEBIAS, datasets, **preset.settings | QUICK)
    with use_language("zh"):
        ours = [re.sub("“.*?”|Amazon|Yelp", "", finding) for finding in run.findings]
    assert not [finding for finding in ours if re.search("[a-z]{2}", finding)]


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"bias_strength": 1 / 3}, "debias.little-fall"),
        ({"task": "vqa", "bias_strength": 1 / 3}, "debias.little-fall"),
        ({"bias_model_noise": 1, "methods": ["none", "bias_product"]}, "debias.not-recovered"),
        ({"signal_noise": 2}, "debias.guessing"),
        ({"steps": 1}, "debias.guessing"),
        ({"learning_rate": 100}, "diverged"),
        ({"methods": ["unbiased"]}, "debias.scores"),
        ({"methods": ["none"], "focus": "gate"}, "debias.no-gate"),
        ({"methods": ["learned_mixin_h"], "focus": "penalty"}, "debias.no-sweep"),
        ({"focus": "gate"}, "debias.gate"),
        ({"focus": "bias"}, "debias.no-weak-model"),
        ({"methods": ["none"], "focus": "worst_group"}, "debias.one-worst-group"),
    ],
)
def test_a_degenerate_run_is_explained_in_its_headline(settings, code):
    run = compute(DEBIAS, **{"methods": ["none", "learned_mixin"], "repeats": 2} | settings)
    drawn(run)
    assert run.codes[0] == code


@pytest.mark.parametrize(
    "settings", [{"task": "vqa", "entropy_weights": [1]}, {"task": "dependent"}]
)
def test_the_headline_accounts_for_every_higher_mark(settings):
    run = compute(DEBIAS, **settings)
    named = run.analysis.findings[0]["args"]["best"]
    means = {method: run.mean("ood_accuracy", method=method) for method in LOSSES.built_in}
    higher = [method for method, mean in means.items() if round(mean, 2) > round(named, 2)]
    assert "learned_mixin_h" in higher
    for method in higher:
        name = "The reference" if method == "unbiased" else LOSSES[method].label
        assert name in run.findings[0]


def test_no_lesson_is_drawn_from_a_model_at_chance():
    run = compute(
        DEBIAS,
        task="dependent",
        methods=["reweight", "unbiased", "learned_mixin"],
        bias_strength=1,
        bias_smoothing=1,
        learning_rate=100,
        weight_decay=0,
        repeats=1,
    )
    assert "effect" not in run.verdicts


def test_a_weight_is_chosen_by_a_name_that_the_chart_shows():
    run = compute(DEBIAS, entropy_weights=[0.05, 0.5], **QUICK)
    assert re.search(r"choose (Learned-mixin|\+H \(w = )", " ".join(run.findings))
    assert not re.search(r"w = 0(?![.\d])", " ".join(run.findings))
