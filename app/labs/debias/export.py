"""The main model as it is downloaded, without the rest of its ensemble. Runs in a worker."""

from ...data.content import Content
from ...labkit.export import Exported
from ...labkit.trial import Weights
from ...ml.debiasing.ensemble import Ensemble
from .trial import DebiasInputs


def export(inputs: DebiasInputs, content: Content | None, weights: Weights) -> Exported:
    drawn = inputs.tests(content)
    tests = {f"{split}_accuracy": (rows.x, inputs.labels(rows)) for split, rows in drawn.items()}
    return Exported(Ensemble.of(inputs.sizes(drawn["id"]), weights["theta"]).net, tests)
