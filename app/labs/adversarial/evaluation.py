"""What is measured of a trained model: attacks, curves, single examples and word swaps."""

from typing import NotRequired, TypedDict

import numpy as np

from ...data.toy_reviews import ADJECTIVES, WORDS
from ...labkit.trial import Folds, Json, Row, by_fold, image_keys, rounded
from ...ml.adversarial.attacks import AttackResult, Target
from ...ml.adversarial.inputs import PADDING, Rows
from ...ml.adversarial.model import Model
from ...ml.adversarial.network_models import TextModel
from ...ml.adversarial.norms import L2
from ...ml.arrays import Array, Labels
from ...ml.losses import accuracy, cross_entropy, softmax
from ...ml.network import forward
from .methods import ATTACKS
from .tasks import TASKS, TEST_SIZE, AdversarialInputs, reviews, split

TEXT_SCORES = ("swap_accuracy", "source_b_accuracy", "rescaled_robust_accuracy")
RADII = (0, 1 / 3, 2 / 3, 1, 1.5, 2)  # These are shares of ε.
ALONG = tuple(i / 10 for i in range(11))  # These are shares of the attack's perturbation.
CANDIDATES = 20  # The page picks its example from this many test examples.
RESCALING = 10
NEUTRAL = ~np.isin(WORDS, ADJECTIVES)
PLANE_X, PLANE_Y = np.linspace(-1.6, 2.6, 43), np.linspace(-1.2, 1.7, 30)
PLANE_POINTS = 200


class AttackedExample(TypedDict):
    """One example before and after an attack.

    A digit or a point has its `input` and `perturbation`. A review has its `words`, and how far
    each word's vector moved. `question` asks a probe about the same example. The probe adds
    whether each word is `known` and was `trained`, or the model's answers `nearby`, in a square of
    this `side`.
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


class TrialDetails(TypedDict):
    """All of this is empty for a model that diverged, and only the moons have a `plane`.

    curves: accuracy "by_radius", loss "along" the attack, and both losses during training.
    """

    curves: dict[str, list[float]]
    examples: list[AttackedExample]
    plane: Plane | None
    folds: NotRequired[Folds]


def score_columns(dataset: str) -> tuple[str, ...]:
    scores = ("clean_accuracy", *ATTACKS, "clean_loss", "adversarial_loss")
    return scores + TEXT_SCORES if dataset == "toy_reviews" else scores


def attack(
    inputs: AdversarialInputs, target: Target, share: float = 1, column: str = "robust_accuracy"
) -> AttackResult:
    norm, rng = TASKS[inputs.dataset].norm, inputs.stream("attack")
    return target.attack(norm, share * inputs.epsilon, rng, ATTACKS[column].search)


def evaluate(inputs: AdversarialInputs, model: Model) -> tuple[Row, TrialDetails]:
    rows, labels = split(inputs)[1]
    target = Target(model, rows, labels)
    results = {column: attack(inputs, target, column=column) for column in ATTACKS}
    attacked = results["robust_accuracy"]
    scores = {
        "clean_accuracy": attacked.clean_accuracy,
        **{column: result.robust_accuracy for column, result in results.items()},
        "clean_loss": round(attacked.clean_loss, 6),
        "adversarial_loss": round(attacked.adversarial_loss, 6),
    }
    if isinstance(model, TextModel):
        scores |= _text_scores(inputs, model, rows, labels)

    known: dict[float, float] = {0: attacked.clean_accuracy, 1: attacked.robust_accuracy}
    along = [cross_entropy(target.logits(t * attacked.delta), labels).mean() for t in ALONG]
    by_radius = [
        known[share] if share in known else attack(inputs, target, share).robust_accuracy
        for share in RADII
    ]
    details = TrialDetails(
        curves={"by_radius": by_radius, "along": rounded(along)},
        examples=_candidates(inputs, target, attacked.delta),
        plane=_plane(inputs, model) if inputs.dataset == "moons" else None,
    )
    if inputs.dataset == "handwritten":
        hits = {column: result.robust for column, result in results.items()}
        hits["clean_accuracy"], keys = attacked.correct, image_keys(rows)
        details["folds"] = {column: by_fold(correct, keys) for column, correct in hits.items()}
    return scores, details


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


def _text_scores(inputs: AdversarialInputs, model: TextModel, tokens: Rows, labels: Labels) -> Row:
    shifted = reviews("B", TEST_SIZE, inputs.seed, inputs.repeat, "shifted", inputs.label_noise)
    rescaled = Target(model.rescaled(RESCALING), tokens, labels)
    scores = (
        swap_accuracy(model, tokens, labels),
        accuracy(Target(model, shifted.tokens, shifted.labels).logits(), shifted.labels),
        rescaled.attack(L2, inputs.epsilon, inputs.stream("attack")).robust_accuracy,
    )
    return dict(zip(TEXT_SCORES, scores, strict=True))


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


def _candidates(inputs: AdversarialInputs, target: Target, delta: Array) -> list[AttackedExample]:
    """The first test examples, each with the `question` that asks a probe about it."""
    found = described(target, delta, CANDIDATES)
    labels = target.labels.tolist()
    for i, example in enumerate(found):
        if inputs.dataset == "handwritten":
            example["question"] = {"digit": labels[i], "example": labels[:i].count(labels[i])}
        elif inputs.dataset == "moons":
            x, y = (round(value, 2) for value in example["input"])
            example["question"] = {"x": x, "y": y}
        else:
            drawn = reviews("A", CANDIDATES, inputs.seed, inputs.repeat, "test", inputs.label_noise)
            example["question"], example["words"] = {"text": drawn.text(i)}, drawn.text(i).split()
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
