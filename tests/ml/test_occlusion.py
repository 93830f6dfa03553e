import numpy as np
import pytest

from shiftlab.ml.network import Network
from shiftlab.ml.occlusion import occlusion
from tests.ml.word_counts import logits, problem


@pytest.mark.parametrize("sizes", [(40, 2), (40, 8, 2), (40, 8, 5, 3)])
def test_a_features_effect_is_what_removing_one_occurrence_undoes(sizes):
    net, x = Network.random(sizes, np.random.default_rng(0)), problem(2)[0][0] + 1
    expected = logits(net, x[None]) - logits(net, x - np.eye(40, dtype="f4"))
    assert occlusion(net, x) == pytest.approx(expected, abs=1e-4)
