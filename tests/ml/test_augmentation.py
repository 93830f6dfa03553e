import numpy as np
import pytest

from shiftlab.data.synthetic.digit_images import glyphs
from shiftlab.ml.augmentation import varied


def rng():
    return np.random.default_rng(5)


@pytest.mark.parametrize("shift", [0, 1, 3])
def test_a_shift_is_any_roll_within_reach_equally_often(shift):
    image = np.arange(64, dtype=np.float32)
    reach = range(-shift, shift + 1)
    rolls = {np.roll(image.reshape(8, 8), (i, j), (0, 1)).tobytes() for i in reach for j in reach}
    moved = varied(np.tile(image, (400 * len(rolls), 1)), shift, 0, rng())
    distinct, counts = np.unique(moved, axis=0, return_counts=True)
    assert {row.tobytes() for row in distinct} == rolls
    assert counts == pytest.approx(400, rel=0.2)


@pytest.mark.parametrize("flips", [0, 1, 16])
def test_exactly_so_many_pixels_are_inverted_and_the_original_is_left_alone(flips):
    images = np.full((200, 64), 0.25, np.float32)
    flipped = varied(images, 0, flips, rng())
    assert ((flipped == 0.75).sum(axis=1) == flips).all()
    assert ((flipped == 0.25).sum(axis=1) == 64 - flips).all()
    assert (images == 0.25).all()


def test_the_first_images_vary_alike_however_many_follow():
    np.testing.assert_array_equal(
        varied(glyphs()[:4], 2, 3, rng()), varied(glyphs(), 2, 3, rng())[:4]
    )
