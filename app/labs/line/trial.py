"""Train one classifier and test it on both sources. Runs in a worker."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NotRequired, Self, TypedDict

import numpy as np

from ...data.content import Content, without_model
from ...data.streams import stream
from ...kit.class_shares import ID_BALANCED, OOD_BALANCED, balanced_accuracy, chance
from ...kit.export import Exported, Sparse, lines
from ...kit.trial import Folds, Inputs, Outcome, Row, Weights, by_fold
from ...ml.arrays import Array, Labels
from ...ml.linear import centroid, logistic_regression, naive_bayes
from ...ml.mlp import mlp
from ...ml.network import Network, predict
from ...ml.text import Counts, Product
from .embedded import EMBEDDING_MODELS, Embedder, embedder
from .tasks import Draw, HeldOut, Parts, class_names, held_out, training_set, training_texts

ModelName = Literal[
    "bow_logreg",
    "char3_logreg",
    "naive_bayes",
    "centroid",
    "mlp",
    "pretrained",
    "pretrained_shuffled",
]
OodLabels = Literal["used", "hidden", "revealed"]
# The names under which each layer's weights and biases are stored.
LAYER_NAMES = (("W", "b"), ("W2", "b2"))
# The made-up reviews are balanced already, so only a table's rows have these columns.
_BALANCED = {"id_accuracy": ID_BALANCED, "ood_accuracy": OOD_BALANCED}


class LineInputs(Inputs):
    draw: Draw
    parts: Parts
    model: ModelName
    ood_labels: OodLabels = "used"

    def for_training(self) -> Self:
        draw = self.draw.for_training_on([source for source, _ in self.parts])
        return self.model_copy(update={"draw": draw, "ood_labels": "used"})


class TrialDetails(TypedDict):
    """classes: the number of classes that the training texts held.
    chance: for each score, what always giving the test's commonest answer gets.
    answers: for each test, a letter for the class given to each text. Only where agreement
        is counted.
    english: for each test, the share of its words that are English. Only for a pretrained model.
    """

    classes: int
    chance: dict[str, float]
    folds: Folds
    answers: NotRequired[dict[str, str]]
    english: NotRequired[dict[str, float]]


@dataclass(frozen=True)
class TextClassifier:
    """A classifier with the words it was trained on.

    trigrams: what the classifier's rows stand for, if not the words themselves.
    classes: the classes that it met in training, which are all that it can answer.
    embedder: what the classifier reads texts through, if it is a pretrained one.
    """

    net: Network
    words: Sequence[str]
    trigrams: Sequence[str]
    classes: Labels
    embedder: Embedder | None = None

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
        if self.embedder:
            answers = predict(self.net, self.embedder.embed(test.texts))
        else:
            answers = predict(self.reading(test.counts), test.counts.matrix)
        predicted: Labels = self.classes[answers]
        return predicted

    def weights(self) -> Weights:
        layers: dict[str, Array] = {}
        for (W_name, b_name), W, b in zip(LAYER_NAMES, self.net.W, self.net.b, strict=False):
            layers |= {W_name: W, b_name: b}
        names = {"words": _packed(self.words), "trigrams": _packed(self.trigrams)}
        return {**layers, **names, "classes": self.classes}

    @classmethod
    def of(cls, weights: Weights, embedder: Embedder | None = None) -> Self:
        W = [weights[name] for name, _ in LAYER_NAMES if name in weights]
        b = [weights[name] for _, name in LAYER_NAMES if name in weights]
        words, trigrams = (
            weights[n].tobytes().decode().splitlines() for n in ("words", "trigrams")
        )
        return cls(Network.from_layers(W, b), words, trigrams, weights["classes"], embedder)


def _packed(names: Sequence[str]) -> Any:
    """An array of strings would pad every word to the length of the longest."""
    return np.frombuffer("\n".join(names).encode(), np.uint8)


def embedder_of(inputs: LineInputs, content: Content | None) -> Embedder | None:
    if inputs.model not in EMBEDDING_MODELS:
        return None
    assert content
    assert content.model
    return embedder(content.model, inputs.model)


def fit_model(inputs: LineInputs, content: Content | None) -> TextClassifier:
    table = without_model(content)
    data = training_set(inputs.draw, inputs.parts, table)
    if reader := embedder_of(inputs, content):
        copies = Counter(zip(*training_texts(inputs.draw, inputs.parts, table), strict=True))
        classes, y = np.unique([label for _text, label in copies], return_inverse=True)
        embeddings = reader.embed([text for text, _label in copies])
        net = logistic_regression(embeddings, y, np.array(list(copies.values()), np.float32))
        return TextClassifier(net, data.counts.names, [], classes, reader)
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
    model, draw = TextClassifier.of(weights, embedder_of(inputs, content)), inputs.draw
    scores: Row = {"id_accuracy": None, "ood_accuracy": None}
    if draw.stratified:
        scores |= dict.fromkeys(_BALANCED.values())
    details = TrialDetails(classes=len(model.classes), chance={}, folds={})
    for column, source in ("id_accuracy", draw.train_source), ("ood_accuracy", draw.test_source):
        test = held_out(draw, source, without_model(content))
        answers = model.predict(test)
        if inputs.ood_labels != "used":
            letters = (answers + ord("a")).astype(np.uint8).tobytes().decode()
            details.setdefault("answers", {})[column] = letters
        if model.embedder:
            details.setdefault("english", {})[column] = model.embedder.english_share(test.counts)
        if column == "id_accuracy" or inputs.ood_labels != "hidden":
            correct = answers == test.labels
            scores[column] = float(correct.mean())
            details["chance"][column] = chance(test.labels)
            details["folds"][column] = by_fold(correct, test.rows)
            if (balanced := _BALANCED[column]) in scores:
                scores[balanced] = balanced_accuracy(correct, test.labels)
                details["chance"][balanced] = 1 / len(np.unique(test.labels))
    return Outcome(scores, details, weights)


def _known_counts(model: TextClassifier, counts: Counts) -> Sparse:
    """The counts of the model's own words or trigrams. Any others have no effect on it."""
    from scipy.sparse import csr_array

    matrix, names = csr_array(counts.matrix), counts.names
    if model.trigrams:
        matrix, names = matrix @ csr_array(counts.spelling.matrix), counts.spelling.names
    places = {name: place for place, name in enumerate(model.trigrams or model.words)}
    cells = matrix.tocoo()
    columns = np.array([places.get(name, -1) for name in names], np.int64)[cells.col]
    known = columns >= 0
    return Sparse(cells.row[known].astype(np.int64), columns[known], cells.data[known])


def export(inputs: LineInputs, content: Content | None, weights: Weights) -> Exported:
    model, draw = TextClassifier.of(weights, embedder_of(inputs, content)), inputs.draw
    names, sources = np.array(class_names(content)), {"id_accuracy": draw.train_source}
    if inputs.ood_labels != "hidden":
        sources["ood_accuracy"] = draw.test_source
    tests = {}
    for column, source in sources.items():
        test, reader = held_out(draw, source, without_model(content)), model.embedder
        x = reader.embed(test.texts) if reader else _known_counts(model, test.counts)
        tests[column] = x, names[test.labels]
    inputs_are = {"trigrams": model.trigrams} if model.trigrams else {"words": model.words}
    more = {} if model.embedder else {kind: lines(every) for kind, every in inputs_are.items()}
    return Exported(model.net, tests, names[model.classes], more)
