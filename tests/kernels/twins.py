"""Running one piece of work on both back ends, and comparing what they give."""

from collections import Counter
from functools import partial
from unittest.mock import patch

import numpy as np

from shiftlab.kernels import using
from shiftlab.ml.network import Network

# The lengths on either side of a tile's and of a block's edges.
WIDTHS, ROWS = [1, 2, 3, 7, 8, 9, 16, 17, 32, 33, 50], [1, 5, 8, 9, 63, 64, 65, 130]


def normal(rng, *shape):
    return rng.standard_normal(shape, np.float32)


def network(rng, hidden_layers=(0, 1, 2, 3)):
    widths = rng.choice(WIDTHS, 1 + rng.choice(hidden_layers)).tolist()
    net = Network.random((*widths, int(rng.choice(WIDTHS[1:8]))), rng)
    net.theta[:] += 0.1 * normal(rng, len(net.theta))
    return net


def examples(rng, net):
    n = rng.choice(ROWS)
    return rng.random((n, net.sizes[0]), np.float32), rng.integers(net.sizes[-1], size=n)


def on_both(work, seed, served=()):
    """What `work(rng)` gives with the kernels, and in NumPy. The kernels named must have served."""
    with using("numba"):
        from shiftlab.kernels.twins.common import K

        done = Counter()

        def counting(name, kernel, arguments):
            done[name] += (answer := kernel(arguments))
            return answer

        spies = {name: partial(counting, name, getattr(K, name)) for name in served}
        with patch.dict(vars(K), spies):
            compiled = work(np.random.default_rng(seed))
    assert all(done[name] for name in served), done
    with using("numpy"):
        return compiled, work(np.random.default_rng(seed))


def assert_twins(work, seed, *served):
    for ours, plain in zip(*on_both(work, seed, served), strict=True):
        assert np.shape(ours) == np.shape(plain)
        assert np.asarray(ours).dtype == np.asarray(plain).dtype
        size = np.abs(np.nan_to_num(plain, posinf=0, neginf=0)).max(initial=0.1)
        np.testing.assert_allclose(ours, plain, rtol=1e-4, atol=2e-5 * size)
