"""Single attacked examples and the plane of the moons, as plain JSON."""

from typing import Any

import numpy as np

from ...labkit.trial import Json
from ...ml.adversarial.attacks import Target
from ...ml.adversarial.model import Model
from ...ml.losses import softmax
from ...ml.network import Array
from .tasks import AdversarialInputs, reviews, split

SPECIMENS = 20
PLANE_X, PLANE_Y = np.linspace(-1.6, 2.6, 43), np.linspace(-1.2, 1.7, 30)
PLANE_POINTS = 200


def rounded(values: Array, digits: int = 3) -> Any:
    return (values.astype(float).round(digits) + 0.0).tolist()


def described(target: Target, delta: Array, count: int) -> list[Json]:
    """The first examples of `target`, before and after they are moved by `delta`."""
    before, after = softmax(target.logits()), softmax(target.logits(delta))
    x = target.clean.x
    return [
        {
            "label": int(target.labels[i]),
            "clean_prediction": int(before[i].argmax()),
            "attacked_prediction": int(after[i].argmax()),
            "clean_probabilities": rounded(before[i], 4),
            "attacked_probabilities": rounded(after[i], 4),
            # For a sentence, one length for each word stands in for the vectors.
            **(
                {"input": rounded(x[i]), "perturbation": rounded(delta[i])}
                if x.ndim == 2
                else {"word_shifts": rounded(np.linalg.norm(delta[i], axis=1))}
            ),
        }
        for i in range(count)
    ]


def specimens(inputs: AdversarialInputs, target: Target, delta: Array) -> list[Json]:
    """The first test examples, each with the `question` that asks a probe about it."""
    found = described(target, delta, SPECIMENS)
    labels = target.labels.tolist()
    for i, specimen in enumerate(found):
        if inputs.dataset == "handwritten":
            specimen["question"] = {"digit": labels[i], "example": labels[:i].count(labels[i])}
        elif inputs.dataset == "moons":
            x, y = (round(value, 2) for value in specimen["input"])
            specimen["question"] = {"x": x, "y": y}
        else:
            drawn = reviews("A", SPECIMENS, inputs.seed, inputs.repeat, "test", inputs.label_noise)
            specimen |= {"question": {"text": drawn.text(i)}, "words": drawn.text(i).split()}
    return found


def margins(model: Model, xs: Array, ys: Array) -> Array:
    """The second moon's logit less the first's, (len(ys), len(xs)). The boundary is at 0."""
    points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2).astype(np.float32)
    return np.diff(model.forward(model.read(points)).z).reshape(len(ys), len(xs))


def plane(inputs: AdversarialInputs, model: Model) -> Json:
    points, labels = split(inputs)[0]
    # Only values near the boundary decide where it is drawn, and the others are stored short.
    values = margins(model, PLANE_X, PLANE_Y).tolist()
    return {
        "margins": [[round(v, 1) if abs(v) < 5 else round(v) for v in row] for row in values],
        "points": rounded(points[:PLANE_POINTS], 2),
        "labels": labels[:PLANE_POINTS].tolist(),
    }
