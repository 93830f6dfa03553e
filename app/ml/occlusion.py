"""Explaining one prediction by taking its features away, one at a time."""

import numpy as np

from .arrays import Array
from .network import Network, forward


def occlusion(net: Network, x: Array) -> Array:
    """What one occurrence of each feature adds to the logits of the one example x (D,), (D, C)."""

    def logits(first_layer: Array) -> Array:
        if len(net.W) == 1:
            return first_layer
        later_layers = Network.from_layers(net.W[1:], net.b[1:])
        return forward(later_layers, np.maximum(first_layer, 0))[-1]

    # Taking one occurrence of feature j away subtracts row j of the first weights.
    first_layer = x @ net.W[0] + net.b[0]
    return logits(first_layer) - logits(first_layer - net.W[0])
