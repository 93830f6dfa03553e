"""What every experiment's analysis has in common."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ..data.datasets import Datasets
from ..i18n import N_
from .claims import note
from .fields import Settings, TrainingSettings
from .lab import Lab
from .parts import Analysis, Column, Result, Trained
from .trial import Json

S = TypeVar("S", bound=Settings)

DIVERGED = note(
    "diverged",
    "Training diverged for {count} of {total} models: the loss blew up instead of falling, so they "
    "have no scores. A lower learning rate usually cures this.",
)
ONE_REPEAT = note(
    "one-repeat",
    "One repeat cannot show how much the results vary, so a small difference may be chance.",
)
UNFINISHED = note(
    "unfinished",
    "So far {done:,} of {total:,} models are trained. The picture may still change, so the "
    "findings wait for the rest.",
)


def analyse(
    experiment: Lab[S],
    params: S,
    trained: Sequence[Trained],
    datasets: Datasets,
    planned: int = 0,
) -> Analysis:
    """With fewer models than are `planned`, it only says how far the run has come.

    The lab's notes are held back too: "no model here has a gate" may be untrue a second later.
    """
    analysis = experiment.summarise(params, trained, datasets)
    finished = len(trained) >= planned
    findings = [*analysis.findings] if finished else [UNFINISHED(done=len(trained), total=planned)]
    if diverged := sum(model.row["diverged"] for model in trained):
        place = 0 if diverged == len(trained) else 1
        findings.insert(place, DIVERGED(count=diverged, total=len(trained)))
    if finished and isinstance(params, TrainingSettings) and params.repeats == 1:
        findings.append(ONE_REPEAT())
    if (folds := analysis.folds) is None:
        folds = [model.details.get("folds", {}) for model in trained]
    return replace(analysis, findings=findings, folds=folds)


def result(
    experiment: Lab[S], params: Json, analysis: Analysis, *, finished: bool = True
) -> Result[S]:
    """Stored settings are not validated again, since a limit or a method may have gone."""
    settings = experiment.settings.model_construct(**params)
    read = experiment.result(settings, analysis.rows, analysis.summary, analysis.details, finished)
    return replace(read, headline=next(iter(analysis.findings), None))


def columns(experiment: Lab[Any]) -> dict[str, Column]:
    trained = {
        "repeat": Column(N_("Repeat"), "integer"),
        "diverged": Column(N_("Diverged"), "boolean"),
    }
    return {**experiment.columns, **(trained if experiment.training else {})}
