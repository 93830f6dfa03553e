"""Entries of one kind of method, beside the published methods that had the same task."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..i18n import _
from . import charts
from .charts import SHARE, Chart, Style
from .entries import Entry
from .exercises import Exercise, title
from .on_the_line import ENTRY_LOOK
from .parts import Result
from .trial import Json

NAMED = 8  # With more entries than this, all but the best share a row.
PUBLISHED, SECOND = charts.style(0), Style(charts.GREY, "circle-open")


def entry_charts(
    exercises: Mapping[str, Exercise[Any, Any]], result: Result[Any], entries: Sequence[Entry]
) -> list[Chart]:
    """One for each task that the entries answer. Only entries on the same row share a chart."""
    tasks: dict[tuple[str, int], list[Entry]] = {}
    for entry in entries:
        if entry.kind in exercises and entry.row is not None:
            tasks.setdefault((entry.kind, entry.row), []).append(entry)
    drawn: dict[str, Chart] = {}
    for (kind, row), some in tasks.items():
        id = f"entries-{kind}-{row}" if f"entries-{kind}" in drawn else f"entries-{kind}"
        drawn[id] = entry_chart(id, exercises[kind], result, row, some)
    return list(drawn.values())


def entry_chart(
    id: str, exercise: Exercise[Any, Any], result: Result[Any], row: int, entries: Sequence[Entry]
) -> Chart:
    (chief, *others), published, caption = exercise.rivals(result, row)
    published = {name: scores for name, scores in published.items() if scores[chief] is not None}
    scored = [entry for entry in entries if entry.mean(chief) is not None]
    scored.sort(key=lambda entry: entry.mean(chief) or 0, reverse=not exercise.lower_is_better)
    named = len(scored) if len(scored) <= NAMED else NAMED - 1
    rest = [_("{count} others").format(count=len(scored) - named)] if scored[named:] else []
    # A row is known by its place, since an entry may have the name of a published method.
    names = [charts.shortened([entry.name])[0] for entry in scored]
    ticks = [*(f"<b>{name}</b>" for name in names[:named]), *rest, *map(charts.plain, published)]
    crowd = [named + (place % 5 - 2) / 8 for place in range(len(scored) - named)]
    below = range(named + len(rest), len(ticks))

    def marks(name: str, column: str, look: Style, who: Sequence[int], **more: Any) -> Json:
        every = [*(e.mean(column) for e in scored), *(r[column] for r in published.values())]
        places, called = [*range(named), *crowd, *below], [*names, *map(charts.plain, published)]
        return (
            charts.trace(
                "markers",
                name,
                (every[i] for i in who),
                (places[i] for i in who),
                text=[called[i] for i in who],
                marker=look.marker(13),
                hovertemplate=f"%{{text}}: %{{x:.1%}}<extra>{_label(result, column)}</extra>",
            )
            | more
        )

    written = {"mode": "markers+text", "texttemplate": "%{x:.1%}", "textposition": "top center"}
    best, theirs = range(named), range(len(scored), len(scored) + len(published))
    heading = title(entries[0].kind) if len(entries) == 1 else _("Handed in")
    traces = [
        *(marks(_label(result, column), column, SECOND, [*best, *theirs]) for column in others),
        marks(_("Published methods"), chief, PUBLISHED, theirs, **written),
        marks(heading, chief, ENTRY_LOOK, range(named, len(scored)), opacity=0.5, showlegend=False),
        marks(heading, chief, ENTRY_LOOK, best, marker=ENTRY_LOOK.marker(18), **written),
    ]
    rows = {"tickvals": [*range(len(ticks))], "ticktext": ticks, "zeroline": False}
    rows |= {"automargin": True, "range": [len(ticks) - 0.4, -0.8], "fixedrange": True}
    figure = charts.figure(
        [trace for trace in traces if trace["x"]],
        charts.axis(_label(result, chief), SHARE),
        rows,
        height=max(280, 140 + 44 * len(ticks)),
        showlegend=bool(others),
    )
    better = (
        _("Further left is better.") if exercise.lower_is_better else _("Further right is better.")
    )
    captions = [caption, better]
    if len(scored) < len(entries):
        captions.append(_("An entry whose training diverged has no mark."))
    name = _("{name}, beside the published methods").format(name=heading)
    return Chart(id, name, figure, " ".join(captions), axes=None)


def _label(result: Result[Any], column: str) -> str:
    return _(result.columns[column].label)
