"""The built-in losses, and the reference that they are measured against."""

from ...i18n import N_
from ...kit.methods import LOSSES
from ...ml.debiasing import losses

__all__ = ["LOSSES", "PENALISED"]

PENALISED = "learned_mixin_h"

LOSSES.add(losses.plain, N_("Plain training"), id="none", work=1, debiases=False)
LOSSES.add(losses.reweight, N_("Reweighting"), work=1.1)
LOSSES.add(losses.bias_product, N_("Bias product"), work=1, mixes=True)
LOSSES.add(losses.learned_mixin, N_("Learned-mixin"), work=1.25, gated=True)
LOSSES.add(losses.learned_mixin, N_("Learned-mixin +H"), id=PENALISED, work=1.6, gated=True)
LOSSES.add(losses.group_dro, N_("Group DRO"), work=1.8, stateful=True, groups_only=True)
LOSSES.add(
    losses.plain, N_("Unbiased reference"), id="unbiased", work=1, debiases=False, split="unbiased"
)
