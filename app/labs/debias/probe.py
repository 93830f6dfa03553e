"""Switch the shortcut on one example, and ask a plain and a debiased model side by side."""

from dataclasses import replace
from typing import Literal, cast, get_args

import numpy as np

from ...data.shortcuts import CHANCE, Examples, with_questions
from ...errors import SettingsError
from ...i18n import N_, _
from ...labkit.cards import Bars, Block, Card, Gallery
from ...labkit.experiment import Probe, ProbeForm
from ...labkit.fields import Settings, setting
from ...labkit.series import model_names
from ...labkit.trial import Json, Weights
from ...ml.debiasing.ensemble import Ensemble
from .analysis import DebiasResult, method_arms
from .examples import KIND_NAMES, MARKER_WORDS, answers, readable
from .plan import data
from .settings import DebiasSettings
from .tasks import Example
from .trial import CANDIDATES, DebiasInputs, predictions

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
        le=CANDIDATES - 1,
    )
    marker: Marker = setting(
        "entailment",
        N_("Marker word"),
        N_("Changing it leaves the right answer as it is."),
    )
    flag: bool = setting(
        False, N_("Flagged"), N_("In flagged training rows, the marker word was random.")
    )
    question: Kind = setting(
        "colour",
        N_("Ask about"),
        N_("Each kind of question has its own usual answer."),
        labels=dict(zip(KINDS, KIND_NAMES, strict=True)),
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
    row = inputs.model_copy(update={"repeat": 0}).draw("ood", CANDIDATES).one(question.example)
    if inputs.task == "vqa":
        rank = inputs.ranks_by_frequency()[ANSWERS.index(question.answer)]
        return with_questions(row, np.array([KINDS.index(question.question)]), np.array([rank]))
    flags = None if row.flags is None else np.array([int(question.flag)])
    return replace(row, keys=np.array([MARKERS.index(question.marker)]), flags=flags)


def ask(inputs: DebiasInputs, content: object, weights: Weights, question: Question) -> Json:
    row = _switched(inputs, question)
    model = Ensemble.of(inputs.sizes(row), weights["theta"])
    found = {
        name: rows[0] for name, rows in predictions(inputs, model, weights["table"], row).items()
    }
    return {
        **inputs.example(row, 0),
        "label": int(inputs.labels(row)[0]),
        "prediction": int(np.argmax(found["main"])),
        **found,
    }


def show(answer: Json) -> list[Gallery]:
    names = answers(answer["task"], answer["key"], len(answer["main"]))

    def bars(which: str, label: str) -> Bars:
        return Bars(names, answer[which], label, answer["label"])

    right = answer["prediction"] == answer["label"]
    says = _("It answers “{answer}”: right.") if right else _("It answers “{answer}”: wrong.")
    cards = [
        Card(
            [*readable(cast(Example, answer)), bars("main", _("Main model"))],
            _("At test time"),
            says.format(answer=names[answer["prediction"]]),
            "good" if right else "bad",
        )
    ]
    if "bias" in answer:
        blocks: list[Block] = [bars("bias", _("Bias-only model"))]
        if "combined" in answer:
            label = _("Both combined, with the gate at {gate:.2f}").format(gate=answer["gate"])
            blocks.append(bars("combined", label))
        cards.append(Card(blocks, _("In training only"), _("None of this is used at test time.")))
    return [Gallery("", cards)]


def form(result: DebiasResult) -> ProbeForm | None:
    params, featured = result.params, result.details["featured"]
    if not featured:
        return None
    models = model_names(method_arms(params, result.rows))
    shown = featured["specimen"]
    key = shown["key"]
    if params.task == "vqa":
        prompt = _("Switch the scene between the usual and the rare answer. Which model follows?")
        place = data(params, 0).ranks_by_frequency().index((shown["answer"] - key) % 3)
        drawn: Json = {"question": KINDS[key], "answer": ANSWERS[place]}
    else:
        prompt = _("Change the marker word and nothing else. Which model changes its mind?")
        drawn = {"marker": MARKERS[key], "flag": shown["flag"]}
    first = {name: drawn[name] for name in SWITCHES[params.task]} | {"example": featured["index"]}
    title, labels = _("Switch the shortcut yourself"), {"marker": _marker_labels(params)}
    return ProbeForm(title, prompt, models, featured["pair"], first, labels=labels)


def _marker_labels(params: DebiasSettings) -> dict[str, str]:
    """What each marker word meant in training, which depends on how often it was right."""
    meaning = _("“{word}”: points to {answer}")
    if params.bias_strength < CHANCE:
        meaning = _("“{word}”: speaks against {answer}")
    if abs(params.bias_strength - CHANCE) < 0.01:
        meaning = _("“{word}”: says nothing of {answer}")
    return {
        marker: meaning.format(word=_(word), answer=_(marker))
        for marker, word in zip(MARKERS, MARKER_WORDS, strict=True)
    }


PROBE = Probe(Question, ask, show, form, check)
