"""What training on a mixture does, and why it lies where it does."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...i18n import Argument, Message
from ...kit.claims import Findings, effect, note, qualified
from ...kit.comparisons import Comparison
from ...kit.on_the_line import NOTABLE, ROBUSTNESS
from ...kit.trial import Json
from .evidence import Evidence, gains

RAISED = effect(
    "line.raised",
    "Models trained on {train} alone fall near one line (R² = {r2:.2f}). Training on {mixture} "
    "lifts them off it, and raises accuracy on {test} by {most:.0f} points.",
)
RAISED_RANGE = effect(
    "line.raised_range",
    "Models trained on {train} alone fall near one line (R² = {r2:.2f}). Other data lifts them off "
    "it: accuracy on {test} rises by {least:.0f} points with {weakest}, and by {most:.0f} with "
    "{strongest}.",
)
NOT_RAISED = note(
    "line.not_raised",
    "Models trained on {train} alone fall near one line (R² = {r2:.2f}). The best mixture, "
    "{mixture}, changes accuracy on {test} by {points:+z.1f} points: {verdict}.",
)
ALONG_THE_LINE = effect(
    "line.along",
    "Training on {mixtures} raises accuracy on {test}, but only by moving along the line.",
)
BELOW = effect("line.below", "Training on {mixtures} puts models below the line.")
OTHER_MIXTURE = note(
    "line.other_mixture",
    "Training on {mixture} changes accuracy on {test} by {points:+z.1f} points: {verdict}.",
)
HOLLOW = note(
    "line.hollow",
    "{mixture} lies {points:.0f} points above the line, with no clear gain on {test}. A lower "
    "accuracy on {train} lowers what the line expects, and helps nobody.",
)
NOT_OOD = note(
    "line.not_ood",
    "Mixtures that hold {test} are no longer out of distribution on it, so they say nothing about "
    "robustness. With {mixture}, accuracy there changes by {points:+z.1f} points.",
)
GAIN = note(
    "line.gain",
    "Against as many texts from {train} alone, {mixture} changes accuracy by {ood:+z.1f} points on "
    "{test} and by {id:+z.1f} on {train}.",
)
BOUGHT = effect(
    "line.bought",
    "Part of that mixture's effective robustness comes from doing worse on {train}, which lowers "
    "what the line expects. So read the raw gain too.",
)
NEAREST = note(
    "line.nearest_control",
    "No model of the same kind and size learnt from {train} alone, so the nearest one stands in, "
    "and part of a change may come from that.",
)


@dataclass(frozen=True)
class MixtureEffect:
    """What one mixture does. `rise` is its `height` above the line, less that of its controls.

    The rise is the gain in OOD accuracy, plus whatever a loss of ID accuracy takes off the line.
    """

    name: Argument
    ood_gain: Comparison
    id_gain: Comparison
    height: Comparison
    rise: float

    @property
    def lifts(self) -> bool:
        """Whether it is above the line, and got there by doing better under the shift.

        Where the line misses the unmixed models too, being above it is not the mixture's doing.
        """
        return self.ood_gain.sign > 0 and self.height.sign > 0 and self.rise >= NOTABLE

    @property
    def sinks(self) -> bool:
        return self.ood_gain.sign < 0 and self.height.sign < 0 and self.rise <= -NOTABLE

    @property
    def slides(self) -> bool:
        """Whether it gains under the shift and yet stays on the line."""
        return self.ood_gain.sign > 0 and max(abs(self.height.mean), abs(self.rise)) < NOTABLE

    @property
    def bought(self) -> float:
        """The part of its height that comes from a clear loss of ID accuracy."""
        return self.rise - self.ood_gain.mean if self.id_gain.sign < 0 else 0

    @property
    def is_hollow(self) -> bool:
        """Whether it owes most of a notable height to that loss, and little to any gain."""
        height, gain = self.height.mean, self.ood_gain
        return gain.sign <= 0 and height >= NOTABLE and self.bought > max(height / 2, gain.mean)

    @property
    def points(self) -> float:
        return 100 * self.ood_gain.mean


def effects(
    evidence: Evidence, labels: Iterable[str], terms: Mapping[str, Argument]
) -> list[MixtureEffect]:
    """Those of these mixtures that have controls, ranked by their gain in OOD accuracy."""
    found = []
    for label in filter(evidence.ood_gain.__contains__, labels):
        rises = gains(evidence.mixed[label], evidence.controls, ROBUSTNESS)
        height = evidence.by_mixture.get(label, Comparison(0, 0))  # There may be no line.
        judged = evidence.ood_gain[label], evidence.id_gain[label], height
        found.append(MixtureEffect(terms[label], *judged, float(rises.mean()) if len(rises) else 0))
    return sorted(found, key=lambda mixture: -mixture.points)


def against_controls(finding: Message, evidence: Evidence, names: Json) -> Message:
    return finding if evidence.matched else qualified(finding, NEAREST(**names))


def headline(mixtures: Sequence[MixtureEffect], line: Json) -> Message:
    if not (lifted := [one for one in mixtures if one.lifts]):
        best = mixtures[0]
        return NOT_RAISED(mixture=best.name, points=best.points, verdict=best.ood_gain, **line)
    strongest, weakest = lifted[0], lifted[-1]
    if round(weakest.points) == round(strongest.points):
        return RAISED(mixture=[one.name for one in lifted], most=strongest.points, **line)
    ends = {"weakest": weakest.name, "strongest": strongest.name}
    return RAISED_RANGE(least=weakest.points, most=strongest.points, **ends, **line)


def others(mixtures: Sequence[MixtureEffect], names: Json) -> Findings:
    """What the mixtures that the headline passes over did, and where a height misleads."""
    if along := [one.name for one in mixtures if one.slides]:
        yield ALONG_THE_LINE(mixtures=along, **names)
    if below := [one.name for one in mixtures if one.sinks]:
        yield BELOW(mixtures=below)
    rest = [one for one in mixtures if not (one.lifts or one.slides or one.sinks)]
    if rest and any(one.lifts for one in mixtures):
        best = rest[0]
        yield OTHER_MIXTURE(mixture=best.name, points=best.points, verdict=best.ood_gain, **names)
    if hollow := [one for one in mixtures if one.is_hollow]:
        one = max(hollow, key=lambda one: one.height.mean)
        yield HOLLOW(mixture=one.name, points=100 * one.height.mean, **names)


def raw_gain(best: MixtureEffect, names: Json, *, rising: bool) -> Findings:
    yield GAIN(mixture=best.name, ood=best.points, id=100 * best.id_gain.mean, **names)
    if rising and best.lifts and best.bought > 0:
        yield BOUGHT(**names)
