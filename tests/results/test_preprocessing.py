"""What `preprocessing` is meant to show, at full size."""

import pytest

from shiftlab.labs.digits.lab import PREPROCESSING
from tests.labs.compute import compute
from tests.labs.drawn import drawn
from tests.labs.presets import assert_headline_holds, presets_of


@pytest.mark.parametrize("preset", presets_of(PREPROCESSING))
def test_a_presets_headline_answers_its_question(preset):
    run = compute(PREPROCESSING, **presets_of(PREPROCESSING)[preset], seed=2718)
    assert_headline_holds(run, preset)
    assert next(iter(drawn(run))) == run.result.params.focus
