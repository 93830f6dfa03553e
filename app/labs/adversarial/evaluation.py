"""What is measured of a trained model: attacks, curves, single examples and word swaps."""

from typing import NotRequired, TypedDict

import numpy as np

from ...data.content import Content
from ...data.synthetic.toy_reviews import ADJECTIVES, WORDS
from ...kit.class_shares import ID_BALANCED, OOD_BALANCED, balanced_accuracy, chance
from ...kit.trial import Folds, Json, Row, by_fold, rounded
from ...ml.adversarial.attacks import Target, fgsm
from ...ml.adversarial.inputs import PADDING, Rows
from ...ml.adversarial.model import Model
from ...ml.adversarial.network_models import TextModel
from ...ml.arrays import Array, Labels
from ...ml.losses import cross_entropy, softmax
from ...ml.network import forward
from ...ml.text import words
from . import texts
from .data import Data
from .judging import CHECK_SCORES, attack, by_radius, checked, searched
from .tasks import TASKS, AdversarialInputs, Judge, data_of, split

SCORES = ("clean_accuracy", "fgsm_accuracy", "robust_accuracy", "clean_loss", "adversarial_loss")
TEXT_SCORES = ("swap_accuracy", "rescaled_robust_accuracy")
ROBUST_BALANCED = "robust_balanced_accuracy"
# A table's classes may be uneven, so each of these accuracies is also given balanced.
BALANCED_SCORES = {
    "clean_accuracy": ID_BALANCED,
    "robust_accuracy": ROBUST_BALANCED,
    "ood_accuracy": OOD_BALANCED,
}
ALONG = tuple(i / 10 for i in range(11))  # These are shares of the attack's perturbation.
CANDIDATES = 20  # The page picks its example from this many test examples.
RESCALING = 10
NEUTRAL = ~np.isin(WORDS, ADJECTIVES)
PLANE_X, PLANE_Y = np.linspace(-1.6, 2.6, 43), np.linspace(-1.2, 1.7, 30)
PLANE_POINTS = 200


class AttackedExample(TypedDict):
    """One example before and after an attack.

    A digit or a point has its `input` and `perturbation`. A review has its `words`, and how far
    each word's vector moved; after those come `unread` more. `question` asks a probe about the same
    example. The probe adds whether each word is `known` and was `trained`, or the model's answers
    `nearby`, in a square of this `side`.
    """

    label: int
    clean_prediction: int
    attacked_prediction: int
    clean_probabilities: list[float]
    attacked_probabilities: list[float]
    input: NotRequired[list[float]]
    perturbation: NotRequired[list[float]]
    words: NotRequired[list[str]]
    word_shifts: NotRequired[list[float]]
    unread: NotRequired[int]
    question: NotRequired[Json]
    known: NotRequired[list[bool]]
    trained: NotRequired[list[bool]]
    nearby: NotRequired[list[list[int]]]
    side: NotRequired[float]


class Plane(TypedDict):
    """A model's `margins` over the plane of the moons, and its first training points."""

    margins: list[list[float]]
    points: list[list[float]]
    labels: list[int]


class TableFacts(TypedDict):
    """tested: how many of the `classes` the clean test holds.
    chance: the share of its commonest class.
    length, cut: how many words of a text are read, and the share of that test that has more.
    """

    classes: list[str]
    tested: int
    chance: float
    length: int
    cut: float


class TrialDetails(TypedDict):
    """All of this is empty for a model that diverged, and only the moons have a `plane`.

    curves: accuracy "by_radius", loss "along" the attack, and both losses during training.
    """

    curves: dict[str, list[float]]
    examples: list[AttackedExample]
    plane: Plane | None
    folds: NotRequired[Folds]
    table: NotRequired[TableFacts]


def score_columns(dataset: str, judge: Judge) -> tuple[str, ...]:
    text = TEXT_SCORES if dataset == "toy_reviews" else ()
    usual = ("pgd_accuracy",) if judge.attack != "pgd" or judge.checks else ()
    checks = CHECK_SCORES if judge.checks else ()
    balanced = () if dataset in TASKS else BALANCED_SCORES.values()
    return (*SCORES, *text, "ood_accuracy", *usual, *checks, *balanced)


def evaluate(
    inputs: AdversarialInputs, content: Content | None, model: Model
) -> tuple[Row, TrialDetails]:
    data = data_of(inputs, content)
    target, shifted = Target(model, *data.test), Target(model, *data.shifted)
    attacked, columns = attack(inputs, target), score_columns(inputs.dataset, inputs.judge)
    hits = {
        "clean_accuracy": attacked.correct,
        "fgsm_accuracy": searched(inputs, target, fgsm).robust,
        "robust_accuracy": attacked.robust,
        "ood_accuracy": shifted.logits().argmax(axis=1) == shifted.labels,
        **(checked(inputs, target, attacked.robust) if inputs.judge.checks else {}),
    }
    if "pgd_accuracy" in columns:
        hits["pgd_accuracy"] = attack(inputs, target, name="pgd").robust
    scores = {column: float(correct.mean()) for column, correct in hits.items()} | {
        "clean_loss": round(attacked.clean_loss, 6),
        "adversarial_loss": round(attacked.adversarial_loss, 6),
    }
    for column, balanced in BALANCED_SCORES.items():
        labels = shifted.labels if column == "ood_accuracy" else target.labels
        scores[balanced] = balanced_accuracy(hits[column], labels)
    if inputs.dataset == "toy_reviews":
        assert isinstance(model, TextModel)
        rescaled = Target(model.rescaled(RESCALING), *data.test)
        scores["swap_accuracy"] = swap_accuracy(model, *data.test)
        scores["rescaled_robust_accuracy"] = attack(inputs, rescaled).robust_accuracy

    along = [cross_entropy(target.logits(t * attacked.delta), target.labels).mean() for t in ALONG]
    details = TrialDetails(
        curves={"by_radius": by_radius(inputs, target, attacked), "along": rounded(along)},
        examples=_candidates(inputs, data, target, attacked.delta),
        plane=_plane(inputs, model) if inputs.dataset == "moons" else None,
    )
    if data.keys:
        at_home, away = data.keys
        details["folds"] = {
            column: by_fold(correct, away if column == "ood_accuracy" else at_home)
            for column, correct in hits.items()
        }
    if data.classes:
        details["table"] = TableFacts(
            classes=list(data.classes),
            tested=len(np.unique(target.labels)),
            chance=chance(target.labels),
            length=target.rows.shape[1],
            cut=float(np.mean(np.greater(data.unread, 0))),
        )
    return {column: scores[column] for column in columns}, details


def swap_accuracy(model: TextModel, tokens: Rows, labels: Labels) -> float:
    """The share of reviews that stay right whichever one neutral word is replaced by another."""
    clean = model.read(tokens)
    neutral = clean.embeddings[NEUTRAL & (model.frequency > 0)]
    held = forward(model.net, clean.features)[-1].argmax(axis=1) == labels
    for place in range(tokens.shape[1]):
        rest = model.read(np.delete(tokens, place, axis=1))
        count = (rest.tokens != PADDING).sum(axis=1, keepdims=True, dtype=neutral.dtype)
        for vector in neutral:
            logits = forward(model.net, (count * rest.features + vector) / (count + 1))[-1]
            held &= (logits.argmax(axis=1) == labels) | ~NEUTRAL[tokens[:, place]]
    return float(held.mean())


def described(target: Target, delta: Array, count: int) -> list[AttackedExample]:
    """The first examples of `target`, before and after they are moved by `delta`."""
    before, after = softmax(target.logits()), softmax(target.logits(delta))
    x, found = target.clean.x, []
    for i in range(count):
        example = AttackedExample(
            label=int(target.labels[i]),
            clean_prediction=int(before[i].argmax()),
            attacked_prediction=int(after[i].argmax()),
            clean_probabilities=rounded(before[i]),
            attacked_probabilities=rounded(after[i]),
        )
        if x.ndim == 2:
            example["input"], example["perturbation"] = rounded(x[i], 3), rounded(delta[i], 3)
        else:
            example["word_shifts"] = rounded(np.linalg.norm(delta[i], axis=1), 3)
        found.append(example)
    return found


def _candidates(
    inputs: AdversarialInputs, data: Data, target: Target, delta: Array
) -> list[AttackedExample]:
    """The first test examples, each with the `question` that asks a probe about it."""
    labels = target.labels.tolist()
    found = described(target, delta, min(CANDIDATES, len(labels)))
    for i, example in enumerate(found):
        if inputs.dataset == "handwritten":
            example["question"] = {"digit": labels[i], "example": labels[:i].count(labels[i])}
        elif inputs.dataset == "moons":
            x, y = (round(value, 2) for value in example["input"])
            example["question"] = {"x": x, "y": y}
        elif inputs.dataset == "toy_reviews":
            example["question"], example["words"] = {"text": data.text(i)}, data.text(i).split()
        else:
            read = words(data.text(i))[: len(target.rows[i])]
            example["question"], example["words"] = {"text": data.text(i)[: texts.MAX_TYPED]}, read
            example["unread"] = data.unread[i]
            example["word_shifts"] = example["word_shifts"][: len(read)]
            example["known"] = target.clean.mask[i, : len(read), 0].astype(bool).tolist()
            example["trained"] = example["known"]
    return found


def margins(model: Model, xs: Array, ys: Array) -> Array:
    """The second moon's logit less the first's, (len(ys), len(xs)). The boundary is at 0."""
    points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2).astype(np.float32)
    return np.diff(model.forward(model.read(points)).z).reshape(len(ys), len(xs))


def _plane(inputs: AdversarialInputs, model: Model) -> Plane:
    points, labels = split(inputs)[0]
    # Only values near the boundary decide where it is drawn, and the others are stored short.
    values = margins(model, PLANE_X, PLANE_Y).tolist()
    return {
        "margins": [[round(v, 1) if abs(v) < 5 else round(v) for v in row] for row in values],
        "points": rounded(points[:PLANE_POINTS], 2),
        "labels": labels[:PLANE_POINTS].tolist(),
    }
