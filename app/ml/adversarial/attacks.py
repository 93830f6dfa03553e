"""The attacks that judge a trained model.

An attack is a function that takes a `Target` and a `Ball`, and returns a δ within that ball.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Labels, column_major
from ..losses import cross_entropy, cross_entropy_gradient, one_hot, softmax
from ..primitives import primitive
from .ball import Ball
from .inputs import Rows
from .model import Model
from .norms import Norm

PGD_STEPS = 20
PGD_PATH = 5  # All the steps together are this many radii long.

Search = Callable[["Target", Ball], Array]


def fgsm(target: "Target", ball: Ball) -> Array:
    """The fast gradient sign method takes one step, to the edge of the ball."""
    return ball.sign_step(target.loss_gradient())


@primitive
def pgd(target: "Target", ball: Ball, *, steps: int = PGD_STEPS) -> Array:
    """Projected gradient descent takes many short steps from a random start."""
    delta = ball.uniform()
    for _ in range(steps):
        delta = ball.ascend(delta, target.loss_gradient(delta), PGD_PATH / steps)
    return delta


def guess(target: "Target", ball: Ball) -> Array:
    """A random point on the edge of the ball, which any real attack should beat."""
    return ball.gaussian(1)


@dataclass(frozen=True)
class AttackResult:
    """An example counts as robust only if it is classified correctly both clean and attacked."""

    delta: Array
    correct: NDArray[np.bool_]
    robust: NDArray[np.bool_]
    clean_loss: float
    adversarial_loss: float

    @property
    def clean_accuracy(self) -> float:
        return float(self.correct.mean())

    @property
    def robust_accuracy(self) -> float:
        return float(self.robust.mean())


class Target:
    """A model, and examples that it should get right."""

    def __init__(self, model: Model, rows: Rows, labels: Labels) -> None:
        self.model, self.rows, self.clean, self.labels = model, rows, model.read(rows), labels

    def subset(self, places: Labels) -> "Target":
        return Target(self.model, self.rows[places], self.labels[places])

    def judged_by(self, other: Model) -> "Target":
        """The same continuous inputs, given to another model's network."""
        twin = copy(self)
        twin.model = other
        return twin

    def logits(self, delta: Array | None = None) -> Array:
        return self.model.forward(self.clean, delta).z

    def wrong_logits(self, z: Array) -> Array:
        """A copy of z with −∞ for the right answer."""
        z = z.copy()
        z[np.arange(len(z)), self.labels] = -np.inf
        return z

    @primitive
    def margin(self, delta: Array | None = None) -> Array:
        """How far the best wrong logit is above the right one, (N,). Above 0, the model errs."""
        z = self.logits(delta)
        best_wrong: Array = column_major(self.wrong_logits(z)).max(axis=1)
        return best_wrong - z[np.arange(len(z)), self.labels]

    @primitive
    def loss_gradient(self, delta: Array | None = None) -> Array:
        """The loss's gradient for x, divided by the probability of a wrong answer.

        Dividing keeps its direction. The gradient itself rounds to zero for a confident model,
        which would then look robust only because the attack stood still.
        """
        output = self.model.forward(self.clean, delta)
        z = self.wrong_logits(output.z)
        p_given_wrong, Y = softmax(z), one_hot(self.labels, z.shape[1], z.dtype)
        return self.model.backward(output, cross_entropy_gradient(p_given_wrong, Y)).g

    def attack(
        self, norm: Norm, radius: float, rng: np.random.Generator, search: Search = pgd
    ) -> AttackResult:
        return self.evaluate(search(self, Ball(self.clean, norm, radius, rng)))

    def evaluate(self, delta: Array) -> AttackResult:
        clean, attacked = self.logits(), self.logits(delta)
        correct = clean.argmax(axis=1) == self.labels
        return AttackResult(
            delta,
            correct,
            robust=correct & (attacked.argmax(axis=1) == self.labels),
            clean_loss=float(cross_entropy(clean, self.labels).mean()),
            adversarial_loss=float(cross_entropy(attacked, self.labels).mean()),
        )
