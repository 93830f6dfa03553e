"""Every experiment, in the order of the home page."""

from typing import Any

from ..labkit.experiment import Experiment
from . import retired  # noqa: F401  (It declares sentences that stored runs hold.)
from .adversarial.experiment import ADVERSARIAL
from .debias.experiment import DEBIAS
from .digits.experiment import AUGMENTATION, LABEL_NOISE, SAMPLE_SIZE
from .line.experiment import LINE
from .model_table.experiment import MODEL_TABLE

_ALL: list[Experiment[Any]] = [
    LINE,
    MODEL_TABLE,
    SAMPLE_SIZE,
    AUGMENTATION,
    LABEL_NOISE,
    DEBIAS,
    ADVERSARIAL,
]

EXPERIMENTS = {experiment.id: experiment for experiment in _ALL}
