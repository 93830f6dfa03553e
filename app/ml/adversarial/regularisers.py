"""Training on the clean loss, plus a penalty on how much can change within the ball."""

import numpy as np

from ..arrays import Array
from ..losses import cross_entropy_gradient
from .batch import Batch
from .defences import Batches, ParameterGradients
from .model import Output
from .norms import dot

# The divergences are flat at δ = 0, so their search starts this share of the radius away.
START_DISTANCE = 0.01


def smart(batches: Batches, *, steps: int, weight: float, proximal: bool) -> ParameterGradients:
    teacher = None
    for batch in batches:
        clean = batch.forward()
        delta = batch.ball.gaussian(START_DISTANCE)
        for _ in range(steps):
            perturbed = batch.forward(delta)
            g = batch.backward(perturbed, symmetric_kl(perturbed, clean)).g
            delta = batch.ball.ascend(delta, g, step=1)
        perturbed = batch.forward(delta)
        d_logits = batch.loss_gradient(clean) + weight * symmetric_kl(clean, perturbed)
        if proximal:  # Stay close to a moving average of the model.
            model = batch.model
            teacher = teacher or model.with_theta(model.theta.copy())
            teacher.theta[:] += 0.01 * (model.theta - teacher.theta)
            d_logits += symmetric_kl(clean, batch.forward_with(teacher))
        G = batch.backward(perturbed, weight * symmetric_kl(perturbed, clean)).G
        yield G + batch.backward(clean, d_logits).G


def symmetric_kl(output: Output, other: Output) -> Array:
    """The gradient of KL(P‖Q) + KL(Q‖P) for the logits of P, which is `output`."""
    P, Q = output.p, other.p
    r = output.z - other.z  # This is log P − log Q, plus a constant that cancels.
    return P * (r - dot(P, r)) + P - Q


def trades(batches: Batches, *, steps: int, weight: float) -> ParameterGradients:
    for batch in batches:
        clean = batch.forward()
        perturbed = batch.forward(delta := batch.ball.gaussian(START_DISTANCE))
        for _ in range(steps):
            g = batch.backward(perturbed, perturbed.p - clean.p).g
            perturbed = batch.forward(delta := batch.ball.ascend(delta, g, step=2.5 / steps))
        # Unlike in VAT, the gradient of KL(P‖Q) also flows through the clean prediction P.
        P, r = clean.p, clean.z - perturbed.z
        G = batch.backward(clean, batch.loss_gradient(clean) + weight * P * (r - dot(P, r))).G
        yield G + weight * batch.backward(perturbed, perturbed.p - P).G


def vat(batches: Batches, *, weight: float) -> ParameterGradients:
    for batch in batches:
        clean = batch.forward()
        G = batch.backward(clean, batch.loss_gradient(clean)).G
        if unlabelled := batch.unlabelled():  # No label is used from here on.
            batch, clean = unlabelled, unlabelled.forward()
        near = batch.forward(batch.ball.gaussian(START_DISTANCE))
        g = batch.backward(near, cross_entropy_gradient(near.p, clean.p)).g
        perturbed = batch.forward(batch.ball.ascend(0, g, step=1))
        yield G + weight * batch.backward(perturbed, cross_entropy_gradient(perturbed.p, clean.p)).G


def llr(batches: Batches, *, steps: int, weight: float, slope_weight: float) -> ParameterGradients:
    for batch in batches:
        clean = batch.forward()
        loss, d_clean = batch.loss(clean), batch.loss_gradient(clean)
        g = batch.backward(clean, d_clean).g
        delta = batch.ball.uniform()
        for step in range(steps + 1):
            perturbed = batch.forward(delta)
            d_perturbed = batch.loss_gradient(perturbed)
            # A linear loss would rise by s. The real one rises by s + e.
            s = dot(delta, g).reshape(-1, 1)
            sign_e = np.sign(batch.loss(perturbed) - loss - s)
            if step < steps:
                e_gradient = batch.backward(perturbed, d_perturbed).g - g
                delta = batch.ball.ascend(delta, (sign_e.T * e_gradient.T).T, step=1)
        kappa = slope_weight * np.sign(s) - weight * sign_e
        G, d_logits = slope_gradient(batch, clean, delta, kappa)
        G += batch.backward(clean, d_logits + (1 - weight * sign_e) * d_clean).G
        yield G + batch.backward(perturbed, weight * sign_e * d_perturbed).G


def slope_gradient(batch: Batch, clean: Output, delta: Array, kappa: Array) -> tuple[Array, Array]:
    """The exact gradient of κ·s, where s = ⟨δ, g(x)⟩, without differentiating twice.

    If ż is the derivative of the logits along δ, then s = ⟨p − y, ż⟩. This returns the gradient
    that flows through ż, for the parameters, and the one that flows through p, for the logits.
    """
    z_dot, backward = batch.directional_derivative(clean, delta)
    G = backward(kappa * batch.loss_gradient(clean))
    return G, kappa * clean.p * (z_dot - dot(clean.p, z_dot))
