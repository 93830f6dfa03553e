"""Switch the shortcut on one example. This runs in a worker."""

from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from ...data.shortcuts import Examples, asked
from ...errors import SettingsError
from ...i18n import N_, _
from ...labkit.fields import Settings, setting
from ...labkit.trial import Json, Weights
from ...ml.debiasing.ensemble import Ensemble
from .specimens import ranks_by_frequency, specimen
from .trial import SPECIMENS, DebiasInputs, opinions

Marker = Literal["entailment", "neutral", "contradiction"]
Kind = Literal["colour", "shape", "count", "size"]
Answer = Literal["usual", "second", "rare"]
MARKERS, KINDS, ANSWERS = get_args(Marker), get_args(Kind), get_args(Answer)
SWITCHES = {
    "indicator": ("marker",),
    "excluder": ("marker",),
    "dependent": ("marker", "flag"),
    "vqa": ("question", "answer"),
}


class Question(Settings):
    example: int = setting(
        0,
        N_("Example"),
        N_("Models get it blurred by noise, so one that looks easy may be hard."),
        ge=0,
        le=SPECIMENS - 1,
    )
    marker: Marker = setting(
        "entailment",
        N_("Marker word"),
        N_("Changing it leaves the right answer as it is."),
        labels={
            "entailment": N_("“Indeed” (entailment)"),
            "neutral": N_("“Also” (neutral)"),
            "contradiction": N_("“Actually” (contradiction)"),
        },
    )
    flag: bool = setting(
        False, N_("Flagged"), N_("In flagged training rows, the marker word was random.")
    )
    question: Kind = setting(
        "colour",
        N_("Ask about"),
        N_("Each kind of question has its own usual answer."),
        labels={
            "colour": N_("Colour"),
            "shape": N_("Shape"),
            "count": N_("Count"),
            "size": N_("Size"),
        },
    )
    answer: Answer = setting(
        "rare",
        N_("The scene shows"),
        N_("The scene is redrawn to show this answer, under the same noise."),
        labels={
            "usual": N_("The usual answer"),
            "second": N_("The second answer"),
            "rare": N_("The rare answer"),
        },
    )


def check(inputs: DebiasInputs, question: Question) -> None:
    allowed = ("example", *SWITCHES[inputs.task])
    message = _("The task {task} has no {name}. Its inputs are {names}.")
    errors = {
        name: message.format(task=inputs.task, name=name, names=", ".join(allowed))
        for name in question.model_dump(exclude_defaults=True)
        if name not in allowed
    }
    if errors:
        raise SettingsError(errors)


def _switched(inputs: DebiasInputs, question: Question) -> Examples:
    # From the first repeat's test, so that models side by side are asked the same thing.
    row = inputs.model_copy(update={"repeat": 0}).draw("ood", SPECIMENS).one(question.example)
    if inputs.task == "vqa":
        rank = ranks_by_frequency(inputs)[ANSWERS.index(question.answer)]
        return asked(row, np.array([KINDS.index(question.question)]), np.array([rank]))
    flags = None if row.flags is None else np.array([int(question.flag)])
    return replace(row, keys=np.array([MARKERS.index(question.marker)]), flags=flags)


def ask(inputs: DebiasInputs, content: object, weights: Weights, question: Question) -> Json:
    row = _switched(inputs, question)
    model = Ensemble.of(inputs.sizes(row), weights["theta"])
    found = {name: rows[0] for name, rows in opinions(inputs, model, weights["table"], row).items()}
    return {
        **specimen(inputs, row, 0),
        "label": int(inputs.labels(row)[0]),
        "prediction": int(np.argmax(found["main"])),
        **found,
    }
