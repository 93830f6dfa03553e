import numpy as np
import pytest
from sklearn.datasets import load_digits

from shiftlab.data.public.handwritten import handwritten
from shiftlab.data.synthetic.digit_images import add_label_noise, glyphs, split


def rng():
    return np.random.default_rng(5)


def picture(image):
    return ["".join("#" if ink else "." for ink in row) for row in image.reshape(8, 8)]


def test_a_glyph_fills_rows_and_columns_1_to_6_with_its_middle_bar_on_row_3():
    assert picture(glyphs()[2]) == [
        "........",
        ".######.",
        "......#.",
        ".######.",
        ".#......",
        ".#......",
        ".######.",
        "........",
    ]


def test_each_digit_lights_the_segments_that_a_display_does():
    middles = [(1, 3), (2, 6), (5, 6), (6, 3), (5, 1), (2, 1), (3, 3)]  # of segments a to g
    codes = [
        sum(int(image[place]) << bit for bit, place in enumerate(middles))
        for image in glyphs().reshape(10, 8, 8)
    ]
    assert codes == [0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F]


def test_seven_segment_sets_are_balanced():
    train, test = split("seven_segment", 0, 0)
    assert np.bincount(train.labels).tolist() == [40] * 10
    assert np.bincount(test.labels).tolist() == [80] * 10
    np.testing.assert_array_equal(train.images, glyphs()[train.labels])


def test_the_handwritten_digits_are_scikit_learns_scaled_to_1():
    theirs, (images, labels) = load_digits(), handwritten()
    np.testing.assert_array_equal(16 * images, theirs.data)
    np.testing.assert_array_equal(labels, theirs.target)


def test_no_handwritten_test_image_is_trained_on():
    train, test = split("handwritten", 0, 0)
    assert (len(train.labels), len(test.labels)) == (400, 800)
    assert not {x.tobytes() for x in train.images} & {x.tobytes() for x in test.images}


@pytest.mark.parametrize("dataset", ["seven_segment", "handwritten"])
def test_each_seed_and_repeat_draws_its_own_sets(dataset):
    draws = [split(dataset, seed, repeat) for seed, repeat in [(0, 0), (0, 1), (1, 0), (0, 0)]]
    for part in zip(*draws, strict=True):
        assert len({digits.labels.tobytes() for digits in part}) == 3


@pytest.mark.parametrize("rate", [0, 0.4, 1])
def test_a_tenth_of_the_redrawn_labels_stay_right(rate):
    labels = np.arange(20_000) % 10
    assert np.mean(add_label_noise(labels, rate, rng()) != labels) == pytest.approx(
        0.9 * rate, rel=0.02
    )


def test_a_higher_rate_keeps_the_wrong_labels_of_a_lower_one():
    labels = np.arange(400) % 10
    fewer, more = (add_label_noise(labels, rate, rng()) for rate in (0.1, 0.4))
    wrong = fewer != labels
    assert wrong.any()
    np.testing.assert_array_equal(more[wrong], fewer[wrong])
