"""An example as a person would read it. No model sees these words or pictures."""

from ...data.shortcuts import SIGNAL
from ...i18n import N_, _
from ...labkit.cards import Bars, Pixels, Scene, Shape, Span, Text
from ...labkit.trial import Json

Blocks = list[Text | Pixels | Scene | Bars]

LABELS = (N_("entailment"), N_("neutral"), N_("contradiction"))
MARKERS = (N_("Indeed"), N_("Also"), N_("Actually"))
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

KINDS = (N_("Colour"), N_("Shape"), N_("Count"), N_("Size"))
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


def readable(specimen: Json) -> Blocks:
    facts, key, hint = specimen["facts"], specimen["key"], _("The shortcut")
    if specimen["task"] == "vqa":
        before, shortcut, after = _(QUESTIONS[key]).split("|")
        spans = [Span(before), Span(shortcut, "shortcut", hint=hint), Span(after)]
        return [_scene(facts), Text([span for span in spans if span.text])]
    hypothesis = [Span(_(MARKERS[key]), "shortcut", hint=hint), Span(_(HYPOTHESES[facts[1]]))]
    if specimen["flag"]:
        hypothesis.append(Span(" " + _("[flagged]"), "signal"))
    return [Text([Span(_(PREMISES[facts[0]]))], _("Premise")), Text(hypothesis, _("Hypothesis"))]


def sentence(specimen: Json) -> str:
    """The example on one line."""
    return " ".join(
        f"({block.label})" if isinstance(block, Scene) else "".join(s.text for s in block.spans)
        for block in readable(specimen)
        if isinstance(block, Scene | Text)
    )


def encoded(specimen: Json) -> Blocks:
    """The numbers that a model gets, in their groups."""
    vqa, numbers = specimen["task"] == "vqa", specimen["encoding"]
    names = [_(kind) for kind in KINDS] if vqa else [_("Premise"), _("Hypothesis")]
    width, keys = SIGNAL // len(names), len(KINDS if vqa else MARKERS)
    blocks: Blocks = []
    for place, (name, fact) in enumerate(zip(names, specimen["facts"], strict=True)):
        values = numbers[place * width : (place + 1) * width]
        spans = [
            Span(
                f"{round(value, 1) + 0.0:.1f}\u2002".replace("-", "−"),
                "signal" if i == fact else None,
            )
            for i, value in enumerate(values)
        ]
        blocks.append(Text(spans, name))
    exact = [f"{value:.0f}" for value in numbers[SIGNAL:]]
    shortcut = Span("\u2002".join(exact[:keys]), "shortcut")
    blocks.append(Text([shortcut], _("Kind of question") if vqa else _("Marker word")))
    if exact[keys:]:
        blocks.append(Text([Span("\u2002".join(exact[keys:]))], _("Flagged")))
    return blocks
