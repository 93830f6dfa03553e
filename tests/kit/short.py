"""A short lab whose scores are planted, for testing what the kit derives, says and draws."""

from typing import Annotated, Literal

from shiftlab import kit, testing
from shiftlab.kit.trial import Outcome
from tests.labs.compute import NO_DATASETS

NAMES = {"plain": "Plain", "wide": "Wide <b>", "deep": "Deep"}
SCORES = {"moved": "Moved", "usual": "Usual"}


class Settings(kit.TrainingSettings):
    models: list[Literal["plain", "wide", "deep"]] = kit.several(
        list(NAMES), "Models", "Which.", labels=NAMES, main=True
    )
    sizes: list[Annotated[int, kit.Field(ge=1, le=1000)]] = kit.several([10], "Sizes", "How many.")
    noise: float = kit.share(0.1, "Noise", "How much.")


def trial(settings, model, size, rng):
    return {"moved": rng.uniform(0.4, 0.6) * (1 - settings.noise), "usual": rng.uniform(0.8, 0.9)}


def lab(*questions, **changes):
    declared = {
        "id": "short",
        "title": "Short",
        "settings": Settings,
        "trial": trial,
        "vary": {"model": "models", "size": "sizes"},
        "scores": SCORES,
        "questions": questions or [kit.Question("Which is best?")],
    }
    return kit.Lab(**declared | changes)


def run(lab, scores=None, **settings):
    """`scores` gives a row's (moved, usual) from its labels, or None if its model diverged."""
    if scores is None:
        return testing.compute(lab, settings, datasets=NO_DATASETS)

    def trainer(training, inputs, content):
        found = scores(inputs.values | {"repeat": inputs.repeat})
        return Outcome(dict(zip(SCORES, found or (None, None), strict=True)), {}, {}, not found)

    return testing.compute(lab, settings, datasets=NO_DATASETS, trainer=trainer)
