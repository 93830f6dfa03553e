"""Training on perturbed examples.

A defence takes an endless supply of batches and yields gradients. At each ``yield`` the optimiser
updates the parameters.
"""

from collections.abc import Iterator

from ..arrays import Array
from ..primitives import primitive
from .batch import Batch

Batches = Iterator[Batch]
ParameterGradients = Iterator[Array]


def standard(batches: Batches) -> ParameterGradients:
    for batch in batches:
        yield batch.gradients().G


def noise(batches: Batches) -> ParameterGradients:
    for batch in batches:
        delta = batch.ball.gaussian(1)  # It is as large as an attack, but random.
        yield batch.gradients(delta).G


def fgsm(batches: Batches, *, drop_clean: bool) -> ParameterGradients:
    for batch in batches:
        clean = batch.gradients()
        attacked = batch.gradients(batch.ball.sign_step(clean.g))
        yield attacked.G if drop_clean else (clean.G + attacked.G) / 2


def fgm(batches: Batches, *, weight: float) -> ParameterGradients:
    for batch in batches:
        clean = batch.gradients()
        delta = batch.ball.ascend(0, clean.g, step=1)  # This ball is always L2.
        yield clean.G + weight * batch.gradients(delta).G


@primitive
def pgd(batches: Batches, *, steps: int, add_clean: bool) -> ParameterGradients:
    for batch in batches:
        delta = batch.ball.uniform()
        for _ in range(steps):
            g = batch.gradients(delta).g
            delta = batch.ball.ascend(delta, g, step=2.5 / steps)
        G = batch.gradients(delta).G
        yield G + batch.gradients().G if add_clean else G


def free_at(batches: Batches, *, replays: int, reset: bool) -> ParameterGradients:
    delta = None
    for batch in batches:
        if delta is None or reset:
            delta = 0 * batch.ball.mask
        for _ in range(replays):
            delta = batch.ball.project(delta)  # It was made for other examples.
            gradients = batch.gradients(delta)
            delta = batch.ball.ascend(delta, gradients.g, step=1)
            yield gradients.G  # The update leaves δ one step out of date.
            batch = batch.reread()


def yopo(batches: Batches, *, passes: int, inner_steps: int, step: float) -> ParameterGradients:
    for batch in batches:
        delta = batch.ball.uniform()
        full = batch.gradients(delta)
        G = full.G
        for _ in range(passes - 1):
            q = full.q  # It stays frozen while only the first layer runs.
            for _ in range(inner_steps):
                g = batch.first_layer_gradient(delta, q)
                delta = batch.ball.ascend(delta, g, step)
            full = batch.gradients(delta)
            G += full.G
        yield G / passes


def freelb(batches: Batches, *, steps: int, start: float, unprojected: bool) -> ParameterGradients:
    for batch in batches:
        ball = batch.ball
        delta = ball.cube(start)
        gradients = batch.gradients(delta)
        G = gradients.G
        for _ in range(steps - 1):
            delta = delta + ball.radius * ball.direction(gradients.g)
            if not unprojected:
                delta = ball.project(delta)
            gradients = batch.gradients(delta)
            G += gradients.G
        yield G / steps
