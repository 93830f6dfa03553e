"""What a run shows, in sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...data.datasets import Datasets
from ...i18n import Argument, Message, term
from ...labkit.claims import Findings, effect, no_effect, note, spoken_of
from ...labkit.comparisons import Comparison, compare
from ...labkit.experiment import Analysis
from ...labkit.on_the_line import FALLING_LINE, ID, LOOSE, NOTABLE, OOD, ROBUSTNESS
from ...labkit.series import Series, with_folds
from ...labkit.trial import Json, Row
from . import agreement, pretraining
from .analysis import Classifiers, Details, Evidence, gains, measured, needs_folds
from .names import mixture_terms, source_term
from .settings import MODEL_NAMES, WORD_MODELS, LineSettings
from .tasks import TOY

SMALL_TEST = 100
SMALLEST_SHIFT = 0.03  # Between sources with the same words, a smaller drop is put down to luck.

NO_SHIFT = no_effect(
    "line.no_shift",
    "Both tests come from {train}, so nothing shifts and every model lies on y = x. Test on "
    "another source to see a drop.",
)
NO_LINE = note(
    "line.no_line",
    "There is no line yet: it takes at least three models that differ in accuracy on {train}. More "
    "sizes or more kinds of model will give one.",
)
GUESSING = note(
    "line.guessing",
    "With {noise:.0%} of the labels flipped there is almost nothing to learn. Every model is close "
    "to guessing, so the line means little.",
)
LOOSE_LINE = note(
    "line.loose",
    "Accuracy on {train} says little about accuracy on {test} here: the models follow a line only "
    "loosely (R² = {r2:.2f}). Read distances from it with care.",
)
LINE_LEVELS_OFF = no_effect(
    "line.levels_off",
    "Every kind of model stays within {distance:.1f} points of one line on average "
    "(R² = {r2:.2f}). Beyond {size:,} training texts, more make no clear difference: accuracy is "
    "{id:.0%} on {train} and {ood:.0%} on {test}.",
)
LINE_CLIMBS = note(
    "line.climbs",
    "Every kind of model stays within {distance:.1f} points of one line on average "
    "(R² = {r2:.2f}). With {size:,} training texts, accuracy is {id:.0%} on {train} and {ood:.0%} "
    "on {test}.",
)
DROP = note(
    "line.drop",
    "With {size:,} training texts from {train}, the models average {id:.0%} on {train} and "
    "{ood:.0%} on {test}.",
)
CEILING = note(
    "line.ceiling",
    "A model that never saw the new adjectives can only guess at them. So its accuracy on {test} "
    "has a ceiling near {ceiling:.1%}, however much of {train} it reads.",
)
MODEL_APART = effect(
    "line.model_apart",
    "The kind of model matters here. Furthest from the line is {model}, at {points:+z.1f} points.",
)
BELOW = effect("line.below", "Training on {mixtures} puts models below the line.")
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
ONE_CLASS = note(
    "line.one_class",
    "{count} of {total} models drew training texts of one class only, so they give the same answer "
    "to everything.",
)
SMALL = note(
    "line.small_test",
    "Each test holds only {size} texts, so one text moves a point by {points:.1f} points.",
)
AT_CHANCE = no_effect(
    "line.at_chance",
    "The models trained on {train} do no better than always giving the commonest answer. That "
    "scores {chance:.0%}, and the best of them {best:.0%}. With no skill to lose, there is no line "
    "to learn from.",
)
SOURCES_ALIKE = no_effect(
    "line.sources_alike",
    "These sources do not differ, as far as their texts can show. {train} and {test} use the same "
    "words, and the models score alike on both, so there is no shift to be robust to.",
)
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
FURTHEST_MODEL = note(
    "line.furthest_model",
    "Of the kinds of model, {model} is furthest from the line, at {points:+z.1f} points.",
)


@dataclass(frozen=True)
class MixtureEffect:
    """What one mixture does. `height` is its effective robustness, less that of unmixed models."""

    name: Argument
    ood_gain: Comparison
    id_gain: Comparison
    height: float

    @property
    def lifts(self) -> bool:
        """Whether it is above the line, and got there by doing better under the shift."""
        return self.ood_gain.sign > 0 and self.height >= NOTABLE

    @property
    def points(self) -> float:
        return 100 * self.ood_gain.mean


def _mixtures(
    groups: Mapping[str, Series], unmixed: Series, names: Mapping[str, Argument]
) -> list[MixtureEffect]:
    """Judge these mixtures as one family, and rank them by their gain in OOD accuracy."""
    ood, id = (
        compare({label: gains(one, unmixed, column) for label, one in groups.items()})
        for column in (OOD, ID)
    )
    found = []
    for label, one in groups.items():
        # Where the line misses the unmixed models too, being above it is not the mixture's doing.
        above, over_control = one.values(ROBUSTNESS), gains(one, unmixed, ROBUSTNESS)
        height = float(min(above.mean(), over_control.mean())) if len(over_control) else 0.0
        found.append(MixtureEffect(names[label], ood[label], id[label], height))
    return sorted(found, key=lambda mixture: -mixture.points)


def _without_mixtures(by_size: dict[int, Series], summary: Json, names: Json) -> Message:
    """Say where more training texts stop making a difference, if they do."""
    *smaller, level = by_size
    largest = by_size[level]
    shortfalls = compare({size: by_size[size].minus(largest, OOD) for size in smaller})
    while smaller and shortfalls[smaller[-1]].verdict == "none":
        level = smaller.pop()
    heights = [one for model, one in summary["by_model"].items() if model in WORD_MODELS]
    distance = 100 * max(abs(one["mean"]) for one in heights)
    say = LINE_CLIMBS if level == max(by_size) else LINE_LEVELS_OFF
    return say(
        distance=distance, r2=summary["r2"], size=level, **largest.means(id=ID, ood=OOD), **names
    )


def _mixture_headline(mixtures: Sequence[MixtureEffect], line: Json) -> Message:
    if not (lifted := [one for one in mixtures if one.lifts]):
        best = mixtures[0]
        return NOT_RAISED(mixture=best.name, points=best.points, verdict=best.ood_gain, **line)
    strongest, weakest = lifted[0], lifted[-1]
    if round(weakest.points) == round(strongest.points):
        return RAISED(mixture=[one.name for one in lifted], most=strongest.points, **line)
    ends = {"weakest": weakest.name, "strongest": strongest.name}
    return RAISED_RANGE(least=weakest.points, most=strongest.points, **ends, **line)


def _models(usual: Series) -> Findings:
    kinds = usual.by("model")
    apart = compare({m: one.minus(usual, ROBUSTNESS) for m, one in kinds.items()}, NOTABLE)
    if len(kinds) > 1:
        model = max(kinds, key=lambda m: (abs(apart[m].sign), abs(apart[m].mean)))
        say = MODEL_APART if apart[model].sign else FURTHEST_MODEL
        yield say(model=term(MODEL_NAMES[model]), points=100 * kinds[model].mean(ROBUSTNESS))


def _other_mixtures(mixtures: Sequence[MixtureEffect], slope: float, names: Json) -> Findings:
    """What the mixtures that the headline passes over did, and where a height misleads."""
    if along := [one.name for one in mixtures if one.ood_gain.sign > 0 and not one.lifts]:
        yield ALONG_THE_LINE(mixtures=along, **names)
    if below := [one.name for one in mixtures if one.ood_gain.sign < 0 and one.height <= -NOTABLE]:
        yield BELOW(mixtures=below)
    idle = [one for one in mixtures if not one.ood_gain.sign]
    if idle and any(one.lifts for one in mixtures):
        best = idle[0]
        yield OTHER_MIXTURE(mixture=best.name, points=best.points, verdict=best.ood_gain, **names)
    hollow = [one for one in mixtures if one.ood_gain.sign <= 0 and one.id_gain.mean < 0 < slope]
    if hollow and (one := max(hollow, key=lambda one: one.height)).height >= NOTABLE:
        yield HOLLOW(mixture=one.name, points=100 * one.height, **names)


def _shift(params: LineSettings, evidence: Evidence, summary: Json, names: Json) -> Findings:
    """What models with some skill show about two sources that differ."""
    r2, by_size = summary["r2"], dict(sorted(evidence.usual.by("n_train").items()))
    groups, terms = dict(evidence.mixed), mixture_terms(params)
    groups.pop(params.named(params.train_source), None)
    trained_on_test = {label: groups.pop(label) for label in summary["not_ood"] if label in groups}
    mixtures = _mixtures(groups, evidence.controls, terms)
    rising = r2 is not None and r2 >= LOOSE and summary["slope"] > 0

    if rising:
        yield from pretraining.against_the_line(evidence, names)
    if rising and mixtures:
        yield _mixture_headline(mixtures, {"r2": r2, **names})
    elif rising:
        yield _without_mixtures(by_size, summary, names)
    elif r2 is None:
        yield NO_LINE(**names)
    else:
        tests = {"id": names["train"], "ood": names["test"]}
        yield FALLING_LINE(r2=r2, **tests) if r2 >= LOOSE else LOOSE_LINE(r2=r2, **names)

    if by_size and (mixtures or not rising):
        yield DROP(size=max(by_size), **by_size[max(by_size)].means(id=ID, ood=OOD), **names)
    for best in _mixtures(trained_on_test, evidence.controls, terms)[:1]:
        yield NOT_OOD(mixture=best.name, points=best.points, **names)
    if summary["ceiling"] is not None:
        yield CEILING(ceiling=summary["ceiling"], **names)
    if rising:
        yield from _models(evidence.usual)
        yield from _other_mixtures(mixtures, summary["slope"], names)
    if compared := [one for one in groups if one in summary["ood_gain"]]:
        label = max(compared, key=lambda one: summary["ood_gain"][one]["mean"])
        ood, id = (100 * summary[gain][label]["mean"] for gain in ("ood_gain", "id_gain"))
        yield GAIN(mixture=terms[label], ood=ood, id=id, **names)
        if rising and mixtures[0].lifts and mixtures[0].id_gain.sign < 0:
            yield BOUGHT(**names)


def _findings(
    params: LineSettings, rows: Sequence[Row], evidence: Evidence, summary: Json, details: Details
) -> Findings:
    """Lessons are drawn only from models that beat chance, and from sources that differ."""
    sources = {"train": params.train_source, "test": params.test_source}
    names = {role: source_term(params.dataset, source) for role, source in sources.items()}
    usual, largest = evidence.usual, evidence.largest
    noisy = params.dataset == TOY and params.label_noise >= 0.45
    shifts, is_hidden = params.train_source != params.test_source, params.ood_labels == "hidden"

    if shifts and params.ood_labels != "used" and not evidence.at_chance:
        yield from agreement.findings(Series.of(rows), summary, names)
    if not shifts:
        yield NO_SHIFT(**names)
    elif evidence.at_chance:
        best = max(one.mean(ID) for one in largest.by("model").values())
        yield AT_CHANCE(chance=summary["chance"]["id"], best=best, **names)
    elif is_hidden:
        pass  # Whatever else could be said needs the labels.
    elif (
        usual
        and not details["sources_differ"]
        and not usual.against(usual, ID, OOD, SMALLEST_SHIFT).sign
    ):
        yield SOURCES_ALIKE(**names)
        yield DROP(size=largest.first["n_train"], **largest.means(id=ID, ood=OOD), **names)
    elif not noisy:
        yield from _shift(params, evidence, summary, names)
    if noisy:
        yield GUESSING(noise=params.label_noise)
    if not is_hidden:
        yield from pretraining.scores(evidence, names)


def summarise(params: LineSettings, trained: Classifiers, datasets: Datasets) -> Analysis[Details]:
    rows, summary, details, evidence = measured(params, trained, datasets)
    found = list(_findings(params, with_folds(rows, trained), evidence, summary, details))
    found[1:1] = pretraining.language(params, trained)
    if one_class := sum(model.details["classes"] == 1 for model in trained):
        found.append(ONE_CLASS(count=one_class, total=len(rows)))
    if params.test_size < SMALL_TEST:
        found.append(SMALL(size=params.test_size, points=100 / params.test_size))
    names = mixture_terms(params)
    mixtures = [(names[label], one.rows) for label, one in evidence.mixed.items()]
    kinds = [index for one in evidence.pretrained.values() for index in one.rows]
    details["highlight"] = [*evidence.usual.rows, *kinds, *spoken_of(found[0], mixtures)]
    return Analysis(rows, summary, found, details, folds=None if needs_folds(params) else [])
