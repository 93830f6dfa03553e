"""All that an attack or a defence may know of a model."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from ..arrays import Array
from ..losses import softmax
from ..train import Trainable
from .inputs import Input, Rows


class Output:
    """One forward pass near the `clean` examples: the logits z (N, C) and their softmax p.

    `activations` and `dropout_masks` are kept for the model's own backward pass.
    """

    def __init__(
        self, clean: Input, activations: list[Array], dropout_masks: Sequence[Array]
    ) -> None:
        self.clean, self.activations, self.dropout_masks = clean, activations, dropout_masks
        self.z = activations[-1]

    @cached_property
    def p(self) -> Array:
        return softmax(self.z)


class Gradients(Protocol):
    """One backward pass. Each of its gradients is worked out only when it is read."""

    @property
    def g(self) -> Array:
        """Each example's gradient for its own input x."""

    @property
    def G(self) -> Array:
        """The mean gradient for the parameters, with δ held fixed."""

    @property
    def q(self) -> Array:
        """Each example's gradient for f₀, the output of the first layer and its ReLU."""


class DirectionalDerivative(NamedTuple):
    """`z_dot` (N, C) is how fast the logits change as x moves along δ.

    `backward` takes each example's gradient for z_dot to the mean gradient for the parameters.
    """

    z_dot: Array
    backward: Callable[[Array], Array]


class Model(Trainable, Protocol):
    """Most methods need only `read`, `forward` and `backward`."""

    @property
    def hidden_sizes(self) -> tuple[int, ...]:
        """The width of each layer that takes a dropout mask."""

    def read(self, rows: Rows) -> Input:
        """The examples' continuous input x. Read them again after the parameters change."""

    def forward(
        self, clean: Input, delta: Array | None = None, dropout_masks: Sequence[Array] = ()
    ) -> Output:
        """The forward pass at x + δ."""

    def backward(self, output: Output, d_logits: Array) -> Gradients:
        """The backward pass of any loss, given each example's gradient for its logits."""

    def first_layer_gradient(self, clean: Input, delta: Array, q: Array) -> Array:
        """The gradient of ⟨q, f₀(x + δ)⟩ for δ, which YOPO follows."""

    def directional_derivative(self, output: Output, delta: Array) -> DirectionalDerivative:
        """The derivative of that pass's logits along δ, which LLR penalises."""
