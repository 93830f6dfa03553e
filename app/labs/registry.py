"""Every experiment, in the order of the home page."""

import copyreg
from typing import Any

from ..labkit.experiment import Experiment
from . import retired  # noqa: F401  (It declares sentences that stored runs hold.)
from .adversarial.experiment import ADVERSARIAL
from .debias.experiment import DEBIAS
from .digits.experiment import AUGMENTATION, LABEL_NOISE, PREPROCESSING, SAMPLE_SIZE
from .line.experiment import LINE
from .model_table.experiment import MODEL_TABLE

_ALL: list[Experiment[Any]] = [
    LINE,
    MODEL_TABLE,
    SAMPLE_SIZE,
    AUGMENTATION,
    LABEL_NOISE,
    PREPROCESSING,
    DEBIAS,
    ADVERSARIAL,
]

EXPERIMENTS = {experiment.id: experiment for experiment in _ALL}


def _registered(id: str) -> Experiment[Any]:
    return EXPERIMENTS[id]


def _pickled_by_id(experiment: Experiment[Any]) -> Any:
    """A declaration holds lambdas, which cannot be pickled, but another process has its own."""
    if EXPERIMENTS.get(experiment.id) is experiment:
        return _registered, (experiment.id,)
    return experiment.__reduce_ex__(2)


copyreg.pickle(Experiment, _pickled_by_id)
