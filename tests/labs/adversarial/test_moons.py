import numpy as np
from scipy.spatial.distance import cdist
from sklearn.datasets import make_moons

from shiftlab.data.streams import stream
from shiftlab.labs.adversarial.moons import moons


def test_without_noise_the_points_lie_on_scikit_learns_moons():
    points, labels = moons(200, stream(0, 0), noise=0)
    theirs, their_labels = make_moons(2000, shuffle=False)
    distances = cdist(points, theirs)
    assert distances.min(axis=1).max() < 0.003
    np.testing.assert_array_equal(their_labels[distances.argmin(axis=1)], labels)


def test_the_noise_has_the_stated_spread():
    noise = moons(4000, stream(0, 0))[0] - moons(4000, stream(0, 0), noise=0)[0]
    np.testing.assert_allclose(noise.std(axis=0), 0.1, atol=0.005)


def test_the_first_rows_are_balanced_and_do_not_depend_on_the_count():
    points, labels = moons(8, stream(0, 0))
    assert labels.sum() == 4
    np.testing.assert_array_equal(points, moons(500, stream(0, 0))[0][:8])
