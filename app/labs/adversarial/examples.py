"""Cards that show one example before and after an attack."""

from collections.abc import Sequence
from functools import partial

from ...i18n import N_, _
from ...kit.cards import (
    Bars,
    Block,
    Card,
    Gallery,
    Pixels,
    Scene,
    Shape,
    Span,
    Swatch,
    Text,
    Tone,
    class_colours,
    nonempty,
)
from ...kit.charts import GREY
from ...kit.corpus import REAL, REAL_CLASSES
from .analysis import AdversarialResult, defences
from .evaluation import AttackedExample
from .figures import MOONS, OTHER

CLASSES = {
    "toy_reviews": (N_("Bad"), N_("Good")),
    "moons": (N_("Upper moon"), N_("Lower moon")),
    REAL: tuple(REAL_CLASSES.values()),
}


def class_names(dataset: str, of_table: Sequence[str] = ()) -> list[str]:
    """An upload's classes are its owner's words, and stay as they are."""
    if dataset in CLASSES:
        return [_(name) for name in CLASSES[dataset]]
    return list(of_table or "0123456789")


def _pictures(example: AttackedExample, epsilon: float, norm: str) -> list[Block]:
    x, delta = example["input"], example["perturbation"]
    attacked = [round(min(max(a + b, 0), 1), 3) for a, b in zip(x, delta, strict=True)]
    largest = epsilon if norm == "Linf" else max(map(abs, delta))
    magnified = [round(max(-1, min(d / (largest or 1), 1)), 2) for d in delta]
    return [
        Pixels(x, _("Clean")),
        Pixels(magnified, _("δ, magnified"), signed=True),
        Pixels(attacked, _("Attacked")),
    ]


def _sentence(example: AttackedExample, epsilon: float, norm: str) -> list[Block]:
    spans, every = [], [True] * len(example["words"])
    marks = example.get("trained", every)
    for word, shift, trained in zip(example["words"], example["word_shifts"], marks, strict=True):
        hint = _("Its vector moved by {distance:.2f}.").format(distance=shift)
        if not trained:
            hint = _("The model does not know this word, so it is ignored.")
        spans.append(Span(f"{word} ", None if trained else "unseen", min(shift, 1), hint))
    spans += [Span("…")] * bool(example.get("unread"))
    return [Text(spans, key=[Swatch(_("How far the attack moved it"), OTHER.colour)])]


def _surroundings(example: AttackedExample, epsilon: float, norm: str) -> list[Block]:
    """The ball and both points, over the model's answers nearby where the probe gives those."""
    side = example.get("side") or 3 * epsilon or 1
    nearby = example.get("nearby", [])
    shapes = [
        Shape(
            "square" if label else "circle",
            MOONS[label].tint(0.3),
            (column + 0.5) / len(nearby),
            1 - (row + 0.5) / len(nearby),
            0.006,
        )
        for row, labels in enumerate(nearby)
        for column, label in enumerate(labels)
    ]
    dx, dy = (d / side for d in example["perturbation"])
    before, after = MOONS[example["clean_prediction"]], MOONS[example["attacked_prediction"]]
    shapes += [
        Shape(
            "square" if norm == "Linf" else "circle", GREY, 0.5, 0.5, epsilon / side, hollow=True
        ),
        Shape("circle", before.colour, 0.5, 0.5, 0.035),
        Shape("triangle", after.colour, 0.5 + dx, 0.5 - dy, 0.035),
    ]
    return [Scene(shapes, _("● clean, ▲ attacked"))]


DRAW = {"handwritten": _pictures, "moons": _surroundings}
COLOURS = {"handwritten": [], "moons": [look.colour for look in MOONS]}


def card(
    dataset: str,
    example: AttackedExample,
    epsilon: float,
    *,
    norm: str,
    classes: Sequence[str] = (),
    title: str | None = None,
    bars: bool = False,
) -> Card:
    names, label = class_names(dataset, classes), example["label"]
    before, after = example["clean_prediction"], example["attacked_prediction"]
    blocks, unread = DRAW.get(dataset, _sentence)(example, epsilon, norm), example.get("unread")
    if classes and not any(example["known"]):  # The attack has nothing to move.
        unknown = _("The model knows none of these words")
        return Card(blocks, title, unknown) if title else Card(blocks, unknown)
    tone: Tone | None = "bad"
    if before != label:
        verdict = _("Wrong even before the attack: it answers “{before}”.")
    elif after != label:
        verdict = _("Fooled: “{before}” becomes “{after}”, with probability {sure:.0%}.")
    elif unread:
        verdict, tone = _("Still “{after}”, with probability {sure:.0%}."), None
    else:
        verdict, tone = _("Holds: still “{after}”, with probability {sure:.0%}."), "good"
    probabilities = example["attacked_probabilities"]
    caption = verdict.format(before=names[before], after=names[after], sure=probabilities[after])
    if unread:
        cut = _("Only the first {read} of its {total:,} words were read and attacked.")
        caption += " " + cut.format(read=(read := len(example["words"])), total=read + unread)
    if bars:
        truth = label if dataset == "handwritten" else None
        colours = COLOURS.get(dataset, class_colours(len(names)))
        blocks.append(Bars(names, probabilities, _("Under attack"), truth, colours))
    return Card(blocks, title, caption, tone)


def examples(result: AdversarialResult) -> list[Gallery]:
    params, attacked = result.params, result.details.get("specimens", {})
    classes = result.details.get("classes", ())
    drawn = partial(card, params.dataset, norm=params.attack_norm_name, classes=classes)
    cards = [
        drawn(attacked[arm.id], params.attack_radius, title=arm.name)
        for arm in defences(params, result.rows)
        if arm.id in attacked
    ]
    note = _("Of the first 20 test examples, this one best tells the models apart.")
    if params.dataset == "handwritten":
        note += " " + _("In δ, blue adds ink and orange takes it away.")
    title = _("The same example, attacked under each model")
    return nonempty(Gallery(title, cards, note))
