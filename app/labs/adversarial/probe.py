"""Attack one input of a student's choice, under a fragile and a robust model side by side."""

from typing import cast

import numpy as np

from ...data.content import Content
from ...data.synthetic.toy_reviews import ADJECTIVES, WORDS
from ...errors import SettingsError
from ...i18n import N_, _
from ...kit.cards import Block, Card, Gallery, Span, Text
from ...kit.fields import Settings, setting
from ...kit.parts import Probe, ProbeForm
from ...kit.series import model_names
from ...kit.trial import Json, Weights
from ...ml.adversarial.attacks import Target
from ...ml.adversarial.inputs import PADDING, Rows
from ...ml.adversarial.network_models import TextModel
from ...ml.text import words
from . import texts
from .analysis import AdversarialResult, defences
from .data import Data
from .evaluation import CANDIDATES, AttackedExample, described, margins
from .examples import card, class_names
from .judging import attack, passes
from .tasks import NO_ATTACK, AdversarialInputs, Judge, data_of, split, untrained

NEARBY = 15  # The grid of answers around a point has this many cells each way.
ROUNDING = 0.0056  # The page asks about a test point by its coordinates to two decimals.
MOST_PASSES = 400  # A longer attack on the whole test would keep the student waiting.
TEXT_PROMPT = N_("Type a review and drag ε. The attack moves the vectors; no word changes.")
PROMPTS = {
    "handwritten": N_(
        "Pick a digit and drag ε up from 0. Which model changes its answer first? In δ, blue adds "
        "ink and orange takes it away."
    ),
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
    repeat: int | None = setting(
        None, N_("Repeat"), N_("Whose test images to use; by default the model's own."), ge=0, le=19
    )
    text: str = setting(
        "The soup was tasty. Our waiter was slow.",
        N_("Review"),
        N_("The attack tries to change the model's own answer."),
        widget="text",
        max_length=texts.MAX_TYPED,
    )
    x: float = setting(
        0.0, N_("Across"), N_("Where the point lies, from left to right."), step=0.01, ge=-2, le=3
    )
    y: float = setting(
        1.0, N_("Up"), N_("Where the point lies, from bottom to top."), step=0.01, ge=-2, le=2
    )


def check(inputs: AdversarialInputs, question: Question) -> None:
    if inputs.dataset not in PROMPTS and not question.text.split():
        raise SettingsError({"text": _("Type a review of at least one word.")})


def _bare(pieces: list[str]) -> list[str]:
    """Each piece of a review in lower case, without punctuation of any script."""
    return ["".join(words(piece)) for piece in pieces]


def _review(model: TextModel, text: str) -> tuple[Rows, Json]:
    bare = _bare(text.split())
    trained = [word for word, share in zip(WORDS, model.frequency, strict=True) if share]
    return np.array([WORDS.index(word) if word in WORDS else PADDING for word in bare]), {
        "words": text.split(),
        "known": [word in WORDS for word in bare],
        "trained": [word in trained for word in bare],
        "adjectives": [[word for word in some if word in trained] for some in ADJECTIVES],
    }


def _text(model: TextModel, data: Data, text: str) -> tuple[Rows, Json]:
    """The text is read whole. One that fits is padded like the test's rows, to be found there."""
    read = words(text)
    rows = texts.tokens([read], data.vocabulary, max(len(read), data.test[0].shape[1]))
    known = (model.read(rows).tokens[0, : len(read)] != PADDING).tolist()
    return rows[0], {"words": read, "known": known, "trained": known, "classes": list(data.classes)}


def ask(
    inputs: AdversarialInputs, content: Content | None, weights: Weights, question: Question
) -> Json:
    """A digit has its true label. For a review or a point, the model's own answer stands in."""
    if inputs.judge == NO_ATTACK:
        inputs = inputs.model_copy(update={"judge": Judge(attack="strong", epsilon=0)})
    model = untrained(inputs, content).with_theta(weights["theta"])
    repeat = inputs.repeat if question.repeat is None else question.repeat
    rows, labels = split(inputs.model_copy(update={"repeat": repeat}), content)[1]
    if inputs.dataset == "handwritten":
        matching = np.flatnonzero(labels == question.digit)
        place = matching[question.example % len(matching)]
        more: Json = {"trained_on": bool((split(inputs)[0][0] == rows[place]).all(axis=1).any())}
    else:
        if isinstance(model, TextModel) and content:
            row, more = _text(model, data_of(inputs, content), question.text)
        elif isinstance(model, TextModel):
            row, more = _review(model, question.text)
        else:
            row = np.array([question.x, question.y], np.float32)
            side = max(2, 2.4 * question.epsilon)
            offsets = ((np.arange(NEARBY) + 0.5) / NEARBY - 0.5) * side
            around = margins(model, question.x + offsets, question.y + offsets)
            more = {"side": side, "nearby": (around > 0).astype(int).tolist()}
        rows, place = _among(rows, row)
        labels = Target(model, rows, labels).logits().argmax(axis=1)
    # At the run's radius, a test example is attacked along with the whole test, as it was in the
    # run. Alone it would get another random start, and might end otherwise than in the gallery.
    if question.epsilon != inputs.attack_radius or passes(inputs.judge) > MOST_PASSES:
        rows, labels, place = rows[[place]], labels[[place]], 0
    delta = attack(inputs, Target(model, rows, labels), question.epsilon).delta
    [answer] = described(Target(model, rows[[place]], labels[[place]]), delta[[place]], 1)
    if "words" in more:
        answer["word_shifts"] = answer["word_shifts"][: len(more["words"])]
    ball = {"epsilon": question.epsilon, "norm": inputs.attack_norm.name}
    return {"dataset": inputs.dataset, **ball, **answer, **more}


def _among(test: Rows, row: Rows) -> tuple[Rows, int]:
    """The test and the row's place in it, if the gallery could show the row. Else the row alone."""
    for place, candidate in enumerate(test[:CANDIDATES]):
        if candidate.shape == row.shape and np.allclose(candidate, row, rtol=0, atol=ROUNDING):
            return test, place
    return row[None], 0


def show(answer: Json) -> list[Gallery]:
    example = cast(AttackedExample, answer)
    norm, classes = answer["norm"], answer.get("classes", ())
    shown = card(
        answer["dataset"], example, answer["epsilon"], norm=norm, classes=classes, bars=True
    )
    typed = set(_bare(answer.get("words", [])))
    if "adjectives" in answer and not any(map(typed.intersection, answer["adjectives"])):
        shown = _unread(answer, shown.blocks[0])
    note = _("This model was trained on this very image.") if answer.get("trained_on") else None
    return [Gallery("", [shown], note)]


def _unread(answer: Json, review: Block) -> Card:
    """Without an adjective that it knows, a model only guesses, and no attack says anything."""
    title = _("The model knows none of these words")
    if any(answer["trained"]):
        title = _("The model knows no word here that says how the food was")
    offers = [
        Text([Span(f"{word} ", "offer") for word in known], name)
        for known, name in zip(answer["adjectives"], class_names("toy_reviews"), strict=True)
    ]
    caption = _("So its answer would be a guess. Tap a word that it knows to add it.")
    return Card([review, *offers], title, caption)


def form(result: AdversarialResult) -> ProbeForm | None:
    params = result.params
    if not (arms := defences(params, result.rows)):
        return None
    example = next(iter(result.details["specimens"].values()))
    return ProbeForm(
        _("Attack a model yourself"),
        _(PROMPTS.get(params.dataset, TEXT_PROMPT)),
        model_names(arms),
        result.details["pair"],
        {**example["question"], "epsilon": params.attack_radius},
        {"epsilon": (0, params.widest_attack)},
        # Each repeat has its own test images, and models side by side must get the same one.
        fixed={"repeat": result.rows[result.details["pair"][0]]["repeat"]},
    )


def drift(inputs: AdversarialInputs) -> float:
    """These methods follow the sign or the direction of quantities as small as a rounding error."""
    return 0.05 if inputs.method in ("smart", "vat", "llr") else 0


PROBE = Probe(Question, ask, show, form, check, drift)
