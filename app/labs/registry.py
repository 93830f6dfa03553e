"""Every experiment, in the order of the home page."""

import copyreg
from typing import Any

from ..kit.lab import Lab
from . import retired  # noqa: F401  (It declares sentences that stored runs hold.)
from .adversarial.experiment import ADVERSARIAL
from .debias.experiment import DEBIAS
from .digits.experiment import AUGMENTATION, LABEL_NOISE, PREPROCESSING, SAMPLE_SIZE
from .line.experiment import LINE
from .model_table.experiment import MODEL_TABLE

_ALL: list[Lab[Any]] = [
    LINE,
    MODEL_TABLE,
    SAMPLE_SIZE,
    AUGMENTATION,
    LABEL_NOISE,
    PREPROCESSING,
    DEBIAS,
    ADVERSARIAL,
]

LABS = {experiment.id: experiment for experiment in _ALL}


def _registered(id: str) -> Lab[Any]:
    return LABS[id]


def _pickled_by_id(experiment: Lab[Any]) -> Any:
    """A declaration holds lambdas, which cannot be pickled, but another process has its own."""
    if LABS.get(experiment.id) is experiment:
        return _registered, (experiment.id,)
    return experiment.__reduce_ex__(2)


copyreg.pickle(Lab, _pickled_by_id)
