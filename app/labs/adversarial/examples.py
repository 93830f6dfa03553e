"""Cards that show one example before and after an attack."""

from ...i18n import N_, _
from ...labkit.cards import (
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
    class_colours,
    nonempty,
)
from ...labkit.charts import GREY
from .analysis import AdversarialResult, defences
from .evaluation import AttackedExample
from .figures import MOONS, OTHER

CLASSES = {
    "toy_reviews": (N_("Bad"), N_("Good")),
    "moons": (N_("Upper moon"), N_("Lower moon")),
}


def class_names(dataset: str) -> list[str]:
    return [_(name) for name in CLASSES[dataset]] if dataset in CLASSES else list("0123456789")


def _pictures(example: AttackedExample, epsilon: float) -> list[Block]:
    x, delta = example["input"], example["perturbation"]
    attacked = [round(min(max(a + b, 0), 1), 3) for a, b in zip(x, delta, strict=True)]
    magnified = [round(max(-1, min(d / (epsilon or 1), 1)), 2) for d in delta]
    return [
        Pixels(x, _("Clean")),
        Pixels(magnified, _("δ, magnified"), signed=True),
        Pixels(attacked, _("Attacked")),
    ]


def _sentence(example: AttackedExample, epsilon: float) -> list[Block]:
    spans, every = [], [True] * len(example["words"])
    marks = example.get("known", every), example.get("trained", every)
    for word, shift, known, trained in zip(
        example["words"], example["word_shifts"], *marks, strict=True
    ):
        hint = _("Its vector moved by {distance:.2f}.").format(distance=shift)
        if not known:
            hint = _("Never seen in training, so it is ignored.")
        elif not trained:
            hint = _("Never seen in training, so its vector is still random.")
        spans.append(Span(f"{word} ", None if trained else "unseen", min(shift, 1), hint))
    return [Text(spans, key=[Swatch(_("How far the attack moved it"), OTHER.colour)])]


def _surroundings(example: AttackedExample, epsilon: float) -> list[Block]:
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
        Shape("circle", GREY, 0.5, 0.5, epsilon / side, hollow=True),
        Shape("circle", before.colour, 0.5, 0.5, 0.035),
        Shape("triangle", after.colour, 0.5 + dx, 0.5 - dy, 0.035),
    ]
    return [Scene(shapes, _("● clean, ▲ attacked"))]


DRAW = {"handwritten": _pictures, "toy_reviews": _sentence, "moons": _surroundings}
COLOURS = {"toy_reviews": class_colours(2), "moons": [look.colour for look in MOONS]}


def card(
    dataset: str,
    example: AttackedExample,
    epsilon: float,
    *,
    title: str | None = None,
    bars: bool = False,
) -> Card:
    names, label = class_names(dataset), example["label"]
    before, after = example["clean_prediction"], example["attacked_prediction"]
    if before != label:
        verdict = _("Wrong even before the attack: it answers “{before}”.")
    elif after != label:
        verdict = _("Fooled: “{before}” becomes “{after}”, with probability {sure:.0%}.")
    else:
        verdict = _("Holds: still “{after}”, with probability {sure:.0%}.")
    probabilities = example["attacked_probabilities"]
    caption = verdict.format(before=names[before], after=names[after], sure=probabilities[after])
    blocks = DRAW[dataset](example, epsilon)
    if bars:
        truth = label if dataset == "handwritten" else None
        blocks.append(
            Bars(names, probabilities, _("Under attack"), truth, COLOURS.get(dataset, []))
        )
    return Card(blocks, title, caption, "good" if before == after == label else "bad")


def examples(result: AdversarialResult) -> list[Gallery]:
    params, attacked = result.params, result.details.get("specimens", {})
    cards = [
        card(params.dataset, attacked[arm.id], params.epsilon, title=arm.name)
        for arm in defences(params, result.rows)
        if arm.id in attacked
    ]
    note = _("Of the first 20 test examples, this one best tells the models apart.")
    if params.dataset == "handwritten":
        note += " " + _("In δ, blue adds ink and orange takes it away.")
    return nonempty(Gallery(_("The same example, attacked under each model"), cards, note))
