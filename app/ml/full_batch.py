"""The simplest training method: cross-entropy on every example at every step."""

from collections.abc import Iterator

from .arrays import Array, Labels, Matrix
from .losses import cross_entropy_gradient, gradient_of_mean, one_hot, softmax
from .network import Network, backward, forward
from .primitives import primitive
from .train import Update


@primitive
def full_batch(
    net: Network, x: Matrix, y: Labels, *, weight_decay: float, sample_weight: Array | None = None
) -> Iterator[Update]:
    """Lower mean cross-entropy + weight_decay / 2 · |W|², for inputs (N, D) and labels (N,)."""
    Y = one_hot(y, net.sizes[-1], net.theta.dtype)
    if sample_weight is not None:
        sample_weight = sample_weight / sample_weight.sum()

    def gradient() -> Array:
        """This is a function so that its large arrays are freed before the next step."""
        activations = forward(net, x)
        p = softmax(activations[-1])
        d_logits = gradient_of_mean(cross_entropy_gradient(p, Y), sample_weight)
        return backward(net, activations, d_logits, weight_decay=weight_decay)

    while True:
        yield Update(gradient())
