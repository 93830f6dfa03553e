"""Each way to preprocess, against scikit-learn's or SciPy's own."""

import numpy as np
import pytest
from scipy import linalg, ndimage
from sklearn.covariance import empirical_covariance
from sklearn.preprocessing import StandardScaler

from shiftlab.data.synthetic.digit_images import glyphs, split
from shiftlab.ml.augmentation import varied
from shiftlab.ml.preprocessing import EPSILON, PREPROCESSORS

TRAIN, TEST = (part.images[:60] for part in split("handwritten", 0, 0))


def applied(method, images=TEST):
    return PREPROCESSORS[method](TRAIN)(images)


def test_standardising_uses_the_training_images_means_and_variances():
    scaler = StandardScaler().fit(TRAIN)
    scaler.scale_ = np.sqrt(scaler.var_ + EPSILON)
    np.testing.assert_allclose(applied("standardise"), scaler.transform(TEST), atol=1e-4)


def test_whitening_is_the_inverse_square_root_of_the_training_covariance():
    root = linalg.sqrtm(empirical_covariance(TRAIN.astype(float)) + EPSILON * np.eye(64))
    expected = linalg.solve(root, (TEST - TRAIN.mean(axis=0)).T).T
    np.testing.assert_allclose(applied("whiten"), expected, atol=1e-4)


@pytest.mark.parametrize("method", ["centre", "deskew"])
def test_centring_and_deskewing_are_scipys_affine_transform(method):
    for image, ours in zip(TEST.reshape(-1, 8, 8), applied(method), strict=True):
        moments = np.cov(np.indices((8, 8)).reshape(2, -1), aweights=image.ravel(), bias=True)
        shear = np.array([[1, 0], [moments[0, 1] / moments[0, 0] * (method == "deskew"), 1]])
        offset = ndimage.center_of_mass(image) - shear @ [3.5, 3.5]
        theirs = ndimage.affine_transform(image, shear, offset, order=1, mode="grid-constant")
        np.testing.assert_allclose(ours, theirs.ravel(), atol=1e-4)


def test_centring_makes_every_position_of_a_glyph_one_image():
    moved = varied(glyphs(), 1, 0, np.random.default_rng(0))
    assert (moved != glyphs()).any()
    np.testing.assert_allclose(applied("centre", moved), applied("centre", glyphs()), atol=1e-4)


@pytest.mark.parametrize("method", PREPROCESSORS)
def test_a_blank_a_dot_a_dash_and_a_training_set_of_twins_give_finite_pixels(method):
    odd = np.zeros((3, 64), np.float32)
    odd[1, 0] = odd[2, 8:15] = 1
    result = PREPROCESSORS[method](np.ones((10, 64), np.float32))(odd)
    assert result.dtype == np.float32
    assert np.abs(result).max() <= 1.001 / EPSILON**0.5
