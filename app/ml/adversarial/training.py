"""Plugging a defence into the training loop, and supplying it with batches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..arrays import Labels
from ..optimisers import linear_decay
from ..train import TrainingState, Update, train
from .ball import Ball
from .batch import Batch, Context, Dropout, PassCounts
from .defences import Batches, ParameterGradients
from .inputs import Input, Rows
from .model import Model
from .norms import Norm

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Hyperparameters:
    """`warm_up` is the share of the steps over which the radius rises from 0."""

    defence: Callable[[Batches], ParameterGradients]
    norm: Norm
    radius: float
    steps: int
    batch_size: int
    learning_rate: float
    warm_up: float = 0
    dropout: float = 0
    shared_dropout_mask: bool = True
    ball: type[Ball] = Ball

    def radius_at(self, step: int) -> float:
        return min(1, (step + 1) / max(self.warm_up * self.steps, 1)) * self.radius


def shuffled_batches(count: int, size: int, rng: np.random.Generator) -> Iterator[Labels]:
    """Endless batches of row numbers, all of one size, since FreeAT carries δ between them."""
    size = min(size, count)
    while True:
        yield from rng.permutation(count)[: count - count % size].reshape(-1, size)


def train_with_defence(
    model: M,
    rows: Rows,
    labels: Labels,
    hyper: Hyperparameters,
    rng: np.random.Generator,
    passes: PassCounts | None = None,
) -> Iterator[TrainingState[M]]:
    """Train `model` in place, and add the cost to `passes`. Rows past the last label have none."""
    return train(
        model,
        _updates(model, rows, labels, hyper, rng, passes or PassCounts()),
        steps=hyper.steps,
        learning_rate=hyper.learning_rate,
        schedule=linear_decay,
    )


def _updates(
    model: Model,
    rows: Rows,
    labels: Labels,
    hyper: Hyperparameters,
    rng: np.random.Generator,
    passes: PassCounts,
) -> Iterator[Update]:
    # With separate random streams, every defence meets the same batches in the same order.
    order_rng, unlabelled_rng, delta_rng, dropout_rng = rng.spawn(4)
    labelled_batches = shuffled_batches(len(labels), hyper.batch_size, order_rng)
    unlabelled_batches = shuffled_batches(len(rows), hyper.batch_size, unlabelled_rng)
    step = 0  # The radius depends on how many steps have been taken.

    def ball_around(clean: Input) -> Ball:
        return hyper.ball(clean, hyper.norm, hyper.radius_at(step), delta_rng)

    def draw_unlabelled() -> Rows:
        return rows[next(unlabelled_batches)]

    dropout = Dropout(hyper.dropout, hyper.shared_dropout_mask, dropout_rng)
    some_unlabelled = len(rows) > len(labels)
    context = Context(
        model, ball_around, dropout, passes, draw_unlabelled if some_unlabelled else None
    )
    batches = (Batch(context, rows.take(i, axis=0), labels[i]) for i in labelled_batches)
    for G in hyper.defence(batches):
        yield Update(G)
        step += 1
