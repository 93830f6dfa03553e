import numpy as np
import pytest
from scipy.sparse import csr_array

from shiftlab.kernels import using
from shiftlab.ml.full_batch import full_batch
from shiftlab.ml.losses import softmax
from shiftlab.ml.mlp import HIDDEN
from shiftlab.ml.network import Network, backpropagate, forward, parameter_gradient
from shiftlab.ml.optimisers import Adam
from tests.kernels.twins import assert_twins, examples, network, normal, on_both


def test_the_passes_through_a_network(seed):
    def work(rng):
        net = network(rng, (1, 2, 3))
        x, _ = examples(rng, net)
        masks = [2 * np.round(rng.random((len(x), n), np.float32)) for n in net.sizes[1:-1]]
        masks = masks if seed % 2 else ()
        hs = forward(net, x, masks)
        d_hidden = normal(rng, *hs[-2].shape) if seed % 3 else None
        errors = backpropagate(net, hs, normal(rng, *hs[-1].shape), masks, d_hidden)
        return *hs, *errors, parameter_gradient(net, hs, errors, seed % 4 / 10)

    assert_twins(work, seed, "layer", "layer_error", "layer_gradient")


def test_a_full_batch_gradient(seed):
    def work(rng):
        net = network(rng)
        x, y = examples(rng, net)
        x, weight = (np.asfortranarray(x), 1 + x[:, 0]) if seed % 2 else (x, None)
        updates = full_batch(net, x, y, weight_decay=seed % 3 / 10, sample_weight=weight)
        first = next(updates).gradient
        net.theta[:] *= 0.5
        return first, next(updates).gradient

    assert_twins(work, seed, "full_batch")


@pytest.mark.parametrize("stored", [np.asfortranarray, csr_array])
def test_a_full_batch_gradient_on_counts_of_words(stored, seed):
    def work(rng):
        net = Network.random((30 + seed, HIDDEN, 2 + seed**2), rng)
        net.theta[:] += 0.1 * normal(rng, len(net.theta))
        x, y = examples(rng, net)
        counts = stored(rng.poisson(0.15, x.shape).astype(np.float32))
        updates = full_batch(net, counts, y, weight_decay=0.01, sample_weight=1 + x[:, 0])
        return next(updates).gradient, next(updates).gradient

    assert_twins(work, seed, "full_batch_of_words")


def test_softmax_is_right_to_six_digits_however_small_a_probability_is():
    z = np.column_stack([np.zeros(9000), np.linspace(-86, 86, 9000)]).astype(np.float32)
    compiled, _ = on_both(lambda rng: softmax(z), 0, ["softmax"])
    np.testing.assert_allclose(compiled, softmax(z.astype(float)), rtol=1e-6)


def test_adam(seed):
    def work(rng):
        adam = Adam(normal(rng, 1 + 37 * seed))
        for _ in range(30):
            adam.step(normal(rng, len(adam.theta)) * 10.0 ** -(seed % 10), 0.1)
        return adam.theta, adam.m, adam.v, adam.t

    assert_twins(work, seed, "adam")


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_network_that_overflowed_is_seen_to_have(value):
    def work(rng):
        net = Network.random((3, 4, 2), rng)
        net.b[0][0], x = value, rng.random((5, 3), np.float32)
        update = next(full_batch(net, x, np.ones(5, int), weight_decay=0))
        p = softmax(forward(net, x)[-1])
        Adam(net.theta).step(update.gradient, 0.1)
        return np.isnan(p).all(), np.isnan(net.W[1]).all()

    with np.errstate(all="ignore"):
        assert on_both(work, 0, ["full_batch", "softmax", "adam"]) == ((True, True),) * 2


@pytest.mark.parametrize(
    "change",
    [
        lambda net, x, y: (net.with_theta(net.theta.astype(float)), x, y),
        lambda net, x, y: (net, x.astype(float), y),
        lambda net, x, y: (net, csr_array(x), y),
        lambda net, x, y: (net, x[::2], y[::2]),
        lambda net, x, y: (net, x, y.astype(np.int8)),
        lambda net, x, y: (net, x, y + 1),
        lambda net, x, y: (net, x, y - 1),
    ],
)
def test_what_the_kernels_do_not_take_is_left_to_numpy(change):
    def work(rng):
        net = Network.random((5, 9, 3), rng)
        net, x, y = change(net, normal(rng, 20, 5), np.arange(20) % 3)
        return *forward(net, x)[1:], next(full_batch(net, x, y, weight_decay=0.1)).gradient

    assert_twins(work, 0)


@pytest.mark.parametrize(
    "slip",
    [
        lambda net, x: forward(net, x[:, :4].copy()),
        lambda net, x: backpropagate(net, forward(net, x), x),
        lambda net, x: parameter_gradient(net, forward(net, x), [x[:3], x[:3]]),
        lambda net, x: next(full_batch(net, x, np.zeros(3, int), weight_decay=0)),
        lambda net, x: Adam(net.theta).step(net.theta[:5], 0.1),
    ],
)
def test_a_wrong_shape_raises_numpys_error(slip):
    rng = np.random.default_rng(0)
    with using("numba"), pytest.raises(ValueError, match=r"mismatch|broadcast"):
        slip(Network.random((5, 9, 3), rng), normal(rng, 20, 5))
