"""The methods and the reference that they are measured against."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from ...i18n import N_
from ...ml.debiasing import losses


@dataclass(frozen=True)
class Method:
    """work: how many plain steps one step takes as long as, to estimate a run's cost.
    debiases: it trains beside the bias-only model.
    mixes: it adds that model's log-probabilities to its own.
    gated: it learns how much of them to add.
    stateful: `loss` takes all the training labels and log b, and makes a loss with a memory.
    groups_only: it uses that model only to group the rows, which smoothing cannot change.
    split: what it trains on.
    """

    name: str
    loss: Callable[..., Any]
    work: float = 1
    debiases: bool = False
    mixes: bool = False
    gated: bool = False
    stateful: bool = False
    groups_only: bool = False
    split: str = "train"


METHODS: dict[str, Method] = {
    "none": Method(N_("Plain training"), losses.plain),
    "reweight": Method(N_("Reweighting"), losses.reweight, 1.1, debiases=True),
    "bias_product": Method(N_("Bias product"), losses.bias_product, debiases=True, mixes=True),
    "learned_mixin": Method(
        N_("Learned-mixin"), losses.learned_mixin, 1.25, debiases=True, mixes=True, gated=True
    ),
    "learned_mixin_h": Method(
        N_("Learned-mixin +H"), losses.learned_mixin, 1.6, debiases=True, mixes=True, gated=True
    ),
    "group_dro": Method(
        N_("Group DRO"), losses.group_dro, 1.8, debiases=True, stateful=True, groups_only=True
    ),
    "unbiased": Method(N_("Unbiased reference"), losses.plain, split="unbiased"),
}
NAMES = {key: method.name for key, method in METHODS.items()}

if TYPE_CHECKING:
    MethodId = str
else:
    MethodId = Literal[tuple(METHODS)]
