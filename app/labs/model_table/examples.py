"""The models furthest from the line, and where the ImageNet table comes from."""

from heapq import nlargest
from operator import itemgetter

from ...i18n import _
from ...kit.cards import Bars, Card, Gallery, Span, Text
from ...kit.on_the_line import ID, OOD, ROBUSTNESS, distance
from ...kit.trial import Row
from .analysis import TableResult
from .settings import IMAGENET, TESTS, TableSettings


def examples(result: TableResult) -> list[Gallery]:
    galleries = []
    if result.summary["slope"] is not None:
        height = itemgetter(ROBUSTNESS)
        furthest = [*nlargest(2, result.rows, height), min(reversed(result.rows), key=height)]
        cards = [_card(result.params, row) for row in furthest]
        galleries.append(Gallery(_("Furthest above and below the line"), cards))
    if result.params.dataset == IMAGENET:
        galleries.append(_about())
    return galleries


def _card(params: TableSettings, row: Row) -> Card:
    tests = [params.test_name(params.id_column), params.test_name(params.ood_column)]
    group = params.group_name(row["group"]) if row["group"] else None
    return Card([Bars(tests, [row[ID], row[OOD]], group)], row["model"], distance(row[ROBUSTNESS]))


def _about() -> Gallery:
    described = {
        "imagenet": _("50,000 photographs in 1,000 classes."),
        "v2": _("New photographs, collected in the same way a decade later (Recht et al. 2019)."),
        "sketch": _("Black-and-white sketches of the same 1,000 classes (Wang et al. 2019)."),
        "r": _("Paintings, cartoons, toys and more, of 200 classes (Hendrycks et al. 2021)."),
    }
    return Gallery(
        _("The four tests"),
        [Card([Text([Span(text)])], TESTS[column]) for column, text in described.items()],
        _(
            "Top-1 accuracies published by timm (Wightman 2019, doi:10.5281/zenodo.4414861, "
            "Apache-2.0) and OpenCLIP (Ilharco et al. 2021, doi:10.5281/zenodo.5143773, MIT)."
        ),
    )
