"""What the pretrained model and its control show."""

from statistics import fmean

from ...i18n import term
from ...kit.claims import Findings, effect, note
from ...kit.comparisons import compare
from ...kit.on_the_line import ID, NOTABLE, OOD, ROBUSTNESS
from ...kit.series import Series
from ...kit.trial import Json
from .analysis import Classifiers, configurations
from .embedded import PRETRAINED, SHUFFLED
from .evidence import Evidence, gains, most_like
from .settings import DATASETS, MODEL_NAMES, LineSettings

# The three real sites score about 95%, and French, German or Spanish about 30%.
LEAST_ENGLISH = 0.5

LIFTS = effect(
    "line.pretraining_lifts",
    "Pretraining lifts a model off the line. On the same texts of {train}, the pretrained model "
    "lies {points:.0f} points above it, and gains {gain:.0f} points on {test} over {other}.",
)
HEIGHT = note(
    "line.pretraining_height",
    "Against {other}, pretraining changes accuracy by {gain:+z.0f} points on {test} and by "
    "{id:+z.0f} on {train}. Its distance from the line is {points:+z.1f} points: {verdict}.",
)
NO_GAIN = note(
    "line.pretraining_no_gain",
    "The pretrained model lies {points:.0f} points above the line. But against {other}, it changes "
    "accuracy on {test} by {gain:+z.1f} points: {verdict}.",
)
CONTROL = note(
    "line.pretraining_control",
    "With its words shuffled, the same network has all its layers and none of its English. Its "
    "distance from the line is {points:+z.1f} points.",
)
EXTENDED = note(
    "line.extended",
    "The pretrained model reaches {id:.0%} on {train}, and no model of the line passes {most:.0%}. "
    "Beyond that, its height depends on the line staying straight.",
)
SCORES = note(
    "line.pretraining_scores",
    "{model}: {id:.0%} on {train} and {ood:.0%} on {test}, with {size:,} training texts.",
)
NOT_ENGLISH = note(
    "line.not_english",
    "The pretrained model knows only English, and the texts of {sources} do not look English: it "
    "knows {share:.0%} of their words. So its results here say little about pretraining.",
)


def against_the_line(evidence: Evidence, names: Json) -> Findings:
    """As with a mixture, being above the line counts only together with a raw gain."""
    usual, sizes = evidence.usual, evidence.usual.by("n_train")
    ours = evidence.pretrained.get(PRETRAINED, Series({}))
    # Only a model of the same size has learnt from the same texts.
    if rivals := most_like(ours.filter(lambda row: row["n_train"] in sizes), usual):
        height = evidence.by_model[PRETRAINED]
        gain = compare({OOD: gains(ours, rivals, OOD)})[OOD]
        said = {
            "points": 100 * height.mean,
            "gain": 100 * gain.mean,
            "other": term(MODEL_NAMES[rivals.first["model"]]),
            **names,
        }
        if height.sign <= 0:
            yield HEIGHT(id=100 * float(gains(ours, rivals, ID).mean()), verdict=height, **said)
        else:
            yield LIFTS(**said) if gain.sign > 0 else NO_GAIN(verdict=gain, **said)
    if control := evidence.pretrained.get(SHUFFLED):
        yield CONTROL(points=100 * control.mean(ROBUSTNESS))
    if ours:
        best, most = (max(one.mean(ID) for one in configurations(side)) for side in (ours, usual))
        if best > most + NOTABLE:
            yield EXTENDED(id=best, most=most, **names)


def scores(evidence: Evidence, names: Json) -> Findings:
    """These need no line."""
    for model, one in evidence.pretrained.items():
        largest = one.largest("n_train")
        size, means = largest.first["n_train"], largest.means(id=ID, ood=OOD)
        yield SCORES(model=term(MODEL_NAMES[model]), size=size, **means, **names)


def language(params: LineSettings, trained: Classifiers) -> Findings:
    read = [model.details["english"] for model in trained if "english" in model.details]
    tests = (
        {params.train_source: ID, params.test_source: OOD}
        if read and params.dataset not in DATASETS
        else {}
    )
    shares = {source: fmean(one[test] for one in read) for source, test in tests.items()}
    if foreign := {source: share for source, share in shares.items() if share < LEAST_ENGLISH}:
        yield NOT_ENGLISH(sources=list(foreign), share=fmean(foreign.values()))
