"""The five kinds of method, and running a function of any of them."""

from collections.abc import Callable
from inspect import signature
from typing import NamedTuple

import numpy as np

from . import adversarial, debias, digits, returns
from .attempts import Attempt, Progress
from .files import Materials
from .slips import Function, Slip, _, blaming


class Kind(NamedTuple):
    parameters: tuple[str, ...]
    checked: Callable[[Function, type[Exception]], Function]
    run: Callable[[Function, Materials, Progress], Attempt]


KINDS = {
    "attack": Kind(("target", "ball"), returns.of_attack, adversarial.attack),
    "augmentation": Kind(("images", "labels", "rng"), returns.of_augmentation, digits.augmentation),
    "cleaner": Kind(("images", "labels", "probabilities"), returns.of_cleaner, digits.cleaner),
    "defence": Kind(("batches",), returns.of_defence, adversarial.defence),
    "loss": Kind(("batch",), returns.of_loss, debias.loss),
}


def first_line(kind: str) -> str:
    return f"def {kind}({', '.join(KINDS[kind].parameters)}):"


def attempt(
    function: Function,
    materials: Materials,
    error: type[Exception],
    progress: Progress | None = None,
) -> Attempt:
    """A slip is raised as an `error` at the function. Its own exceptions pass through."""
    kind = KINDS[materials.kind]
    with blaming(function, error), np.errstate(all="ignore"):
        try:
            signature(function).bind(*kind.parameters)
        except TypeError:
            problem = _("takes the wrong arguments. It must begin as `{line}` does.")
            raise Slip(problem.format(line=first_line(materials.kind))) from None
        return kind.run(kind.checked(function, error), materials, progress or (lambda *steps: None))
