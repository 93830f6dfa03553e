import numpy as np

from shiftlab.ml.newton import Expansion, conjugate_gradients, minimise


def test_conjugate_gradients_leave_at_most_a_twentieth_of_the_right_hand_side():
    rng = np.random.default_rng(0)
    root, b = rng.normal(size=(30, 20)), rng.normal(size=20)
    A = root.T @ root
    x = conjugate_gradients(lambda v: A @ v, b)
    assert np.linalg.norm(A @ x - b) <= np.linalg.norm(b) / 20


def test_the_line_search_rescues_a_start_from_which_full_steps_diverge():
    def expand(theta):
        """For √(1 + θ²), a full Newton step goes from θ to −θ³."""
        root = np.sqrt(1 + theta**2)
        return Expansion(root.sum(), lambda: theta / root, lambda v: v / root**3)

    np.testing.assert_allclose(minimise(expand, np.array([5.0])), 0, atol=1e-6)
