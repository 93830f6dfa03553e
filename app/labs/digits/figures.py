"""Chart parts that the three digit experiments share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...i18n import _
from ...labkit.charts import Chart, Style, axis, curve, figure, of_rows, style
from ...labkit.spread import grouped, over_repeats
from ...labkit.trial import Json, Row
from .evidence import scored
from .trial import checkpoints

TESTING, TRAINING = style(0), style(1)


def accuracy_axis(title: str) -> Json:
    # The margin keeps markers at 0% and 100% whole.
    return axis(title, percent=True, range=[-0.02, 1.04], zeroline=False)


def doubling_axis(title: str, values: Iterable[int]) -> Json:
    return axis(title, type="log", tickvals=sorted(set(values)))


def series(
    name: str, rows: Sequence[Row], among: Sequence[Row], x: str, y: str, look: Style
) -> Json:
    """Column `y` against `x` for `rows`. A click probes the point's first repeat `among` all."""
    groups = grouped((row for row in scored(rows) if row[y] is not None), x)
    points = {at: over_repeats(group, y) for at, group in groups.items()}
    return curve(
        name, points, look, **of_rows([among.index(groups[at][0]) for at in sorted(groups)])
    )


def during_training(
    steps: int, runs: Mapping[str, tuple[Json, Style]], caption: str
) -> list[Chart]:
    """Test accuracy as a solid line and training accuracy as a dotted one, for each named run."""
    parts = {
        "test": (_("{name}: test"), "solid", "lines+markers"),
        "train": (_("{name}: training"), "dot", "lines"),
    }
    traces = [
        {
            "type": "scatter",
            "mode": mode,
            "name": label.format(name=name),
            "x": checkpoints(steps),
            "y": history[part],
            "line": replace(look, dash=dash).line(),
            "marker": look.marker(7),
            "hovertemplate": "%{x}: %{y:.1%}<extra>%{fullData.name}</extra>",
        }
        for name, (history, look) in runs.items()
        for part, (label, dash, mode) in parts.items()
    ]
    picture = figure(
        traces, axis(_("Training steps"), zeroline=False), accuracy_axis(_("Accuracy"))
    )
    return [Chart("history", _("Accuracy during training"), picture, caption)] if runs else []
