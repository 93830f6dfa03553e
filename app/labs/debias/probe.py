"""The probe as the page offers it: a plain and a debiased model, side by side."""

from ...i18n import _
from ...labkit.cards import Bars, Card, Gallery
from ...labkit.experiment import Probe, ProbeForm, Result
from ...labkit.trial import Json
from .asking import ANSWERS, KINDS, MARKERS, SWITCHES, Question, ask, check
from .plan import data
from .series import series
from .settings import DebiasSettings
from .specimens import ranks_by_frequency
from .wording import Blocks, answers, readable


def show(answer: Json) -> list[Gallery]:
    names = answers(answer["task"], answer["key"], len(answer["main"]))

    def bars(which: str, label: str) -> Bars:
        return Bars(names, answer[which], label, answer["label"])

    right = answer["prediction"] == answer["label"]
    says = _("It answers “{answer}”: right.") if right else _("It answers “{answer}”: wrong.")
    cards = [
        Card(
            [*readable(answer), bars("main", _("Main model"))],
            _("At test time"),
            says.format(answer=names[answer["prediction"]]),
            "good" if right else "bad",
        )
    ]
    if "bias" in answer:
        blocks: Blocks = [bars("bias", _("Bias-only model"))]
        if "combined" in answer:
            label = _("Both combined, with the gate at {gate:.2f}").format(gate=answer["gate"])
            blocks.append(bars("combined", label))
        cards.append(Card(blocks, _("In training only"), _("None of this is used at test time.")))
    return [Gallery("", cards)]


def bench(result: Result[DebiasSettings]) -> ProbeForm | None:
    params, featured = result.params, result.details["featured"]
    if not featured:
        return None
    models = {}
    for one in series(params, result.rows):
        for index, row in zip(one.indices, one.rows, strict=True):
            later = _("{method}, repeat {repeat}").format(method=one.name, repeat=row["repeat"])
            models[index] = later if row["repeat"] else one.name
    shown = featured["specimen"]
    key = shown["key"]
    if params.task == "vqa":
        prompt = _("Switch the scene between the usual and the rare answer. Which model follows?")
        place = ranks_by_frequency(data(params, 0)).index((shown["answer"] - key) % 3)
        drawn = {"question": KINDS[key], "answer": ANSWERS[place]}
    else:
        prompt = _("Change the marker word and nothing else. Which model changes its mind?")
        drawn = {"marker": MARKERS[key], "flag": shown["flag"]}
    first = {name: drawn[name] for name in SWITCHES[params.task]} | {"example": featured["index"]}
    return ProbeForm(_("Switch the shortcut yourself"), prompt, models, featured["pair"], first)


PROBE = Probe(Question, ask, show, bench, check)
