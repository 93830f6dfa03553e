"""The one training loop.

A training method plugs into it as a generator of updates. The generator works out a gradient at
the model's current parameters and yields it. By the time it resumes, the loop has taken the step.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, Self, TypeVar

from .arrays import Array
from .optimisers import Adam, Schedule, constant


class Trainable(Protocol):
    """Anything that keeps all its parameters in one vector."""

    @property
    def theta(self) -> Array: ...

    def with_theta(self, theta: Array) -> Self:
        """The same architecture with other parameters."""


M = TypeVar("M", bound=Trainable)


class Update(NamedTuple):
    """A gradient for `theta`, with the batch's loss if the method works that out."""

    gradient: Array
    loss: float | None = None


@dataclass(frozen=True)
class TrainingState(Generic[M]):
    """Where training stands after `step` steps.

    `model` is the live model, which the next step changes. `loss` is that of the update that led
    here, so it is None at step 0.
    """

    step: int
    model: M
    loss: float | None = None

    def snapshot(self) -> M:
        """A copy of the model that later steps leave alone."""
        return self.model.with_theta(self.model.theta.copy())


def train(
    model: M,
    updates: Iterator[Update],
    *,
    steps: int,
    learning_rate: float,
    schedule: Schedule = constant,
) -> Iterator[TrainingState[M]]:
    """Train `model` in place. Yield its state before the first step, and after every step."""
    optimiser = Adam(model.theta)
    yield TrainingState(0, model)
    for step in range(steps):
        gradient, loss = next(updates)
        optimiser.step(gradient, learning_rate * schedule(step / steps))
        yield TrainingState(step + 1, model, loss)


def final_model(states: Iterator[TrainingState[M]]) -> M:
    """Run training to its end without watching it."""
    return deque(states, maxlen=1).pop().model
