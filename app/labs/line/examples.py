"""A few texts of each source."""

import re

from ...data.synthetic.toy_reviews import NOVEL
from ...i18n import N_, _
from ...kit.cards import Card, Gallery, Span, Text, sentence
from ...kit.corpus import REAL, REAL_CLASSES, REAL_CREDIT
from .analysis import LineResult, novel_share
from .preview import Example
from .settings import DATASETS, SOURCE_LABELS, LineSettings
from .tasks import TOY

_CLASSES = {"bad": N_("Bad food"), "good": N_("Good food"), **REAL_CLASSES}


def class_label(dataset: str, name: str) -> str:
    """An upload's classes are its owner's words, and stay as they are."""
    return _(_CLASSES[name]) if dataset in DATASETS else name


def _source_label(dataset: str, source: str) -> str:
    return _(SOURCE_LABELS[dataset][source]) if dataset in DATASETS else source


def examples(result: LineResult) -> list[Gallery]:
    params = result.params
    cards = [
        Card(
            [_text(params, example) for example in shown["texts"]],
            _source_label(params.dataset, shown["source"]),
            _role(params, shown["source"]),
        )
        for shown in result.details["examples"]
    ]
    notes = {
        TOY: _("Was the food good? Only the marked adjective tells; the service is a distraction."),
        REAL: _(REAL_CREDIT),
    }
    return [Gallery(_("Texts from each source"), cards, notes.get(params.dataset))]


def _role(params: LineSettings, source: str) -> str:
    if source == params.train_source:
        return _("Training and the ID test")
    return _("The OOD test") if source == params.test_source else _("Only in mixtures")


def _text(params: LineSettings, example: Example) -> Text:
    known = example["label"]
    label = _("No label") if known is None else class_label(params.dataset, known)
    if params.dataset != TOY:
        return Text([Span(example["text"])], label)
    adjective = example["adjective"]
    before, word, after = re.split(rf"\b({adjective})\b", example["text"], flags=re.IGNORECASE)
    marked = Span(word, "signal")
    if adjective in NOVEL[0] + NOVEL[1] and not novel_share(params, params.train_source):
        marked = Span(word, "unseen", hint=_("Never occurs in the training source"))
    if example["flipped"]:
        label = _("{label} (flipped)").format(label=label)
    return sentence([Span(before), marked, Span(after)], label)
