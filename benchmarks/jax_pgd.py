"""PGD training as one JAX program: `jit` around a `scan` over the updates."""

from functools import partial
from itertools import islice

import jax
import jax.numpy as jnp
import numpy as np

from shiftlab.ml.adversarial.training import shuffled_batches
from shiftlab.ml.optimisers import BETA_1, BETA_2, EPSILON


def loss(params, x, y):
    W1, W2, b1, b2 = params
    log_p = jax.nn.log_softmax(jax.nn.relu(x @ W1 + b1) @ W2 + b2)
    return -(log_p * jax.nn.one_hot(y, len(b2))).sum() / len(y)


@partial(jax.jit, static_argnames="attack_steps")
def trained(params, x, y, batches, noise, radius, learning_rate, attack_steps):
    def update(state, given):
        (params, m, v), (t, rows, start) = state, given
        clean, labels = x[rows], y[rows]
        low, high = jnp.maximum(clean - radius, 0), jnp.minimum(clean + radius, 1)

        def ascend(moved, _):
            g = jax.grad(loss, argnums=1)(params, moved, labels)
            return jnp.clip(moved + 2.5 * radius / attack_steps * jnp.sign(g), low, high), None

        moved = jnp.clip(clean + radius * (2 * start - 1), low, high)
        moved, _ = jax.lax.scan(ascend, moved, length=attack_steps)
        G = jax.grad(loss)(params, moved, labels)
        m = jax.tree.map(lambda m, g: BETA_1 * m + (1 - BETA_1) * g, m, G)
        v = jax.tree.map(lambda v, g: BETA_2 * v + (1 - BETA_2) * g * g, v, G)
        rate = learning_rate * (1 - (t - 1) / len(batches)) / (1 - BETA_1**t)

        def step(theta, m, v):
            return theta - rate * m / (jnp.sqrt(v / (1 - BETA_2**t)) + EPSILON)

        return (jax.tree.map(step, params, m, v), m, v), None

    zeros = jax.tree.map(jnp.zeros_like, params)
    counts = jnp.arange(1.0, len(batches) + 1)
    return jax.lax.scan(update, (params, zeros, zeros), (counts, batches, noise))[0][0]


def with_jax(model, x, y, hyper, rng, attack_steps):
    """NumPy draws the random starts, since it does so faster than JAX does on a CPU."""
    batches = np.stack(list(islice(shuffled_batches(len(y), hyper.batch_size, rng), hyper.steps)))
    noise = rng.random((*batches.shape, x.shape[1]), np.float32)
    params = (*model.net.W, *model.net.b)
    found = trained(params, x, y, batches, noise, hyper.radius, hyper.learning_rate, attack_steps)
    for ours, theirs in zip(params, found, strict=True):
        ours[:] = theirs
