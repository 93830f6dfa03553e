"""Examples of the data, with the shortcut marked."""

from ...data.shortcuts import CHANCE
from ...i18n import _
from ...labkit.cards import Card, Gallery
from ...labkit.experiment import Result
from ...labkit.trial import Json
from .settings import DebiasSettings
from .wording import answers, encoded, readable


def _card(params: DebiasSettings, specimen: Json) -> Card:
    names = answers(params.task, specimen["key"])
    helps = specimen["points_to"] == specimen["answer"]
    if params.task == "vqa":
        says = _("In training, the answer is usually “{answer}”.")
    elif params.bias_strength < CHANCE:
        says, helps = _("The marker word speaks against “{answer}”."), not helps
    else:
        says = _("The marker word points to “{answer}”.")
    return Card(
        readable(specimen),
        _("Right answer: {answer}").format(answer=names[specimen["answer"]]),
        says.format(answer=names[specimen["points_to"]]),
        "good" if helps else "bad",
    )


def examples(result: Result[DebiasSettings]) -> list[Gallery]:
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
    return [
        Gallery(
            _("In training and in the ID test"),
            [_card(params, one) for one in samples["train"]],
            learnt,
        ),
        Gallery(_("In the OOD test"), [_card(params, one) for one in samples["ood"]], broken),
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
