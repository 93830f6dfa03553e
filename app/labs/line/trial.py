"""Train one classifier and test it on both sources. Runs in a worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self, TypedDict

import numpy as np

from ...data.content import Content
from ...data.streams import stream
from ...labkit.trial import Folds, Inputs, Outcome, Weights, by_fold
from ...ml.arrays import Array, Labels
from ...ml.linear import centroid, logistic_regression, naive_bayes
from ...ml.mlp import mlp
from ...ml.network import Network, predict
from ...ml.text import Counts, Product
from .tasks import Draw, HeldOut, Parts, held_out, training_set

ModelName = Literal["bow_logreg", "char3_logreg", "naive_bayes", "centroid", "mlp"]
# The names under which each layer's weights and biases are stored.
LAYER_NAMES = (("W", "b"), ("W2", "b2"))


class LineInputs(Inputs):
    draw: Draw
    parts: Parts
    model: ModelName

    def for_training(self) -> Self:
        draw = self.draw.for_training_on([source for source, _ in self.parts])
        return self.model_copy(update={"draw": draw})


class TrialDetails(TypedDict):
    """classes: the number of classes that the training texts held.
    chance: for each test, the accuracy of always giving its commonest answer.
    """

    classes: int
    chance: dict[str, float]
    folds: Folds


@dataclass(frozen=True)
class TextClassifier:
    """A classifier with the words it was trained on.

    trigrams: what the classifier's rows stand for, if not the words themselves.
    classes: the classes that it met in training, which are all that it can answer.
    """

    net: Network
    words: Sequence[str]
    trigrams: Sequence[str]
    classes: Labels

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.trigrams or self.words)}

    def reading(self, counts: Counts) -> Network:
        """The same classifier with a row of weights for each of `counts.names`."""
        names = counts.spelling.names if self.trigrams else counts.names
        rows = np.array([self._rows.get(name, -1) for name in names], np.int64)
        W = np.zeros((len(names), self.net.sizes[1]), np.float32)
        W[rows >= 0] = self.net.W[0][rows[rows >= 0]]
        first = counts.spelling.matrix @ W if self.trigrams else W
        return Network.from_layers([first, *self.net.W[1:]], self.net.b)

    def predict(self, test: HeldOut) -> Labels:
        predicted: Labels = self.classes[predict(self.reading(test.counts), test.counts.matrix)]
        return predicted

    def weights(self) -> Weights:
        layers: dict[str, Array] = {}
        for (W_name, b_name), W, b in zip(LAYER_NAMES, self.net.W, self.net.b, strict=False):
            layers |= {W_name: W, b_name: b}
        names = {"words": _packed(self.words), "trigrams": _packed(self.trigrams)}
        return {**layers, **names, "classes": self.classes}

    @classmethod
    def of(cls, weights: Weights) -> Self:
        W = [weights[name] for name, _ in LAYER_NAMES if name in weights]
        b = [weights[name] for _, name in LAYER_NAMES if name in weights]
        words, trigrams = (
            weights[n].tobytes().decode().splitlines() for n in ("words", "trigrams")
        )
        return cls(Network.from_layers(W, b), words, trigrams, weights["classes"])


def _packed(names: Sequence[str]) -> Any:
    """An array of strings would pad every word to the length of the longest."""
    return np.frombuffer("\n".join(names).encode(), np.uint8)


def fit_model(inputs: LineInputs, content: Content | None) -> TextClassifier:
    data = training_set(inputs.draw, inputs.parts, content)
    classes, y = np.unique(data.labels, return_inverse=True)
    X, trigrams = data.counts.matrix, data.counts.names[:0]
    if inputs.model == "char3_logreg":
        X, trigrams = Product(X, data.counts.spelling.matrix), data.counts.spelling.names
    if inputs.model == "mlp":
        start = stream(inputs.draw.seed, inputs.draw.repeat, "weights")
        net = mlp(X, y, data.sample_weight, start)
    else:
        counting = {"naive_bayes": naive_bayes, "centroid": centroid}
        net = counting.get(inputs.model, logistic_regression)(X, y, data.sample_weight)
    return TextClassifier(net, data.counts.names, trigrams, classes)


def train(inputs: LineInputs, content: Content | None) -> Outcome[TrialDetails]:
    """Nothing here can diverge: there is no rate to set, and Newton's steps are checked."""
    return score(inputs, content, fit_model(inputs.for_training(), content).weights())


def score(inputs: LineInputs, content: Content | None, weights: Weights) -> Outcome[TrialDetails]:
    model, draw = TextClassifier.of(weights), inputs.draw
    scores, details = {}, TrialDetails(classes=len(model.classes), chance={}, folds={})
    for column, source in ("id_accuracy", draw.train_source), ("ood_accuracy", draw.test_source):
        test = held_out(draw, source, content)
        correct = model.predict(test) == test.labels
        scores[column] = float(correct.mean())
        details["chance"][column] = float(np.bincount(test.labels).max() / len(correct))
        details["folds"][column] = by_fold(correct, test.rows)
    return Outcome(scores, details, weights)
