"""What is measured of text models only: word swaps, another source, and a rescaled table."""

import numpy as np

from ...data.toy_reviews import ADJECTIVES, WORDS
from ...labkit.trial import Row
from ...ml.adversarial.attacks import Target
from ...ml.adversarial.inputs import PADDING, Rows
from ...ml.adversarial.network_models import TextModel
from ...ml.adversarial.norms import L2
from ...ml.losses import accuracy
from ...ml.network import Labels, forward
from .tasks import TEST_SIZE, AdversarialInputs, reviews

COLUMNS = ("swap_accuracy", "source_b_accuracy", "rescaled_robust_accuracy")
RESCALING = 10
NEUTRAL = ~np.isin(WORDS, ADJECTIVES)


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


def text_scores(inputs: AdversarialInputs, model: TextModel, tokens: Rows, labels: Labels) -> Row:
    shifted = reviews("B", TEST_SIZE, inputs.seed, inputs.repeat, "shifted", inputs.label_noise)
    rescaled = Target(model.rescaled(RESCALING), tokens, labels)
    scores = (
        swap_accuracy(model, tokens, labels),
        accuracy(Target(model, shifted.tokens, shifted.labels).logits(), shifted.labels),
        rescaled.attack(L2, inputs.epsilon, inputs.stream("attack")).robust_accuracy,
    )
    return dict(zip(COLUMNS, scores, strict=True))
