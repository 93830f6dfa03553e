"""Finding wrong labels without knowing the right ones.

A network can memorise any label that it trains on, so each label is judged by a network that never
saw it. Those networks train briefly and with strong weight decay, so that they learn the general
pattern and little else. A cleaner, ``(images, labels, probabilities) -> keep``, then decides.
"""

import numpy as np
from numpy.typing import NDArray

from .arrays import Array, Labels
from .full_batch import full_batch
from .losses import softmax
from .network import Network, forward
from .train import final_model, train

FOLDS, STEPS, WEIGHT_DECAY = 4, 60, 0.01


def held_out_probabilities(
    initial: Network, x: Array, given: Labels, *, learning_rate: float
) -> Array:
    """Each row's class probabilities (N, C), from a copy of `initial` trained on the other folds.

    Rows are dealt to the folds in turn, so they should be in random order.
    """
    p = np.empty((len(x), initial.sizes[-1]), x.dtype)
    for fold in range(FOLDS):
        held_out = np.arange(len(x)) % FOLDS == fold
        net = initial.with_theta(initial.theta.copy())
        updates = full_batch(net, x[~held_out], given[~held_out], weight_decay=WEIGHT_DECAY)
        net = final_model(train(net, updates, steps=STEPS, learning_rate=learning_rate))
        p[held_out] = softmax(forward(net, x[held_out])[-1])
    return p


def credible(
    images: Array, labels: Labels, probabilities: Array, *, threshold: float = 0.25
) -> NDArray[np.bool_]:
    """Keep each row whose label has at least `threshold` times the top class's probability."""
    given = probabilities[np.arange(len(labels)), labels]
    doubtful: NDArray[np.bool_] = given < threshold * probabilities.max(axis=1)
    return ~doubtful  # A judge that diverged gives NaN, and so doubts nothing.
