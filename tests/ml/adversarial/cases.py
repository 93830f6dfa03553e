"""Small models in float64, and the same models written again for `autograd`."""

from dataclasses import dataclass
from itertools import pairwise

import autograd.numpy as anp
import numpy as np

from shiftlab.ml.adversarial.ball import Ball, TableBall
from shiftlab.ml.adversarial.batch import Batch, Context, Dropout, PassCounts
from shiftlab.ml.adversarial.inputs import PADDING
from shiftlab.ml.adversarial.network_models import TextModel, VectorModel
from shiftlab.ml.adversarial.norms import L2, L_INF
from shiftlab.ml.network import Network

N, WORDS = 6, 7
KINDS = ["pixels", "points", "words", "raw words", "table"]


@dataclass
class Seen:
    """One forward pass, as a defence asked for it."""

    rows: np.ndarray
    delta: np.ndarray | None
    dropout_masks: list


class Case:
    def __init__(self, kind, radius=0.2, dropout=0.0, shared=True, seed=0):
        rng = self.rng = np.random.default_rng(seed)
        self.kind, self.radius, self.seen = kind, radius, []
        self.text = kind not in ("pixels", "points")
        self.norm = L_INF if kind == "pixels" else L2
        self.sizes = (4, 9, 8, 3) if kind == "points" else (4, 9, 3)
        theta = 0.7 * rng.normal(size=sum((a + 1) * b for a, b in pairwise(self.sizes)))
        if self.text:
            theta = np.concatenate([rng.normal(size=WORDS * 4), theta])
            frequency = rng.dirichlet(np.full(WORDS, 3))
            self.model = TextModel(self.sizes, theta, frequency, kind != "raw words")
        else:
            bounds = (0, 1) if kind == "pixels" else (-np.inf, np.inf)
            self.model = VectorModel(Network.of(self.sizes, theta), bounds)
        self.rows, self.labels = self.draw(), rng.integers(3, size=N)
        self.passes, self.dropout = PassCounts(), Dropout(dropout, shared, rng)

    def draw(self):
        if not self.text:
            return self.rng.uniform(-0.3, 1.3, (N, 4)).clip(0, 1)  # many on the edge of the range
        lengths = self.rng.permutation([1, 2, 3, 4, 5, 5])[:, None]
        return np.where(np.arange(5) < lengths, self.rng.integers(WORDS, size=(N, 5)), PADDING)

    def ball(self, clean):
        shape = TableBall if self.kind == "table" else Ball
        return shape(clean, self.norm, self.radius, self.rng)

    def batches(self, monkeypatch, *more_rows, unlabelled=None):
        real = Batch.forward

        def spy(batch, delta=None):
            out = real(batch, delta)
            self.seen.append(Seen(batch.rows, delta, out.dropout_masks))
            return out

        monkeypatch.setattr(Batch, "forward", spy)
        context = Context(self.model, self.ball, self.dropout, self.passes, unlabelled)
        return (Batch(context, rows, self.labels) for rows in [self.rows, *more_rows])

    # From here on, nothing of the product is used but the layout of theta.

    def embed(self, theta, rows):
        if not self.text:
            return rows
        table, f = theta[: WORDS * 4].reshape(WORDS, 4), self.model.frequency[:, None]
        if self.model.normalised:
            mean = anp.sum(f * table, axis=0)
            variance = anp.sum(f * (table - mean) ** 2, axis=0)
            table = (table - mean) / anp.sqrt(variance + 1e-6) / 2
        return table[rows]

    def first_layer(self, theta, rows, delta):
        net = Network.of(self.sizes, theta[WORDS * 4 :] if self.text else theta)
        x = self.embed(theta, rows) + (0 if delta is None else delta)
        if self.text:
            real = (rows != PADDING)[:, :, None]
            x = anp.sum(x * real, axis=1) / real.sum(axis=1)
        return anp.maximum(x @ net.W[0] + net.b[0], 0)

    def rest(self, theta, h, dropout_masks):
        net = Network.of(self.sizes, theta[WORDS * 4 :] if self.text else theta)
        for i, (W, b) in enumerate(zip(net.W[1:], net.b[1:], strict=True)):
            z = (h * dropout_masks[i] if dropout_masks else h) @ W + b
            h = anp.maximum(z, 0)
        return z - anp.log(anp.sum(anp.exp(z), axis=1, keepdims=True))

    def log_p(self, theta, seen, delta=None):
        delta = seen.delta if delta is None else delta
        return self.rest(theta, self.first_layer(theta, seen.rows, delta), seen.dropout_masks)

    def loss(self, theta, seen, delta=None):
        return -self.log_p(theta, seen, delta)[np.arange(N), self.labels]

    def zero(self):
        return np.zeros((N, 5, 4) if self.text else (N, 4))

    def length(self, v):
        """Per example, or for the table one length over the distinct words of the batch."""
        if self.kind == "table":
            words = np.unique(self.rows[self.rows != PADDING])
            return np.linalg.norm([v[self.rows == word][0] for word in words])
        order = np.inf if self.kind == "pixels" else 2
        return np.linalg.norm(v.reshape(N, -1), order, axis=1).reshape(-1, *[1] * (v.ndim - 1))

    def tied(self, g):
        """For the table, each occurrence of a word gets the sum over all of them."""
        if self.kind != "table":
            return g
        same = (self.rows[:, :, None, None] == self.rows) & (self.rows != PADDING)
        return np.einsum("ijkl,kld->ijd", same, g)

    def unit(self, v):
        return v / np.maximum(self.length(v), 1e-300)

    def direction(self, g):
        # Where the gradient is exactly 0, autograd leaves rounding errors, which have signs.
        return np.sign(g.round(14)) if self.kind == "pixels" else self.unit(self.tied(g))

    def project(self, delta):
        if self.kind == "pixels":
            return (self.rows + delta.clip(-self.radius, self.radius)).clip(0, 1) - self.rows
        return delta * np.minimum(1, self.radius / np.maximum(self.length(delta), 1e-300))

    def ascend(self, delta, g, step):
        return self.project(delta + step * self.radius * self.direction(g))
