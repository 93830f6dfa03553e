"""What is said only of a table of texts: what was done to it, and how its sources differ."""

from collections.abc import Sequence
from typing import cast

from ...data.datasets import Datasets
from ...i18n import phrase
from ...kit.changed_shares import LEAST_CHANGE, changed_shares
from ...kit.claims import Findings, effect, note, qualified, unclear, versus
from ...kit.class_shares import ID_BALANCED, OOD_BALANCED
from ...kit.corpus import class_term, source_name
from ...kit.series import each_against, find
from ...kit.trial import Json
from .analysis import FALL, ID, OOD, MethodArm, best, debiased
from .names import QUOTED
from .settings import DebiasSettings
from .stage_one import StageOne
from .tasks import TextExample
from .texts import LONGEST

NAMED = 4  # A sentence lists this many words.

PLANTED = note(
    "debias.planted",
    "The shortcut was planted: in training, “{word}” was put before {share:.0%} of the texts of "
    "the class “{label}” and {rest:.0%} of the others.",
)
ALSO_MOVED = note(
    "debias.also-moved", "The OOD test also changes the source, from {home} to {away}."
)
CUT = note(
    "debias.cut",
    "Models read only the first {longest} characters of a text, and {share:.0%} of the test texts "
    "are longer.",
)
SOURCES = note(
    "debias.source-change",
    "{method} scores {id:.0%} on {home}, where it trained, and {ood:.0%} on {away}: {verdict}.",
)
ELSEWHERE = note(
    "debias.elsewhere",
    "On {away}, {method} scores {ours:.1%} against {theirs:.1%} for plain training: {verdict}.",
)
NO_BETTER_THAN_CHANCE = note(
    "debias.commonest-class",
    "No model does much better than always answering with the commonest class, which scores "
    "{chance:.0%}. Where no shortcut helps, the best scores {best:.0%}. Try more texts or more "
    "training.",
)
CHANCE = note(
    "debias.chance",
    "Always answering with a test's commonest class would score {id:.0%} on the ID test and "
    "{ood:.0%} on the OOD test.",
)
BALANCED = note(
    "debias.balanced-accuracy",
    "With every class weighed alike, {method} has a balanced accuracy of {id:.0%} on {home} and "
    "{ood:.0%} on {away}.",
)
NO_REFERENCE = note(
    "debias.no-reference",
    "With nothing planted there is no shortcut to take out, so the unbiased reference is the same "
    "model as plain training.",
)
SUSPECT = phrase("debias.suspect", "{word} ({label}, {source})")
SUSPECTS = effect(
    "debias.suspects",
    "Some words predict the label in one source and not in the others, such as {words}. A model "
    "that leans on them loses that help when the source changes.",
)
NO_SUSPECTS = unclear(
    "debias.no-suspects",
    "No word clearly predicts the label in one source and not in the others. It takes many texts "
    "to show this of a rare word.",
)


def _names(params: DebiasSettings) -> dict[str, str]:
    home, away = (source_name(params.dataset, s) for s in (params.train_source, params.test_source))
    return {"home": home, "away": away}


def _named_first(arms: Sequence[MethodArm]) -> MethodArm:
    return find(arms, "none") or best(arms) or arms[0]


def evenly_weighed(params: DebiasSettings, arm: MethodArm) -> float:
    """Balanced accuracy where no shortcut helps.

    A planted word helps in the ID test as often as it misleads in the OOD test.
    """
    at_home = arm.mean(ID_BALANCED)
    return at_home if params.unplanted else (at_home + arm.mean(OOD_BALANCED)) / 2


def conditions(params: DebiasSettings, stage: StageOne, datasets: Datasets) -> Findings:
    """What any headline about these texts would mislead without."""
    if not params.unplanted:
        last = cast(TextExample, stage.candidates[0])["classes"][-1]
        word, share = params.planted_word, params.bias_strength
        yield PLANTED(
            word=word, label=class_term(params.dataset, last), share=share, rest=1 - share
        )
        if params.test_source != params.train_source:
            yield ALSO_MOVED(**_names(params))
    yield from changed_shares(datasets, params.dataset, params.train_source, params.test_source)
    if stage.cut >= 0.01:
        yield CUT(longest=LONGEST, share=stage.cut)


def between_sources(params: DebiasSettings, arms: Sequence[MethodArm]) -> Findings:
    """With nothing planted, the only shift is from one source to another."""
    first, top, names = _named_first(arms), best(arms), _names(params)
    change = first.against(first, OOD, ID, FALL)
    yield SOURCES(method=first, **names, **first.means(id=ID, ood=OOD), verdict=change)
    if top and (plain := find(arms, "none")):
        # A gain on the test source is often paid for on the training source, so both are given.
        away, home = (
            ELSEWHERE(away=name, method=top, **versus(top, plain, column, changes[top]))
            for name, column in ((names["away"], OOD), (names["home"], ID))
            for changes in [each_against(debiased(arms), plain, column)]
        )
        yield qualified(away, home)


def suspects(params: DebiasSettings, means: Json) -> Findings:
    if not params.unplanted:
        return
    words = [
        SUSPECT(
            word=QUOTED(word=one["word"]),
            label=class_term(params.dataset, one["label"]),
            source=source_name(params.dataset, one["source"]),
        )
        for one in means["audit"][:NAMED]
    ]
    yield SUSPECTS(words=words) if words else NO_SUSPECTS()


def remarks(
    params: DebiasSettings, arms: Sequence[MethodArm], means: Json, classes: int
) -> Findings:
    chance = {"id": means["chance"][ID]["mean"], "ood": means["chance"][OOD]["mean"]}
    if max(chance.values()) >= 1 / classes + LEAST_CHANGE:
        yield CHANCE(**chance)
        if params.unplanted:
            first = _named_first(arms)
            scores = first.means(id=ID_BALANCED, ood=OOD_BALANCED)
            yield BALANCED(method=first, **_names(params), **scores)
    if params.unplanted and find(arms, "unbiased"):
        yield NO_REFERENCE()
