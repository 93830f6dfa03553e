"""A model as it is downloaded, with its test clean and attacked. Runs in a worker."""

from ...data.content import Content
from ...labkit.export import Exported, lines
from ...labkit.trial import Weights
from ...ml.adversarial.attacks import Target
from ...ml.adversarial.inputs import Sentences
from .judging import attack
from .tasks import AdversarialInputs, data_of, untrained


def export(inputs: AdversarialInputs, content: Content | None, weights: Weights) -> Exported:
    model, data = untrained(inputs, content).with_theta(weights["theta"]), data_of(inputs, content)
    rows, labels = data.test
    clean, result = model.read(rows), attack(inputs, Target(model, rows, labels))
    # An example that is wrong already counts as a failure, even if the attack would mend it.
    attacked = clean.features + clean.pool(result.delta) * result.correct[:, None]
    tests = {"clean_accuracy": (clean.features, labels), "robust_accuracy": (attacked, labels)}
    tests["ood_accuracy"] = model.read(data.shifted[0]).features, data.shifted[1]
    if isinstance(clean, Sentences):
        more = {"embeddings": clean.embeddings, "words": lines(data.vocabulary)}
        return Exported(model.net, tests, more=more)
    return Exported(model.net, tests)
