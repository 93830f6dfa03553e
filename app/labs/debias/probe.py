"""Switch an example's shortcut or type an example, and ask two models side by side."""

import re
from dataclasses import replace
from typing import Any, Literal, cast, get_args

import numpy as np

from ...data.content import Content
from ...errors import Reason, SettingsError
from ...i18n import N_, _
from ...kit.cards import Bars, Block, Card, Gallery, Tone
from ...kit.fields import Settings, setting
from ...kit.parts import Probe, ProbeForm
from ...kit.reasons import refused
from ...kit.series import model_names
from ...kit.trial import Json, Weights
from ...ml.debiasing.ensemble import Ensemble
from ...ml.text import words
from .analysis import DebiasResult, method_arms
from .examples import known_words, readable
from .names import KIND_NAMES, MARKER_WORDS, answers, partner
from .settings import DebiasSettings
from .shortcuts import CHANCE, Examples, with_questions
from .tasks import WORDED, AnyExample, Rows, TextExample, ranks_by_frequency
from .texts import TOYS, Worded
from .trial import CANDIDATES, DebiasInputs, predictions

LONGEST = 500  # characters in each box
Marker = Literal["entailment", "neutral", "contradiction"]
Kind = Literal["colour", "shape", "count", "size"]
Answer = Literal["usual", "second", "rare"]
MARKERS, KINDS, ANSWERS = get_args(Marker), get_args(Kind), get_args(Answer)
SWITCHES = {
    "indicator": ("marker",),
    "excluder": ("marker",),
    "dependent": ("marker", "flag"),
    "vqa": ("question", "answer"),
    "overlap": ("premise", "hypothesis"),
    "distractor": ("query", "passage"),
    "answer_type": ("query", "passage"),
    "texts": ("text",),
}
_PROMPTS = {
    "overlap": N_("Swap the two people, or add “never” to the premise. Which model notices?"),
    "distractor": N_("Write a sentence that sounds like the question. Which model falls for it?"),
    "answer_type": N_("Move the person's name to another sentence. Which model follows it?"),
    "texts": N_("Type a text, then add or remove one word. Which model changes its mind?"),
}


def _box(label: str, help: str) -> Any:
    return setting("", label, help, widget="text", max_length=LONGEST)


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
    premise: str = _box(N_("Premise"), N_("What is taken to be true, in English."))
    hypothesis: str = _box(N_("Hypothesis"), N_("What may or may not follow from it."))
    query: str = _box(N_("Question"), N_("What the model is asked, in English."))
    passage: str = _box(N_("Passage"), N_("A few sentences, of which the model picks one."))
    text: str = _box(N_("Your own text"), N_("The model reads only the words that it knows."))

    def typed(self, task: str) -> list[str]:
        """The texts of one row, as `TextExample` orders them. Empty if nothing was typed."""
        texts = [getattr(self, name).strip() for name in SWITCHES[task]]
        if not any(texts):
            return []
        if "passage" in SWITCHES[task]:
            parts = re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", texts.pop())
            texts += [part.strip() for part in parts if words(part)]
        return texts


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
    if inputs.task in WORDED and question.model_fields_set & set(SWITCHES[inputs.task]):
        _check_typed(inputs, question)


def _check_typed(inputs: DebiasInputs, question: Question) -> None:
    boxes = SWITCHES[inputs.task]
    errors: dict[str, Reason] = {}
    for name in boxes:
        if not words(getattr(question, name)):
            errors |= refused(question, name, _("{name} has no words. Type some to get an answer."))
    if question.example:
        errors |= refused(question, "example", _("Give either {name} or your own text, not both."))
    if errors:
        raise SettingsError(errors)
    count = len(question.typed(inputs.task)) - 1
    if "passage" in boxes and not 2 <= count <= inputs.answers:
        message = _("The passage must have 2 to {most} sentences, but it has {count}.")
        raise SettingsError({"passage": message.format(most=inputs.answers, count=count)})


def _switched(inputs: DebiasInputs, question: Question) -> Examples:
    # From the first repeat's test, so that models side by side are asked the same thing.
    first = inputs.model_copy(update={"repeat": 0})
    row = first.draw_numbers("ood", CANDIDATES).one(question.example)
    if inputs.task == "vqa":
        rank = ranks_by_frequency(inputs.bias_strength)[ANSWERS.index(question.answer)]
        return with_questions(row, np.array([KINDS.index(question.question)]), np.array([rank]))
    flags = None if row.flags is None else np.array([int(question.flag)])
    return replace(row, keys=np.array([MARKERS.index(question.marker)]), flags=flags)


def _read(
    inputs: DebiasInputs, content: Content | None, question: Question
) -> tuple[Worded, TextExample]:
    """What was typed, or else a row of the test. Only a row of the test has a right answer."""
    first = inputs.model_copy(update={"repeat": 0})
    candidates = first.examples(first.draw("ood", CANDIDATES, content), content)
    tested = cast(list[TextExample], candidates)
    texts = question.typed(inputs.task) or tested[question.example % len(tested)]["texts"]
    row = inputs.reader(content).read(texts)
    same = (one for one in tested if one["texts"] == texts)
    return row, next(same, None) or inputs.text_example(row, 0, content)


def ask(
    inputs: DebiasInputs, content: Content | None, weights: Weights, question: Question
) -> Json:
    row: Rows
    offered = None
    if inputs.task in WORDED:
        row, example = _read(inputs, content, question)
        first, *others = example["texts"]
        boxes = [set(words(text)) for text in (first, " ".join(others)) if text]
        unseen = set[str]().union(*boxes).difference(inputs.reader(content).known)
        about: Json = {**example, "unseen": sorted(unseen)}
        # The probabilities would be the same for any such text. A row of the test was scored so.
        if example["label"] is None and any(box <= unseen for box in boxes):
            return {**about, "prediction": None, "main": None}
        offered = len(example["texts"]) - 1 if "passage" in SWITCHES[inputs.task] else None
    else:
        row = _switched(inputs, question)
        about = {**inputs.example(row, 0)}
    model = Ensemble.of(inputs.sizes(row), weights["theta"])
    predicted = predictions(inputs, model, weights["table"], row, offered)
    found = {name: rows[0] for name, rows in predicted.items()}
    if "bias" in found:
        found["bias_model"] = inputs.bias_model
    return {**about, "prediction": int(np.argmax(found["main"])), **found}


def show(answer: Json) -> list[Gallery]:
    example, unseen = cast(AnyExample, answer), answer.get("unseen", ())
    vocabulary = [known_words(answer["task"])] if unseen and answer["task"] in TOYS else []
    if answer["main"] is None:
        why = _("The model needs at least one word that it knows in each box, and one has none.")
        if answer["task"] == "texts":
            why = _("The model knows none of these words. Try some from its training texts.")
        return [Gallery("", [Card(readable(example, unseen), _("No answer"), why), *vocabulary])]
    names = answers(example, len(answer["main"]))

    def bars(which: str, label: str) -> Bars:
        return Bars(names, answer[which], label, answer["label"])

    tone: Tone | None = "good" if answer["prediction"] == answer["label"] else "bad"
    says = (
        _("It answers “{answer}”: right.") if tone == "good" else _("It answers “{answer}”: wrong.")
    )
    if answer["label"] is None:
        says, tone = _("It answers “{answer}”."), None
    cards = [
        Card(
            [*readable(example, unseen), bars("main", _("Main model"))],
            _("At test time"),
            says.format(answer=names[answer["prediction"]]),
            tone,
        )
    ]
    if "bias" in answer:
        blocks: list[Block] = [bars("bias", partner(answer["bias_model"]))]
        if "combined" in answer:
            label = _("Both combined, with the gate at {gate:.2f}").format(gate=answer["gate"])
            blocks.append(bars("combined", label))
        cards.append(Card(blocks, _("In training only"), _("None of this is used at test time.")))
    return [Gallery("", [*cards, *vocabulary])]


def form(result: DebiasResult) -> ProbeForm | None:
    params, featured = result.params, result.details["featured"]
    if not featured:
        return None
    models = model_names(method_arms(params, result.rows))
    shown = featured["specimen"]
    if "texts" in shown:
        boxes, (first_text, *others) = SWITCHES[params.task], shown["texts"]
        typed = dict(zip(boxes, [first_text, " ".join(others)], strict=False))
        return ProbeForm(
            _("Fool it yourself"), _(_PROMPTS[params.task]), models, featured["pair"], typed
        )
    key = shown["key"]
    if params.task == "vqa":
        prompt = _("Switch the scene between the usual and the rare answer. Which model follows?")
        place = ranks_by_frequency(params.bias_strength).index((shown["answer"] - key) % 3)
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
