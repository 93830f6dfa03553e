"""Examples as a person would read them, with the shortcut marked. No model sees these words."""

from ...data.shortcuts import CHANCE, SIGNAL
from ...i18n import N_, _
from ...labkit.cards import Block, Card, Gallery, Scene, Shape, Span, Text, sentence
from .analysis import DebiasResult
from .settings import DebiasSettings
from .tasks import Example

LABELS = (N_("entailment"), N_("neutral"), N_("contradiction"))
MARKER_WORDS = (N_("Indeed"), N_("Also"), N_("Actually"))
# One for each concept: three topics, each with two polarities.
PREMISES = (
    N_("The wind has blown the door open."),
    N_("The wind has blown the door shut."),
    N_("Someone has switched the lamp on."),
    N_("Someone has switched the lamp off."),
    N_("The waiter has filled the cup."),
    N_("The guest has drained the cup."),
)
HYPOTHESES = (
    N_(", the door is open."),
    N_(", the door is shut."),
    N_(", the lamp is on."),
    N_(", the lamp is off."),
    N_(", the cup is full."),
    N_(", the cup is empty."),
)

KIND_NAMES = (N_("Colour"), N_("Shape"), N_("Count"), N_("Size"))
# The shortcut's words stand between the two bars.
QUESTIONS = (
    N_("|What colour| are the things?"),
    N_("|What shape| are the things?"),
    N_("|How many| things are there?"),
    N_("|How big| are the things?"),
)
ANSWERS = (
    (N_("orange"), N_("blue"), N_("black")),
    (N_("circle"), N_("square"), N_("triangle")),
    (N_("one"), N_("two"), N_("three")),
    (N_("small"), N_("medium"), N_("large")),
)
_PAINTS = ("#e07b00", "#2a7fc1", "#22252b")
_RADII = (0.055, 0.115, 0.19)
_PLACES = (((0.5, 0.5),), ((0.26, 0.5), (0.74, 0.5)), ((0.5, 0.27), (0.26, 0.73), (0.74, 0.73)))


def answers(task: str, key: int, classes: int = 3) -> list[str]:
    """What each of a model's outputs means for this key."""
    if task != "vqa":
        return [_(label) for label in LABELS]
    return [_(answer) for kind in ([ANSWERS[key]] if classes == 3 else ANSWERS) for answer in kind]


def _scene(facts: list[int]) -> Scene:
    colour, shape, count, size = facts
    shapes = [
        Shape(("circle", "square", "triangle")[shape], _PAINTS[colour], x, y, _RADII[size])
        for x, y in _PLACES[count]
    ]
    words = [_(kind[fact]) for kind, fact in zip(ANSWERS, facts, strict=True)]
    one, several = _("{count} {size} {colour} {shape}"), _("{count} {size} {colour} {shape}s")
    named = dict(zip(("colour", "shape", "count", "size"), words, strict=True))
    return Scene(shapes, (several if count else one).format(**named))


def readable(example: Example) -> list[Block]:
    facts, key, hint = example["facts"], example["key"], _("The shortcut")
    if example["task"] == "vqa":
        before, shortcut, after = _(QUESTIONS[key]).split("|")
        spans = [Span(before), Span(shortcut, "shortcut", hint=hint), Span(after)]
        return [_scene(facts), sentence(spans)]
    hypothesis = [Span(_(MARKER_WORDS[key]), "shortcut", hint=hint), Span(_(HYPOTHESES[facts[1]]))]
    if example["flag"]:
        hypothesis.append(Span(" " + _("[flagged]"), "signal"))
    return [Text([Span(_(PREMISES[facts[0]]))], _("Premise")), Text(hypothesis, _("Hypothesis"))]


def one_line(example: Example) -> str:
    return " ".join(
        f"({block.label})" if isinstance(block, Scene) else "".join(s.text for s in block.spans)
        for block in readable(example)
        if isinstance(block, Scene | Text)
    )


def encoded(example: Example) -> list[Block]:
    """The numbers that a model gets, in their groups."""
    vqa, numbers = example["task"] == "vqa", example["encoding"]
    names = [_(kind) for kind in KIND_NAMES] if vqa else [_("Premise"), _("Hypothesis")]
    width, keys = SIGNAL // len(names), len(KIND_NAMES if vqa else MARKER_WORDS)
    blocks: list[Block] = []
    for place, (name, fact) in enumerate(zip(names, example["facts"], strict=True)):
        values = numbers[place * width : (place + 1) * width]
        texts = (f"{value:z.1f}\u2002".replace("-", "−") for value in values)
        spans = [Span(text, "signal" if i == fact else None) for i, text in enumerate(texts)]
        blocks.append(Text(spans, name))
    exact = [f"{value:.0f}" for value in numbers[SIGNAL:]]
    shortcut = Span("\u2002".join(exact[:keys]), "shortcut")
    blocks.append(Text([shortcut], _("Kind of question") if vqa else _("Marker word")))
    if exact[keys:]:
        blocks.append(Text([Span("\u2002".join(exact[keys:]))], _("Flagged")))
    return blocks


def _card(params: DebiasSettings, example: Example) -> Card:
    names = answers(params.task, example["key"])
    helps = example["points_to"] == example["answer"]
    if params.task == "vqa":
        says = _("In training, the answer is usually “{answer}”.")
    elif params.bias_strength < CHANCE:
        says, helps = _("The marker word speaks against “{answer}”."), not helps
    else:
        says = _("The marker word points to “{answer}”.")
    return Card(
        readable(example),
        _("Right answer: {answer}").format(answer=names[example["answer"]]),
        says.format(answer=names[example["points_to"]]),
        "good" if helps else "bad",
    )


def examples(result: DebiasResult) -> list[Gallery]:
    params, samples = result.params, result.details["samples"]
    if params.task == "vqa":
        learnt = _(
            "The marked words are the shortcut: each kind of question has a usual answer, which "
            "can be guessed without looking at the scene."
        )
        broken = _("The usual and the rare answers have changed places.")
    else:
        learnt = _(
            "Does the hypothesis follow from the premise (entailment), clash with it "
            "(contradiction), or neither (neutral)? The marked word is the shortcut."
        )
        if params.task == "dependent":
            learnt += " " + _("In a flagged row it is random, even in training.")
        broken = _("The marker word is now drawn at random, so it says nothing.")
    first = samples["train"][0]
    train, ood = ([_card(params, one) for one in samples[split]] for split in ("train", "ood"))
    return [
        Gallery(_("In training and in the ID test"), train, learnt),
        Gallery(_("In the OOD test"), ood, broken),
        Gallery(
            _("What the model really gets"),
            [Card(readable(first), _("You read")), Card(encoded(first), _("The model reads"))],
            _(
                "The model sees no words and no pictures, only these numbers. In each group the "
                "bold one was 1 and the others 0 before noise was added. The shortcut has no "
                "noise, which is what makes it tempting."
            ),
        ),
    ]
