from functools import partial

import numpy as np
import pytest

from shiftlab.kernels import using
from shiftlab.ml.debiasing import losses
from shiftlab.ml.debiasing.ensemble import Ensemble, ensemble_update
from tests.kernels.twins import assert_twins, examples, network, normal

LOSSES = [losses.plain, losses.reweight, losses.bias_product, losses.learned_mixin]


def batch(rng):
    net = network(rng, (1, 2))
    model = Ensemble.of(net.sizes, np.append(net.theta, normal(rng, net.sizes[-2] + 1)))
    x, y = examples(rng, net)
    b = rng.dirichlet(np.ones(net.sizes[-1]), len(y))
    return model, x, y, np.log(b).astype(np.float32)


@pytest.mark.parametrize("loss", [*LOSSES, partial(losses.learned_mixin, w=0.4)])
def test_an_ensembles_update(loss, seed):
    def work(rng):
        model, *rows = batch(rng)
        return ensemble_update(model, loss, *rows, seed % 3 / 10)

    gated = [] if loss in LOSSES[:3] else ["mixin_gate_gradient"]
    assert_twins(work, seed, "ensemble_forward", "ensemble_backward", "mean_cross_entropy", *gated)


def test_a_loss_whose_gradient_has_the_wrong_shape_is_told_so():
    model, *rows = batch(np.random.default_rng(0))
    with using("numba"), pytest.raises(ValueError, match="the shape of z"):
        ensemble_update(model, lambda given: losses.Loss(0, given.z[:, 1:]), *rows)


@pytest.mark.parametrize(
    "slip", [lambda y, w: (y, w[:0]), lambda y, w: (y, w[:, None]), lambda y, w: (y[:, None], w)]
)
def test_labels_or_weights_of_the_wrong_shape_raise_as_in_numpy(slip):
    z, y, weights = np.ones((4, 2), np.float32), np.ones(4, int), np.full(4, 0.25, np.float32)
    with using("numba"), pytest.raises((TypeError, ValueError)):
        losses.mean_cross_entropy(z, *slip(y, weights))
