from itertools import pairwise

import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad

from shiftlab.ml.losses import cross_entropy_gradient, one_hot, softmax
from shiftlab.ml.network import Network, backward, forward


@pytest.mark.parametrize("sizes", [(5, 3), (5, 7, 3), (5, 7, 6, 3)])
@pytest.mark.parametrize("decay", [0, 0.1])
def test_the_gradient_matches_automatic_differentiation(sizes, decay):
    rng = np.random.default_rng(1)
    net = Network.of(sizes, rng.normal(size=sum((a + 1) * b for a, b in pairwise(sizes))))
    x, y = rng.normal(size=(9, 5)), rng.integers(3, size=9)
    second_head = rng.normal(size=(9, sizes[-2])) if len(sizes) > 2 else None

    def objective(theta):
        traced, h = Network.of(sizes, theta), x
        for W, b in zip(traced.W[:-1], traced.b, strict=False):
            h = anp.maximum(h @ W + b, 0)
        z = h @ traced.W[-1] + traced.b[-1]
        loss = anp.sum(anp.log(anp.exp(z).sum(axis=1)) - z[np.arange(9), y])
        extra = 0 if second_head is None else anp.sum(h * second_head)
        return loss + extra + decay / 2 * sum(anp.sum(W**2) for W in traced.W)

    activations = forward(net, x)
    d_logits = cross_entropy_gradient(softmax(activations[-1]), one_hot(y, 3))
    ours = backward(net, activations, d_logits, weight_decay=decay, d_hidden=second_head)
    np.testing.assert_allclose(ours, grad(objective)(net.theta), atol=1e-10)


def test_a_random_network_stays_in_single_precision_and_shares_one_vector():
    net = Network.random((4, 5, 2), np.random.default_rng(0))
    activations = forward(net, np.ones((3, 4), np.float32))
    assert backward(net, activations, softmax(activations[-1])).dtype == np.float32
    net.theta[:] = 7
    assert all((part == 7).all() for part in net.W + net.b)
