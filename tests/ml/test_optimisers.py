import numpy as np
from autograd.misc.optimizers import adam as reference_adam

from shiftlab.ml.optimisers import Adam


def test_steps_match_autograds_adam():
    start = np.random.default_rng(0).normal(size=6)

    def gradient(theta, step=None):
        return np.sin(3 * theta) + np.arange(6) * theta**3

    adam = Adam(start.copy())
    for _ in range(250):
        adam.step(gradient(adam.theta), 0.002)
    expected = reference_adam(gradient, start, num_iters=250, step_size=0.002)
    np.testing.assert_allclose(adam.theta, expected, atol=1e-10)


def test_the_mean_of_a_dead_weight_never_turns_subnormal():
    adam = Adam(np.zeros(1, np.float32))
    adam.step(np.ones(1, np.float32), 0.01)
    for _ in range(1200):
        adam.step(np.zeros(1, np.float32), 0.01)
        assert adam.m[0] == 0 or adam.m[0] >= np.finfo(np.float32).tiny
