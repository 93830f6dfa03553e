"""Plain digits as a finger draws them. The strokes are model-drawn, and in no training set."""

from itertools import pairwise

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from shiftlab.data.public.handwritten import handwritten
from shiftlab.labs.digits.drawings import like_handwriting

# Each stroke lists its corners as two digits, across and down, in a box from 00 to 88.
STROKES = [
    (0, "40 11 04 17 48 77 84 71 40"),
    (0, "00 80 88 08 00"),
    (1, "40 48"),
    (1, "22 50 58"),
    (2, "02 20 60 82 74 08 88"),
    (2, "00 80 84 04 08 88"),
    (3, "01 40 81 73 34 75 87 48 07"),
    (3, "00 80 88 08, 24 84"),
    (4, "60 05 85, 60 68"),
    (4, "10 04 84, 70 78"),
    (5, "00 04 53 85 87 48 07, 00 80"),
    (5, "80 00 04 84 88 08"),
    (6, "60 21 05 17 48 77 85 54 05"),
    (6, "70 00 08 88 84 04"),
    (7, "00 80 38"),
    (7, "00 80 48, 34 84"),
    (8, "40 11 13 75 77 48 17 15 73 71 40"),
    (8, "00 80 88 08 00, 04 84"),
    (9, "82 60 20 02 24 64 82 86 68 28"),
    (9, "84 04 00 80 88"),
]
# The left, top, width and height of the box on the grid, in cells.
BOXES = [(1, 0, 6, 8), (2, 0, 4, 8), (2, 1, 4, 6), (0, 1, 5, 7), (4, 0, 4, 6), (0, 0, 8, 8)]


def drawing(strokes, box):
    grid, corner, size = np.zeros((8, 8)), np.array(box[:2]), np.array(box[2:]) - 1
    for stroke in strokes.split(","):
        corners = np.array([list(map(int, pair)) for pair in stroke.split()])
        cells = np.rint(corner + corners / 8 * size)
        for start, end in pairwise(cells):
            steps = int(np.abs(end - start).max()) + 1
            across, down = np.rint(np.linspace(start, end, steps)).astype(int).T
            grid[down, across] = 1
    return grid.ravel()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_network_reads_plain_drawings_far_better_once_they_are_like_its_data():
    network = MLPClassifier([32], "relu", solver="lbfgs", max_iter=60, random_state=0)
    network.fit(*(part[:400] for part in handwritten()))
    digits = [digit for digit, _ in STROKES for _ in BOXES]
    drawn = [drawing(strokes, box) for _, strokes in STROKES for box in BOXES]
    made = [like_handwriting(one) for one in drawn]
    assert network.score(made, digits) > network.score(drawn, digits) + 0.25
    assert set(network.predict([like_handwriting(drawing("40 48", box)) for box in BOXES])) == {1}


@pytest.mark.parametrize("cells", [[0], [63, 0], range(8), range(64), [3, 11, 19]])
def test_any_drawing_gets_about_the_datas_ink_and_centre(cells):
    made = like_handwriting(np.isin(np.arange(64), list(cells)).astype(float))
    assert made.sum() == pytest.approx(handwritten()[0].sum(axis=1).mean(), rel=0.15)
    assert np.average(np.arange(64) % 8, weights=made) == pytest.approx(3.5, abs=0.2)
