"""A network with one hidden layer for counts of words. It takes what those in `linear` take."""

import numpy as np

from .arrays import Array, Labels, Matrix
from .full_batch import full_batch
from .network import Network
from .train import final_model, train

HIDDEN, STEPS, LEARNING_RATE, WEIGHT_DECAY = 32, 60, 0.03, 0.005


def mlp(X: Matrix, y: Labels, sample_weight: Array, rng: np.random.Generator) -> Network:
    classes = y.max() + 1
    # The last layer is drawn first, so that a larger vocabulary only adds to the same start.
    W2 = rng.standard_normal((HIDDEN, classes), np.float32) * (2 / HIDDEN) ** 0.5
    W1 = rng.standard_normal((X.shape[1], HIDDEN), np.float32) * 0.1
    biases = [np.zeros(width, np.float32) for width in (HIDDEN, classes)]
    net = Network.from_layers([W1, W2], biases)
    updates = full_batch(net, X, y, weight_decay=WEIGHT_DECAY, sample_weight=sample_weight)
    return final_model(train(net, updates, steps=STEPS, learning_rate=LEARNING_RATE))
