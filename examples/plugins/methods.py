"""One method of each kind. Each becomes a choice in its lab."""

from collections.abc import Iterator

import numpy as np

from shiftlab import kit


@kit.AUGMENTATIONS.add
def fade(
    images: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Write each digit in fainter ink."""
    return images * rng.uniform(0.5, 1, (len(images), 1)), labels


@kit.CLEANERS.add
def top_two(images: np.ndarray, labels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Keep an image if its label is one of the two likeliest digits."""
    given = probabilities[np.arange(len(labels)), labels]
    keep: np.ndarray = (probabilities > given[:, None]).sum(axis=1) < 2
    return keep


@kit.ATTACKS.add
def momentum(target: kit.Target, ball: kit.Ball) -> np.ndarray:
    """PGD that keeps a running sum of its directions."""
    delta, velocity = ball.uniform(), 0 * ball.mask
    for _ in range(10):
        velocity = velocity + ball.direction(target.loss_gradient(delta))
        delta = ball.ascend(delta, velocity, step=1 / 4)
    return delta


@kit.DEFENCES.add
def fast(batches: Iterator[kit.Batch]) -> Iterator[np.ndarray]:
    """FGSM training from a random start."""
    for batch in batches:
        delta = batch.ball.uniform()
        delta = batch.ball.ascend(delta, batch.gradients(delta).g, step=1.25)
        yield batch.gradients(delta).G


def half_product(batch: kit.LossInputs) -> kit.Loss:
    """The bias product at half strength."""
    return kit.mean_cross_entropy(batch.z + batch.log_b / 2, batch.y)


kit.LOSSES.add(half_product, "Half product")
