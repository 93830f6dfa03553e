"""Attack one input of a student's choice, under a fragile and a robust model side by side."""

import string
from typing import cast

import numpy as np

from ...data.toy_reviews import WORDS
from ...errors import SettingsError
from ...i18n import N_, _
from ...labkit.cards import Gallery
from ...labkit.experiment import Probe, ProbeForm
from ...labkit.fields import Settings, setting
from ...labkit.series import model_names
from ...labkit.trial import Json, Weights
from ...ml.adversarial.attacks import Target
from ...ml.adversarial.inputs import PADDING, Rows, Sentences
from .analysis import AdversarialResult, defences
from .evaluation import AttackedExample, described, margins
from .examples import card
from .tasks import TASKS, AdversarialInputs, split, untrained

NEARBY = 15  # The grid of answers around a point has this many cells each way.
PROMPTS = {
    "handwritten": N_(
        "Pick a digit and drag ε up from 0. Which model changes its answer first? In δ, blue adds "
        "ink and orange takes it away."
    ),
    "toy_reviews": N_("Type a review and drag ε. The attack moves the vectors; no word changes."),
    "moons": N_("Move the point and drag ε. A model is fooled once its boundary enters the ball."),
}


class Question(Settings):
    epsilon: float = setting(
        0.15, N_("Radius ε"), N_("How far the attack may move this input."), step=0.01, ge=0, le=2
    )
    digit: int = setting(3, N_("Digit"), N_("Which digit to attack."), ge=0, le=9)
    example: int = setting(
        0, N_("Handwriting"), N_("Which of that digit's test images to use."), ge=0, le=19
    )
    text: str = setting(
        "The soup was tasty. Our waiter was slow.",
        N_("Review"),
        N_("The attack tries to change the model's own answer."),
        widget="text",
        max_length=300,
    )
    x: float = setting(
        0.0, N_("Across"), N_("Where the point lies, from left to right."), step=0.01, ge=-2, le=3
    )
    y: float = setting(
        1.0, N_("Up"), N_("Where the point lies, from bottom to top."), step=0.01, ge=-2, le=2
    )


def check(inputs: AdversarialInputs, question: Question) -> None:
    if inputs.dataset == "toy_reviews" and not question.text.split():
        raise SettingsError({"text": _("Type a review of at least one word.")})


def _tokens(words: list[str]) -> Rows:
    bare = (word.lower().strip(string.punctuation) for word in words)
    return np.array([[WORDS.index(word) if word in WORDS else PADDING for word in bare]])


def ask(inputs: AdversarialInputs, content: object, weights: Weights, question: Question) -> Json:
    """A digit has its true label. For a review or a point, the model's own answer stands in."""
    model = untrained(inputs).with_theta(weights["theta"])
    more: Json = {}
    if inputs.dataset == "handwritten":
        images, labels = split(inputs)[1]
        matching = images[labels == question.digit]
        target = Target(
            model, matching[[question.example % len(matching)]], np.array([question.digit])
        )
    else:
        if inputs.dataset == "moons":
            rows = np.array([[question.x, question.y]], np.float32)
            more["side"] = side = max(2, 2.4 * question.epsilon)
            offsets = ((np.arange(NEARBY) + 0.5) / NEARBY - 0.5) * side
            around = margins(model, question.x + offsets, question.y + offsets)
            more["nearby"] = (around > 0).astype(int).tolist()
        else:
            more["words"] = question.text.split()
            rows = _tokens(more["words"])
        target = Target(model, rows, np.zeros(1, int))
        target.labels = target.logits().argmax(axis=1)
    if isinstance(target.clean, Sentences):
        more["known"] = (target.clean.tokens[0] != PADDING).tolist()
    attacked = target.attack(TASKS[inputs.dataset].norm, question.epsilon, inputs.stream("probe"))
    answer = described(target, attacked.delta, 1)[0]
    return {"dataset": inputs.dataset, "epsilon": question.epsilon, **answer, **more}


def show(answer: Json) -> list[Gallery]:
    example = cast(AttackedExample, answer)
    return [Gallery("", [card(answer["dataset"], example, answer["epsilon"], bars=True)])]


def form(result: AdversarialResult) -> ProbeForm | None:
    params = result.params
    if not (arms := defences(params, result.rows)):
        return None
    example = next(iter(result.details["specimens"].values()))
    return ProbeForm(
        _("Attack a model yourself"),
        _(PROMPTS[params.dataset]),
        model_names(arms),
        result.details["pair"],
        {**example["question"], "epsilon": params.epsilon},
        {"epsilon": (0, max(TASKS[params.dataset].widest, params.epsilon))},
    )


PROBE = Probe(Question, ask, show, form, check)
