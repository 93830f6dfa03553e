import json
from math import inf, log, nan

import numpy as np
import pytest

from shiftlab.kit.trial import EXPLODED, diverged, rounded

GUESSING = log(10)


@pytest.mark.parametrize("losses", [[2.3, nan], [2.3, inf, 0.1], [2.3, 1e6, 2.31], [2.3, 5, 1e3]])
def test_a_loss_that_overflows_or_explodes_for_good_has_diverged(losses):
    assert diverged(losses, GUESSING) is True


@pytest.mark.parametrize(
    "losses",
    [
        pytest.param([2.3, 1.0, 0.1], id="learns"),
        pytest.param([2.3, 2.3, 2.3], id="learns nothing"),
        pytest.param([2.3, EXPLODED, 2.3], id="peaks at the limit"),
        pytest.param([2.3, 1e6, 0.4], id="explodes and recovers"),
        pytest.param([2.3], id="has taken no step"),
    ],
)
def test_any_other_loss_has_not(losses):
    assert diverged(losses, GUESSING) is False


def test_recovering_means_ending_a_tenth_below_the_loss_of_guessing():
    assert diverged([1e6, 0.91 * GUESSING], GUESSING)
    assert not diverged([1e6, 0.89 * GUESSING], GUESSING)


def test_rounded_arrays_are_short_in_json_and_have_no_negative_zero():
    values = np.array([[0.1, -1e-9], [1 / 3, 2]], np.float32)
    assert json.dumps(rounded(values)) == "[[0.1, 0.0], [0.3333, 2.0]]"
