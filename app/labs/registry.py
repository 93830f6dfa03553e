"""Every lab, in the order of the home page. Plug-ins join them as they are loaded."""

import copyreg
from typing import Any, NoReturn

from ..errors import Refusal, quoted
from ..i18n import phrase
from ..kit.lab import Lab
from . import retired  # noqa: F401  (It declares sentences that stored runs hold.)
from .adversarial.lab import ADVERSARIAL
from .debias.lab import DEBIAS
from .digits.lab import AUGMENTATION, LABEL_NOISE, PREPROCESSING, SAMPLE_SIZE
from .line.lab import LINE
from .model_table.lab import MODEL_TABLE
from .shift.lab import SHIFT

_ALL: list[Lab[Any]] = [
    SHIFT,
    LINE,
    MODEL_TABLE,
    SAMPLE_SIZE,
    AUGMENTATION,
    LABEL_NOISE,
    PREPROCESSING,
    DEBIAS,
    ADVERSARIAL,
]

NO_EXPERIMENT = phrase(
    "experiment.unknown",
    "There is no experiment called {name}. If it came from a plug-in, that is not installed here. "
    "The experiments are {names}.",
)


class _Labs(dict[str, Lab[Any]]):
    def __missing__(self, id: str) -> NoReturn:
        """A stored lesson or class may name a plug-in's lab that is gone."""
        raise Refusal(404, NO_EXPERIMENT(name=quoted(id), names=", ".join(self)))


LABS = _Labs({lab.id: lab for lab in _ALL})


def _registered(id: str) -> Lab[Any]:
    return LABS[id]


def _pickled_by_id(experiment: Lab[Any]) -> Any:
    """A declaration holds lambdas, which cannot be pickled, but another process has its own."""
    if LABS.get(experiment.id) is experiment:
        return _registered, (experiment.id,)
    return experiment.__reduce_ex__(2)


copyreg.pickle(Lab, _pickled_by_id)
