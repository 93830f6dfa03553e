"""The lines of a step that say what it shows."""

import re
from collections.abc import Sequence
from typing import Any

from ....i18n import _
from ....kit.lab import Lab
from ..lesson import (
    AxisChange,
    Bar,
    BarsView,
    CardPick,
    ChartView,
    GalleryView,
    Numbers,
    ReplayView,
    Series,
    View,
)
from ..mistakes import Mistake, not_among, wrong_form
from .numbers import named, read_filter
from .outline import Line

MAX_PARTS = 12

# Each way to show a run, with the further lines that it takes.
VIEWS = {
    "chart": ("series", "reveal", "highlight", "hide", "x", "y"),
    "bar": ("reveal",),
    "gallery": ("card", "blocks"),
    "replay": ("panels",),
}
VIEW_FIELDS = tuple(dict.fromkeys(name for kind in VIEWS for name in (kind, *VIEWS[kind])))
HIDEABLE = ("legend", "intervals")

_RANGE = re.compile(r"(-?\d{1,9}(?:\.\d{1,9})?) to (-?\d{1,9}(?:\.\d{1,9})?)")


def read_view(
    fields: Sequence[tuple[str, Line]], block: Line, numbers: Numbers, experiment: Lab[Any]
) -> View:
    kind, head = next((field for field in fields if field[0] in VIEWS), ("chart", None))
    for name, line in fields:
        if name in VIEW_FIELDS and name not in (kind, *VIEWS[kind]):
            reason = _("A step shows one thing, and “{name}” does not go with “{kind}”.")
            raise Mistake(line.number, reason.format(name=name, kind=kind))
    single = dict(fields)
    parts = [field for field in fields if field[0] in ("series", "reveal", "bar", "card")]
    if len(parts) > MAX_PARTS:
        reason = _("A step may pick at most {limit} series, bars or cards.")
        raise Mistake(parts[MAX_PARTS][1].number, reason.format(limit=MAX_PARTS))
    if kind == "bar":
        return BarsView([_bar(line, name == "reveal", numbers) for name, line in parts])
    if head and kind == "gallery":
        blocks = _count(single["blocks"], "blocks") if "blocks" in single else None
        cards = [_card(line) for _name, line in parts]
        return GalleryView(_count(head, "gallery"), cards, blocks, head.number)
    if head and kind == "replay":
        return _replay(head, single.get("panels"), experiment)
    series = [_series(line, name == "reveal", experiment) for name, line in parts]
    labels = [one.label for one in series if one.label]
    if (highlight := single.get("highlight")) and highlight.text not in labels:
        raise not_among(highlight.number, highlight.text, labels)
    return ChartView(
        id=head.text if head else None,
        series=series,
        x=_axis(single.get("x")),
        y=_axis(single.get("y")),
        highlight=highlight.text if highlight else None,
        hidden=_hidden(single["hide"]) if "hide" in single else [],
        line=(head or block).number,
    )


def _hidden(line: Line) -> list[str]:
    names = [item.text for item in line.items()]
    for name in names:
        if name not in HIDEABLE:
            raise not_among(line.number, name, HIDEABLE)
    return names


def _count(line: Line, name: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,2}", line.text):
        raise wrong_form(line.number, f"{name}: 1")
    return int(line.text)


def _series(line: Line, held_back: bool, experiment: Lab[Any]) -> Series:
    name, label = line.labelled()
    if not name.text.startswith("where "):
        return Series(name.text, label, held_back, line.number)
    where = read_filter(Line(line.number, name.text.removeprefix("where ")), experiment)
    return Series(where, label, held_back, line.number)


def _card(line: Line) -> CardPick:
    place, title = line.labelled()
    return CardPick(_count(place, "card"), title)


def _bar(line: Line, held_back: bool, numbers: Numbers) -> Bar:
    name, label = line.labelled()
    if not label:
        raise wrong_form(line.number, "bar: score | Test images")
    if numbers[named(name.text, line.number, numbers)].unit != "percent":
        raise Mistake(line.number, _("Only a percentage can be a bar."))
    return Bar(name.text, label, held_back, line.number)


def _replay(line: Line, panels: Line | None, experiment: Lab[Any]) -> ReplayView:
    if not (experiment.replay):
        raise Mistake(line.number, _("This lab has no training to replay."))
    filters = [Line(line.number, part.strip()) for part in line.text.split("|")]
    if len(filters) > 2:
        raise wrong_form(line.number, "replay: method=standard | method=pgd")
    names = [name.text for name in panels.items()] if panels else []
    return ReplayView([read_filter(one, experiment) for one in filters], names, line.number)


def _axis(line: Line | None) -> AxisChange:
    if line is None:
        return AxisChange()
    title, limits = line.labelled()
    if not limits:
        return AxisChange(title.text)
    ends = _RANGE.fullmatch(limits)
    if not ends or float(ends[1]) >= float(ends[2]):
        raise wrong_form(line.number, "x: Accuracy | 0.5 to 1")
    return AxisChange(title.text or None, (float(ends[1]), float(ends[2])))
