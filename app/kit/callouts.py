"""Marking on a chart what its headline says. The page draws a callout where it finds room."""

from collections.abc import Iterator, Sequence
from html import unescape
from math import isclose
from string import Formatter
from typing import Any

from ..i18n import Message, Rounded, _, say, template_of
from .charts import Chart, called_out, callout
from .trial import Json

# The arguments that the kit's own sentences give to the start and the end of a change.
CHANGES = (("theirs", "ours"), ("before", "after"))


def points(change: float, written: str = ".0f") -> str:
    """A difference between two accuracies, given in points."""
    number = format(Rounded(change), f"+z{written}").replace("-", "−")
    return (_("{number} point") if number[1:] == "1" else _("{number} points")).format(
        number=number
    )


def _marks_at(value: float, figure: Json) -> Iterator[tuple[Json, Any, Any]]:
    for trace in figure["data"]:
        if trace.get("type") != "scatter" or trace.get("hoverinfo") == "skip":
            continue
        for x, y in zip(trace.get("x") or (), trace.get("y") or (), strict=False):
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
    trace, x, y = marks[0 if isinstance(marks[0][2], str) else -1]  # the top, or the right end
    # Every point of a level line has its value.
    if len(marks) > 1 and not (trace.get("mode") == "lines" and len(marks) == len(trace["x"])):
        return None
    return callout(
        text, (x, y), **{name: trace[name] for name in ("xaxis", "yaxis") if name in trace}
    )


def _numbers(message: Message) -> Iterator[tuple[str, float, str]]:
    """The name, the value and the text of each number that the message's own sentence gives."""
    for _words, name, written, _conversion in Formatter().parse(template_of(message)):
        if name and written and isinstance(value := message["args"].get(name), float):
            yield name, value, format(Rounded(value), written)


def quoting(chart: Chart, headline: Message, changes: Sequence[tuple[str, str]] = ()) -> Chart:
    """The chart with each number of the headline beside its mark, unless it has callouts already.

    changes: pairs of a sentence's arguments. An arrow joins the first pair that is drawn.
    """
    meta = chart.figure["layout"].get("meta", {})
    if not isinstance(meta, dict) or "callouts" in meta:
        return chart
    callouts: list[Json] = []
    pairs = []
    for message in headline, *headline["args"].get("also", ()):
        quoted = {
            n: _quoted(v, text, say(message), chart.figure) for n, v, text in _numbers(message)
        }
        found = {name: one for name, one in quoted.items() if one}
        for one in found.values():
            callouts += [] if one in callouts else [one]
        pairs += [(found[a], found[b]) for a, b in (*changes, *CHANGES) if {a, b} <= found.keys()]
    start, end = pairs[0] if pairs else ({}, {})
    if start and start["text"][-1] == end["text"][-1] == "%" and start["text"] != end["text"]:
        # The difference is that of the numbers as they are written, so that the three add up.
        before, after = (float(one["text"][:-1]) for one in (start, end))
        text = points(after - before, ".1f" if "." in end["text"] else ".0f")
        callouts.append(end | {"text": text, "from": [start["x"], start["y"]]})
    return called_out(chart, *callouts) if callouts else chart
