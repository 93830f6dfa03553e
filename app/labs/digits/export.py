"""A digit classifier as it is downloaded. Runs in a worker."""

from ...data.content import Content
from ...labkit.export import Exported
from ...labkit.trial import Weights
from ...ml.network import Network
from .tasks import DigitInputs, drawn, preprocessing, training_set
from .trial import widths


def export(inputs: DigitInputs, content: Content | None, weights: Weights) -> Exported:
    data, test, kept = training_set(inputs), drawn(inputs.draw)[1], ~weights["flagged"]
    preprocess = preprocessing(inputs, data)
    tests = {
        "train_accuracy": (preprocess(data.images[kept]), data.given[kept]),
        "test_accuracy": (preprocess(test.images), test.labels),
    }
    if inputs.method:
        tests["raw_test_accuracy"] = test.images, test.labels
    return Exported(Network.of(widths(inputs.hidden), weights["theta"]), tests)
