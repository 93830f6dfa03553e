"""Cards that show one example before and after an attack."""

from ...i18n import N_, _
from ...labkit.cards import Bars, Card, Gallery, Pixels, Scene, Shape, Span, Text
from ...labkit.charts import GREY
from ...labkit.experiment import Result
from ...labkit.trial import Json
from .boundaries import MOONS
from .series import series
from .settings import AdversarialSettings

CLASSES = {
    "toy_reviews": (N_("Bad"), N_("Good")),
    "moons": (N_("Upper moon"), N_("Lower moon")),
}
Block = Text | Pixels | Scene | Bars


def class_names(dataset: str) -> list[str]:
    return [_(name) for name in CLASSES[dataset]] if dataset in CLASSES else list("0123456789")


def _pictures(specimen: Json, epsilon: float) -> list[Block]:
    x, delta = specimen["input"], specimen["perturbation"]
    attacked = [round(min(max(a + b, 0), 1), 3) for a, b in zip(x, delta, strict=True)]
    magnified = [round(max(-1, min(d / (epsilon or 1), 1)), 2) for d in delta]
    return [
        Pixels(x, _("Clean")),
        Pixels(magnified, _("δ, magnified"), signed=True),
        Pixels(attacked, _("Attacked")),
    ]


def _sentence(specimen: Json, epsilon: float) -> list[Block]:
    known = specimen.get("known") or [True] * len(specimen["words"])
    spans = [
        Span(
            f"{word} ",
            weight=min(shift, 1),
            hint=_("Its vector moved by {distance:.2f}.").format(distance=shift),
        )
        if seen
        else Span(f"{word} ", mark="unseen", hint=_("Never seen in training, so it is ignored."))
        for word, shift, seen in zip(specimen["words"], specimen["word_shifts"], known, strict=True)
    ]
    return [Text(spans, _("The tint shows how far each word's vector moved."))]


def _surroundings(specimen: Json, epsilon: float) -> list[Block]:
    """The ball and both points, over the model's answers nearby where the probe gives those."""
    side = specimen.get("side") or 3 * epsilon or 1
    nearby = specimen.get("nearby", [])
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
    dx, dy = (d / side for d in specimen["perturbation"])
    before, after = (MOONS[specimen[f"{when}_prediction"]] for when in ("clean", "attacked"))
    shapes += [
        Shape("circle", GREY, 0.5, 0.5, epsilon / side, hollow=True),
        Shape("circle", before.colour, 0.5, 0.5, 0.035),
        Shape("triangle", after.colour, 0.5 + dx, 0.5 - dy, 0.035),
    ]
    return [Scene(shapes, _("● clean, ▲ attacked"))]


DRAW = {"handwritten": _pictures, "toy_reviews": _sentence, "moons": _surroundings}


def card(
    dataset: str, specimen: Json, epsilon: float, *, title: str | None = None, bars: bool = False
) -> Card:
    names, label = class_names(dataset), specimen["label"]
    before, after = specimen["clean_prediction"], specimen["attacked_prediction"]
    if before != label:
        verdict = _("Wrong even before the attack: it answers “{before}”.")
    elif after != label:
        verdict = _("Fooled: “{before}” becomes “{after}”, with probability {sure:.0%}.")
    else:
        verdict = _("Holds: still “{after}”, with probability {sure:.0%}.")
    probabilities = specimen["attacked_probabilities"]
    caption = verdict.format(before=names[before], after=names[after], sure=probabilities[after])
    blocks = DRAW[dataset](specimen, epsilon)
    if bars:
        truth = label if dataset == "handwritten" else None
        blocks.append(Bars(names, probabilities, _("Under attack"), truth))
    return Card(blocks, title, caption, "good" if before == after == label else "bad")


def examples(result: Result[AdversarialSettings]) -> list[Gallery]:
    params, specimens = result.params, result.details.get("specimens", {})
    cards = [
        card(params.dataset, specimens[one.id], params.epsilon, title=one.name())
        for one in series(params, result.rows)
        if one.id in specimens
    ]
    note = _("Of the first 20 test examples, this one best tells the models apart.")
    if params.dataset == "handwritten":
        note = _(
            "Of the first 20 test examples, this one best tells the models apart. In δ, blue adds "
            "ink and orange takes it away."
        )
    return [Gallery(_("The same example, attacked under each model"), cards, note)] if cards else []
