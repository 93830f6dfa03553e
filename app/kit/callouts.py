"""Marking on a chart what its headline says. The page draws a callout where it finds room."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import unescape
from math import isclose
from string import Formatter
from typing import Any

from ..i18n import Message, Rounded, _, say, template_of
from .charts import Chart, with_meta
from .trial import Json

# The arguments that the kit's own sentences give to the start and the end of a change.
CHANGES = (("theirs", "ours"), ("before", "after"))


def callout(text: str, to: Sequence[Any], start: Sequence[Any] = (), **axes: str) -> Json:
    """`text` beside the point `to`, or along an arrow that leads there from `start`."""
    return {"text": text, "x": to[0], "y": to[1], **axes, **({"from": [*start]} if start else {})}


def called_out(chart: Chart, *callouts: Json) -> Chart:
    return replace(chart, figure=with_meta(chart.figure, callouts=[*callouts]))


def points(change: float, written: str = ".0f") -> str:
    """A difference between two accuracies, given in points."""
    number = format(Rounded(change), f"+z{written}").replace("-", "−")
    return (_("{number} point") if number[1:] == "1" else _("{number} points")).format(
        number=number
    )


def _marks_at(value: float, figure: Json) -> Iterator[tuple[Json, Any, Any]]:
    for trace in figure["data"]:
        is_drawn = trace.get("type") == "scatter" and trace.get("hoverinfo") != "skip"
        for x, y in zip(trace.get("x", ()), trace.get("y", ()), strict=False) if is_drawn else ():
            score = x if isinstance(y, str) else y
            if isinstance(score, int | float) and isclose(score, value, abs_tol=1e-9):
                yield trace, x, y


def _quoted(value: float, text: str, sentence: str, figure: Json) -> Json | None:
    """A callout at the mark that has this value, if the sentence can mean only one."""
    marks = list(_marks_at(value, figure))
    if len(marks) > 1:
        marks = [m for m in marks if isinstance(m[2], str) and unescape(m[2]) in sentence] or marks
    if not marks:
        return None
    trace, x, y = marks[-1]
    # Every point of a level line has its value.
    if len(marks) > 1 and not (trace.get("mode") == "lines" and len(marks) == len(trace["x"])):
        return None
    return callout(
        text, (x, y), **{name: trace[name] for name in ("xaxis", "yaxis") if name in trace}
    )


def quoting(chart: Chart, headline: Message, changes: Sequence[tuple[str, str]] = ()) -> Chart:
    """The chart with each number of the headline beside its mark, unless it has callouts already.

    changes: pairs of the headline's arguments. An arrow joins the first pair that is drawn.
    """
    meta = chart.figure["layout"].get("meta", {})
    if not isinstance(meta, dict) or "callouts" in meta:
        return chart
    sentence, found = say(headline), {}
    for _words, name, written, _conversion in Formatter().parse(template_of(headline)):
        if written and isinstance(value := headline["args"].get(name or ""), float):
            text = format(Rounded(value), written)
            if one := _quoted(value, text, sentence, chart.figure):
                found[name] = one
    callouts = [one for at, one in enumerate(found.values()) if one not in [*found.values()][:at]]
    pairs = ((found[a], found[b]) for a, b in (*changes, *CHANGES) if a in found and b in found)
    start, end = next(pairs, ({}, {}))
    if start and start["text"][-1] == end["text"][-1] == "%" and start["text"] != end["text"]:
        # The difference is that of the numbers as they are written, so that the three add up.
        before, after = (float(one["text"][:-1]) for one in (start, end))
        text = points(after - before, ".1f" if "." in end["text"] else ".0f")
        callouts.append(end | {"text": text, "from": [start["x"], start["y"]]})
    return called_out(chart, *callouts) if callouts else chart
