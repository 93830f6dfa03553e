import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad
from autograd.misc.optimizers import adam
from scipy.sparse import csr_array

from shiftlab.ml.full_batch import full_batch
from shiftlab.ml.network import Network
from shiftlab.ml.train import final_model, train

SIZES = (5, 4, 3)


def problem():
    rng = np.random.default_rng(0)
    start = Network.of(SIZES, Network.random(SIZES, rng).theta.astype(float))
    return start, rng.normal(size=(30, 5)), rng.integers(3, size=30)


def test_training_follows_autograds_adam_on_the_stated_loss():
    start, x, y = problem()

    def loss(parameters, step):
        (W1, W2), (b1, b2) = parameters
        z = anp.maximum(x @ W1 + b1, 0) @ W2 + b2
        entropy = anp.log(anp.exp(z).sum(axis=1)) - z[np.arange(len(y)), y]
        return entropy.mean() + 0.1 / 2 * ((W1**2).sum() + (W2**2).sum())

    W, b = adam(grad(loss), (start.W, start.b), num_iters=25, step_size=0.01)
    updates = full_batch(start, x, y, weight_decay=0.1)
    ours = final_model(train(start, updates, steps=25, learning_rate=0.01))
    np.testing.assert_allclose(ours.theta, np.concatenate([p.ravel() for p in W + b]), atol=1e-8)


@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, csr_array])
def test_a_weighted_row_counts_as_that_many_rows_in_any_layout(layout):
    net, x, y = problem()
    copies = np.arange(30) % 3 + 1
    weighted = full_batch(net, layout(x), y, weight_decay=0.1, sample_weight=copies.astype(float))
    written_out = full_batch(net, x.repeat(copies, axis=0), y.repeat(copies), weight_decay=0.1)
    np.testing.assert_allclose(next(weighted).gradient, next(written_out).gradient, atol=1e-12)
