"""What a run shows, in sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...data.datasets import Datasets
from ...i18n import Message, term
from ...kit.changed_shares import BALANCED, LEAST_CHANGE, changed_shares
from ...kit.claims import Findings, effect, no_effect, note, qualified, spoken_of
from ...kit.class_shares import ID_BALANCED, OOD_BALANCED
from ...kit.comparisons import compare
from ...kit.on_the_line import FALLING_LINE, ID, LOOSE, OOD
from ...kit.parts import Analysis
from ...kit.questions import Question, answers
from ...kit.series import Series, with_folds
from ...kit.trial import Json, Row
from . import agreement, mixture_findings, pretraining
from .analysis import Classifiers, Details, measured, needs_folds
from .evidence import Evidence
from .names import mixture_terms, source_term
from .presets import asks_about_mixtures
from .settings import MODEL_NAMES, WORD_MODELS, LineSettings
from .tasks import TOY

SMALL_TEST = 100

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
CHANGE = note(
    "line.change",
    "With {size:,} training texts, mean accuracy goes from {id:.0%} on {train} to {ood:.0%} on "
    "{test}: {verdict}.",
)
CHANGE_ON_LINE = note(
    "line.change_on_line",
    "With {size:,} training texts, mean accuracy goes from {id:.0%} on {train} to {ood:.0%} on "
    "{test}: {verdict}. The models fall near one line (R² = {r2:.2f}).",
)
CHANCE = note(
    "line.chance",
    "Always giving a test's commonest answer would score {id:.0%} on {train} and {ood:.0%} on "
    "{test}.",
)
CEILING = note(
    "line.ceiling",
    "A model that never saw the new adjectives can only guess at them. So its accuracy on {test} "
    "has a ceiling near {ceiling:.1%}, however much of {train} it reads.",
)
MODEL_APART = effect(
    "line.model_apart",
    "The kind of model matters here. Of those that make the line, {model} is furthest from it, at "
    "{points:+z.1f} points.",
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
    "The models trained on {train} do little or no better than always giving the commonest "
    "answer. That scores {chance:.0%}, and the best of them {best:.0%}. With so little skill to "
    "lose, there is no line to learn from.",
)
SOURCES_ALIKE = no_effect(
    "line.sources_alike",
    "These sources do not differ, as far as their texts can show. {train} and {test} use the same "
    "words, and neither test is clearly harder, so there is no shift to be robust to.",
)
FURTHEST_MODEL = note(
    "line.furthest_model",
    "Of the kinds of model that make the line, {model} is furthest from it, at {points:+z.1f} "
    "points.",
)


@dataclass(frozen=True)
class Run:
    """What the findings read.

    names: the two sources, as a sentence's {train} and {test}.
    shares: sentences on how the sources' class shares differ, if they do.
    """

    params: LineSettings
    rows: Sequence[Row]
    trained: Classifiers
    evidence: Evidence
    summary: Json
    details: Details
    names: Json
    shares: Sequence[Message]


def _without_mixtures(evidence: Evidence, r2: float, names: Json) -> Message:
    """Say where more training texts stop making a difference to either test, if they do."""
    by_size, largest = evidence.usual.by("n_train"), evidence.largest
    *smaller, level = sorted(by_size)
    shortfalls = [compare({n: by_size[n].minus(largest, c) for n in smaller}) for c in (ID, OOD)]
    while smaller and all(test[smaller[-1]].verdict == "none" for test in shortfalls):
        level = smaller.pop()
    heights = [one.mean for model, one in evidence.by_model.items() if model in WORD_MODELS]
    say, distance = (
        LINE_CLIMBS if level == max(by_size) else LINE_LEVELS_OFF,
        max(map(abs, heights)),
    )
    return say(distance=100 * distance, r2=r2, size=level, **largest.means(id=ID, ood=OOD), **names)


def _models(evidence: Evidence) -> Findings:
    heights = {model: evidence.by_model[model] for model in evidence.usual.by("model")}
    if len(heights) > 1:
        model = max(heights, key=lambda model: abs(heights[model].mean))
        say = MODEL_APART if heights[model].sign else FURTHEST_MODEL
        yield say(model=term(MODEL_NAMES[model]), points=100 * heights[model].mean)


def _at_largest(evidence: Evidence, names: Json) -> Json:
    largest = evidence.largest
    return {"size": largest.first["n_train"], **largest.means(id=ID, ood=OOD), **names}


def _shift(run: Run) -> Findings:
    """What models with some skill show about two sources that differ.

    The made-up shift is there by design, so what becomes of the line is the news. On real texts
    the change in accuracy comes first, unless something lifts models off the line, or the run asks
    about its mixtures.
    """
    params, evidence, summary, names = run.params, run.evidence, run.summary, run.names
    r2, terms = summary["r2"], mixture_terms(params)
    mixtures, on_test, _alone = (
        mixture_findings.effects(evidence, family, terms) for family in evidence.families
    )
    rising = r2 is not None and r2 >= LOOSE and summary["slope"] > 0

    found = list(pretraining.against_the_line(evidence, names)) if rising else []
    is_asked = asks_about_mixtures(params)
    has_news = bool(found) or (rising and any(is_asked or one.lifts for one in mixtures))
    if rising and mixtures:
        said = mixture_findings.headline(mixtures, {"r2": r2, **names})
        found.append(mixture_findings.against_controls(said, evidence, names))
    elif rising:
        found.append(_without_mixtures(evidence, r2, names))
    elif r2 is None:
        found.append(NO_LINE(**names))
    elif r2 >= LOOSE:
        found.append(FALLING_LINE(r2=r2, id=names["train"], ood=names["test"]))
    else:
        found.append(LOOSE_LINE(r2=r2, **names))
    if evidence.usual:
        change = {"verdict": evidence.change, **_at_largest(evidence, names)}
        if not run.shares and (params.dataset == TOY or has_news):
            found.append(CHANGE(**change))
        else:
            found.insert(0, CHANGE_ON_LINE(r2=r2, **change) if rising else CHANGE(**change))
    for best in on_test[:1]:
        said = mixture_findings.NOT_OOD(mixture=best.name, points=best.points, **names)
        said = mixture_findings.against_controls(said, evidence, names)
        found.insert(0 if is_asked else len(found), said)
    yield from found

    if summary["ceiling"] is not None:
        yield CEILING(ceiling=summary["ceiling"], **names)
    if rising:
        yield from _models(evidence)
        yield from mixture_findings.others(mixtures, names)
    if mixtures and evidence.matched:
        yield from mixture_findings.raw_gain(mixtures[0], names, rising=rising)


def _uneven_classes(evidence: Evidence, summary: Json, names: Json) -> Findings:
    """Accuracy alone misleads where one class is much of a test."""
    largest, chance = evidence.largest, summary["chance"]
    if largest and largest.first.get(OOD_BALANCED) is not None:
        even = largest.mean("balanced_chance")
        if max(chance.values()) - even >= LEAST_CHANGE:
            balanced = BALANCED(**largest.means(id=ID_BALANCED, ood=OOD_BALANCED), **names)
            yield qualified(balanced, CHANCE(**chance, **names))


def _lessons(run: Run) -> Findings:
    """Lessons are drawn only from models that beat chance, and from sources that differ."""
    params, evidence, summary, names = run.params, run.evidence, run.summary, run.names
    noisy = params.dataset == TOY and params.label_noise >= 0.45
    shifts, is_hidden = params.train_source != params.test_source, params.ood_labels == "hidden"

    if shifts and params.ood_labels != "used" and not evidence.at_chance:
        say = agreement.without_labels if is_hidden else agreement.beside_labels
        yield from say(Series.of(run.rows), summary, names)
    if not shifts:
        yield NO_SHIFT(**names)
    elif evidence.at_chance:
        if run.shares:  # Even a model that only guesses is moved by the shares.
            yield CHANGE(verdict=evidence.change, **_at_largest(evidence, names))
        best = max(one.mean(ID) for one in evidence.largest.by("model").values())
        yield AT_CHANCE(chance=summary["chance"]["id"], best=best, **names)
    elif is_hidden:
        pass  # Whatever else could be said needs the labels.
    elif evidence.usual and not (
        run.shares or run.details["sources_differ"] or evidence.shift.sign or evidence.change.sign
    ):
        yield SOURCES_ALIKE(**names)
        yield DROP(**_at_largest(evidence, names))
    elif not noisy:
        yield from _shift(run)
    if noisy:
        yield GUESSING(noise=params.label_noise)
    if not is_hidden:
        yield from pretraining.scores(evidence, names)


def findings(run: Run) -> Findings:
    headline, *others = _lessons(run)
    yield qualified(headline, *run.shares)
    yield from pretraining.language(run.params, run.trained)
    yield from _uneven_classes(run.evidence, run.summary, run.names)
    yield from others
    if one_class := sum(model.details["classes"] == 1 for model in run.trained):
        yield ONE_CLASS(count=one_class, total=len(run.rows))
    if (size := run.params.test_size) < SMALL_TEST:
        yield SMALL(size=size, points=100 / size)


def summarise(
    questions: Sequence[Question], params: LineSettings, trained: Classifiers, datasets: Datasets
) -> Analysis[Details]:
    rows, summary, details, evidence = measured(params, trained, datasets)
    sources = {"train": params.train_source, "test": params.test_source}
    names = {role: source_term(params.dataset, source) for role, source in sources.items()}
    is_hidden = params.ood_labels == "hidden"
    shares = [] if is_hidden else changed_shares(datasets, params.dataset, **sources)
    run = Run(params, with_folds(rows, trained), trained, evidence, summary, details, names, shares)
    found = answers(questions, params, run)
    terms = mixture_terms(params)
    mixtures = [(terms[label], one.rows) for label, one in evidence.mixed.items()]
    kinds = [index for one in evidence.pretrained.values() for index in one.rows]
    details["highlight"] = [*evidence.usual.rows, *kinds, *spoken_of(found[0], mixtures)]
    return Analysis(rows, summary, found, details, folds=None if needs_folds(params) else [])
