"""Estimating OOD accuracy without OOD labels, by agreement-on-the-line (Baek et al. 2022).

How often two models give the same answer can be counted without labels. Where the pairs' ID and OOD
agreements fall on a line, the models' ID and OOD accuracies tend to fall on the same line.
"""

import numpy as np

from .arrays import Labels
from .line_fit import Line, Vector

# The probit stretches the ends so far that pairs beyond these would decide the line alone.
LEAST_AGREEMENT, MOST_AGREEMENT = 0.05, 0.98


def agreement(answers: Labels) -> Vector:
    """From M models' answers to N examples (M, N), how often each two agree, (M, M)."""
    return np.array([(answers == one).mean(axis=1) for one in answers])


def is_informative(agreements: Vector) -> Labels:
    """Which of P pairs, given as their (ID, OOD) agreements (P, 2), may take part in the line."""
    within = (agreements >= LEAST_AGREEMENT) & (agreements <= MOST_AGREEMENT)
    return np.flatnonzero(within.all(axis=1))


def estimate_accuracy(line: Line, id_accuracy: Vector, pairs: Labels, agreements: Vector) -> Vector:
    """Each of M models' OOD accuracy, by the paper's ALine-D.

    `line` runs through the `agreements` (P, 2) of the `pairs` (P, 2) of models. A model is put on
    that line at its ID accuracy, and then moved by its own height h. The heights are the least
    squares solution of (h_i + h_j) / 2 = the height of the pair (i, j) above the line.
    """
    x, y = line.axis.position(agreements).T
    halves = np.eye(len(id_accuracy))[pairs].mean(axis=1)
    heights = np.linalg.lstsq(halves, y - (line.slope * x + line.intercept))[0]
    on_the_line = line.slope * line.axis.position(id_accuracy) + line.intercept
    return line.axis.accuracy(on_the_line + heights)
