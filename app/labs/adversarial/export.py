"""A model as it is downloaded, with its test clean and attacked. Runs in a worker."""

from ...data import toy_reviews
from ...labkit.export import Exported, lines
from ...labkit.trial import Weights
from ...ml.adversarial.attacks import Target
from ...ml.adversarial.inputs import Sentences
from .evaluation import attack
from .tasks import AdversarialInputs, split, untrained


def export(inputs: AdversarialInputs, content: object, weights: Weights) -> Exported:
    model, (rows, labels) = untrained(inputs).with_theta(weights["theta"]), split(inputs)[1]
    clean, result = model.read(rows), attack(inputs, Target(model, rows, labels))
    # An example that is wrong already counts as a failure, even if the attack would mend it.
    attacked = clean.features + clean.pool(result.delta) * result.correct[:, None]
    tests = {"clean_accuracy": (clean.features, labels), "robust_accuracy": (attacked, labels)}
    if isinstance(clean, Sentences):
        more = {"embeddings": clean.embeddings, "words": lines(toy_reviews.WORDS)}
        return Exported(model.net, tests, more=more)
    return Exported(model.net, tests)
