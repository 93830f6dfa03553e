"""What a run shows, in sentences."""

from collections.abc import Iterator, Sequence

from ...data.datasets import Datasets
from ...i18n import Message, phrase, term
from ...labkit.experiment import Analysis, Trained
from ...labkit.intervals import Estimate
from ...labkit.on_the_line import ID, LOOSE, NOTABLE, OOD, off_the_line
from ...labkit.series import Series
from ...labkit.trial import Json, Row
from .analysis import Details, baseline, measured
from .mixtures import spelt_out
from .settings import MODEL_NAMES, LineSettings
from .tasks import TOY
from .trial import TrialDetails

SMALL_TEST = 100

NO_SHIFT = phrase(
    "line.no_shift",
    "Both tests come from {train}, so nothing shifts and every model lies on y = x. Test on "
    "another source to see a drop.",
)
NO_LINE = phrase(
    "line.no_line",
    "There is no line yet: it takes at least three models that differ in accuracy on {train}. More "
    "sizes or more kinds of model will give one.",
)
GUESSING = phrase(
    "line.guessing",
    "With {noise:.0%} of the labels flipped there is almost nothing to learn. Every model is close "
    "to guessing, so the line means little.",
)
LOOSE_LINE = phrase(
    "line.loose",
    "Accuracy on {train} says little about accuracy on {test} here: the models follow a line only "
    "loosely (R² = {r2:.2f}). Read distances from it with care.",
)
LINE_LIFTED = phrase(
    "line.lifted",
    "Models trained on {train} alone fall near one line (R² = {r2:.2f}). Training on {mixture} "
    "lifts them {points:.0f} points above it.",
)
LINE_LIFTED_RANGE = phrase(
    "line.lifted_range",
    "Models trained on {train} alone fall near one line (R² = {r2:.2f}). Other data lifts them off "
    "it: {least:.0f} points with {weakest}, and {most:.0f} points with {strongest}.",
)
LINE_UNMOVED = phrase(
    "line.unmoved",
    "Models trained on {train} alone fall near one line (R² = {r2:.2f}). Mixing in {sources} does "
    "not clearly lift them off it.",
)
LINE_LEVELS_OFF = phrase(
    "line.levels_off",
    "Every kind of model stays within {distance:.1f} points of one line on average "
    "(R² = {r2:.2f}). Beyond {size:,} training texts, more make no clear difference: accuracy is "
    "{id:.0%} on {train} and {ood:.0%} on {test}.",
)
LINE_CLIMBS = phrase(
    "line.climbs",
    "Every kind of model stays within {distance:.1f} points of one line on average "
    "(R² = {r2:.2f}). With {size:,} training texts, accuracy is {id:.0%} on {train} and {ood:.0%} "
    "on {test}.",
)
DROP = phrase(
    "line.drop",
    "With {size:,} training texts from {train}, the models average {id:.0%} on {train} and "
    "{ood:.0%} on {test}.",
)
CEILING = phrase(
    "line.ceiling",
    "A model that never saw the new adjectives can only guess at them. So its accuracy on {test} "
    "has a ceiling near {ceiling:.1%}, however much of {train} it reads.",
)
MODELS_ALIKE = phrase(
    "line.models_alike",
    "The kind of model makes no clear difference to effective robustness. The highest is "
    "{model}, at {points:+z.1f} points.",
)
MODEL_APART = phrase(
    "line.model_apart",
    "The kind of model matters here. Furthest from the line is {model}, at {points:+z.1f} points.",
)
NO_LIFT = phrase(
    "line.no_lift",
    "Training on {mixtures} makes no clear difference: other data does not always help.",
)
UNSURE = phrase(
    "line.unsure",
    "Training on {mixtures} may help, but the lift is within chance. More repeats would tell.",
)
BELOW = phrase("line.below", "Training on {mixtures} puts models below the line.")
GAIN = phrase(
    "line.gain",
    "Against as many texts from {train} alone, {mixture} changes accuracy by {ood:+z.1f} points on "
    "{test} and by {id:+z.1f} on {train}.",
)
BOUGHT = phrase(
    "line.bought",
    "Part of that mixture's effective robustness comes from doing worse on {train}, which lowers "
    "what the line expects. So read the raw gain too.",
)
ONE_CLASS = phrase(
    "line.one_class",
    "{count} of {total} models drew training texts of one class only, so they give the same answer "
    "to everything.",
)
SMALL = phrase(
    "line.small_test",
    "Each test holds only {size} texts, so one text moves a point by {points:.1f} points.",
)


def summarise(
    params: LineSettings, trained: Sequence[Trained[TrialDetails]], datasets: Datasets
) -> Analysis[Details]:
    rows, summary, details = measured(params, [model.row for model in trained], datasets)
    names = {"train": params.named(params.train_source), "test": params.named(params.test_source)}
    if params.train_source == params.test_source:
        found = [NO_SHIFT(train=names["train"])]
    else:
        found = list(_shift(params, rows, summary, names))
    if one_class := sum(model.details["classes"] == 1 for model in trained):
        found.append(ONE_CLASS(count=one_class, total=len(rows)))
    if params.test_size < SMALL_TEST:
        found.append(SMALL(size=params.test_size, points=100 / params.test_size))
    return Analysis(rows, summary, found, details)


def _shift(
    params: LineSettings, rows: Sequence[Row], summary: Json, names: dict[str, str]
) -> Iterator[Message]:
    train, r2 = names["train"], summary["r2"]
    mixed = _mixed(summary["by_mixture"], train)
    control = summary["by_mixture"].get(train, {"mean": 0})["mean"]
    # Where the line misses the unmixed models too, being above it is not the mixture's doing.
    lifted = {n: e.mean for n, e in mixed.items() if off_the_line(e) > 0 and _beats(e, control)}
    by_size = dict(sorted(baseline(rows).by("n_train").items()))
    guessing = params.dataset == TOY and params.label_noise >= 0.45
    sound = not guessing and r2 is not None and r2 >= LOOSE

    if sound and lifted:
        yield _lift(train, r2, lifted)
    elif sound and mixed:
        sources = {source for mixture in params.mixtures for source in mixture}
        others = [params.named(source) for source in sorted(sources - {params.train_source})]
        yield LINE_UNMOVED(train=train, r2=r2, sources=others)
    elif sound:
        yield _along_the_line(by_size, summary, names)
    elif guessing:
        yield GUESSING(noise=params.label_noise)
    else:
        yield NO_LINE(train=train) if r2 is None else LOOSE_LINE(r2=r2, **names)

    if by_size and (mixed or not sound):
        yield DROP(size=max(by_size), **_accuracies(by_size[max(by_size)]), **names)
    if summary["ceiling"] is not None and not guessing:
        yield CEILING(ceiling=summary["ceiling"], **names)
    if sound:
        yield from _models(summary["by_model"])
        below = [name for name, e in mixed.items() if off_the_line(e) < 0 and e.mean < control]
        rest = {name: e for name, e in mixed.items() if name not in (*lifted, *below)}
        unsure = [name for name, e in rest.items() if _beats(e, control)]
        if unsure:
            yield UNSURE(mixtures=unsure)
        if lifted and (level := [name for name in rest if name not in unsure]):
            yield NO_LIFT(mixtures=level)
        if below:
            yield BELOW(mixtures=below)
    yield from _gains(summary, lifted, names)


def _mixed(means: Json, train: str) -> dict[str, Estimate]:
    return {spelt_out(name): Estimate(**e) for name, e in means.items() if name != train}


def _beats(robustness: Estimate, control: float) -> bool:
    return robustness.mean - max(control, 0) >= NOTABLE


def _accuracies(series: Series) -> dict[str, float]:
    return {"id": series.mean(ID), "ood": series.mean(OOD)}


def _lift(train: str, r2: float, lifted: dict[str, float]) -> Message:
    weakest, *_, strongest = sorted([*lifted, *lifted], key=lifted.__getitem__)
    least, most = 100 * lifted[weakest], 100 * lifted[strongest]
    if round(least) == round(most):
        return LINE_LIFTED(train=train, r2=r2, mixture=list(lifted), points=most)
    return LINE_LIFTED_RANGE(
        train=train, r2=r2, least=least, weakest=weakest, most=most, strongest=strongest
    )


def _along_the_line(by_size: dict[int, Series], summary: Json, names: dict[str, str]) -> Message:
    largest = max(by_size)
    top = _accuracies(by_size[largest])
    level = largest
    for size in reversed(by_size):
        reached = by_size[size].estimate(OOD)
        if reached is None or abs(top["ood"] - reached.mean) >= NOTABLE / 2:
            break
        level = size
    distance = 100 * max(abs(e["mean"]) for e in summary["by_model"].values())
    sentence = LINE_CLIMBS if level == largest else LINE_LEVELS_OFF
    return sentence(distance=distance, r2=summary["r2"], size=level, **top, **names)


def _models(by_model: Json) -> Iterator[Message]:
    means = {model: Estimate(**e) for model, e in by_model.items()}
    if len(means) > 1:
        apart = {model: abs(e.mean) for model, e in means.items() if off_the_line(e)}
        ranked = apart or {model: e.mean for model, e in means.items()}
        model = max(ranked, key=ranked.__getitem__)
        sentence = MODEL_APART if apart else MODELS_ALIKE
        yield sentence(model=term(MODEL_NAMES[model]), points=100 * means[model].mean)


def _gains(summary: Json, lifted: dict[str, float], names: dict[str, str]) -> Iterator[Message]:
    gains = {name: e.mean for name, e in _mixed(summary["ood_gain"], names["train"]).items()}
    if gains:
        best = max(gains, key=lambda name: (lifted.get(name, 0), gains[name]))
        at_home = _mixed(summary["id_gain"], names["train"])[best]
        yield GAIN(mixture=best, ood=100 * gains[best], id=100 * at_home.mean, **names)
        if best in lifted and off_the_line(at_home) < 0 < summary["slope"]:
            yield BOUGHT(train=names["train"])
