"""What agreement says about a test source without labels, and how right it was once they show."""

from ...labkit.claims import Findings, effect, note
from ...labkit.comparisons import NEGLIGIBLE
from ...labkit.on_the_line import ID, OOD
from ...labkit.series import Series
from ...labkit.trial import Json
from .estimates import ESTIMATE, FEWEST_PAIRS, LEAST_R2, estimated

ESTIMATED = note(
    "line.estimated",
    "Models that learnt from {size:,} texts score {id:.0%} on {train}. Without labels, their "
    "agreement suggests {estimate:.0%} on {test}. Such estimates often run several points high.",
)
REVEALED = note(
    "line.revealed",
    "Agreement put accuracy on {test} at {estimate:.0%}, with {size:,} training texts. The labels "
    "say {ood:.0%}.",
)
ERROR = note(
    "line.estimate_error",
    "Over all the models, the estimate misses by {error:.1f} points on average. Assuming that "
    "accuracy does not drop would miss by {naive:.1f}.",
)
TOO_HIGH = effect(
    "line.estimate_high",
    "The estimates are clearly too high, by {points:.1f} points. Where models make the same "
    "mistake, they still agree.",
)
TOO_LOW = effect("line.estimate_low", "The estimates are clearly too low, by {points:.1f} points.")
CHECK_PASSED = note(
    "line.agreement_holds",
    "The method's own check passes: how often two models agree on {train} predicts how often they "
    "agree on {test} (R² = {r2:.2f}). It cannot see mistakes that the models share, so passing "
    "is no guarantee.",
)
CHECK_FAILED = note(
    "line.agreement_fails",
    "The method's own check fails, so accuracy on {test} cannot be estimated without labels. The "
    "models' agreements need a rising line with an R² of {least:.2f}. Here R² is {r2:.2f}, and the "
    "slope {slope:z.2f}.",
)
TOO_FEW_PAIRS = note(
    "line.too_few_pairs",
    "Accuracy on {test} cannot be estimated yet: that takes {fewest} pairs of models that "
    "sometimes disagree, and by different amounts. More sizes or more kinds of model will give "
    "them.",
)
NOT_ESTIMATED = note(
    "line.not_estimated",
    "Mixtures and pretrained models get no estimate. The method holds only for models that learnt "
    "from {train} and nothing else.",
)


def estimate_findings(rows: Series, summary: Json, names: Json) -> Findings:
    line, error, known = summary["agreement"], summary["estimate_error"], estimated(rows)
    if line["pairs"] < FEWEST_PAIRS or line["r2"] is None:
        yield TOO_FEW_PAIRS(fewest=FEWEST_PAIRS, **names)
        if not rows.where(baseline=True):
            yield NOT_ESTIMATED(**names)
        return
    if not known:
        yield CHECK_FAILED(least=LEAST_R2, slope=line["slope"], r2=line["r2"], **names)
        return
    usual = known.where(baseline=True) or known
    size = max(usual.column("n_train"))
    largest = usual.where(n_train=size)
    if error is None:
        yield ESTIMATED(size=size, **largest.means(estimate=ESTIMATE, id=ID), **names)
    else:
        yield REVEALED(size=size, **largest.means(estimate=ESTIMATE, ood=OOD), **names)
        yield ERROR(error=100 * error["mean_absolute"], naive=100 * error["assuming_no_drop"])
        if (miss := usual.against(usual, ESTIMATE, OOD, NEGLIGIBLE)).sign:
            yield (TOO_HIGH if miss.sign > 0 else TOO_LOW)(points=100 * abs(miss.mean))
    yield CHECK_PASSED(r2=line["r2"], **names)
    if len(known) < len(rows):
        yield NOT_ESTIMATED(**names)
