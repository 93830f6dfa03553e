"""A small map of the moons for each model, with its decision boundary and some ε balls."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from ...i18n import _
from ...labkit.charts import GREY, Chart, Style
from ...labkit.experiment import Result
from ...labkit.trial import Json
from .series import Series
from .settings import AdversarialSettings
from .specimens import PLANE_X, PLANE_Y, rounded

MOONS = (Style("#2a7fc1", "circle"), Style("#d55e00", "square"))
BALLS = 8


def _data(plane: Json, epsilon: float) -> list[Json]:
    """The training points and the balls, which are the same in every panel."""
    points, labels = np.array(plane["points"]), np.array(plane["labels"])
    labelled, unlabelled = points[: len(labels)], points[len(labels) :]
    size = 9 if len(labels) <= 2 * BALLS else 4
    groups = [
        (_("No label"), unlabelled, Style(GREY).marker(3)),
        (_("Upper moon"), labelled[labels == 0], MOONS[0].marker(size)),
        (_("Lower moon"), labelled[labels == 1], MOONS[1].marker(size)),
    ]
    traces = [
        {"mode": "markers", "name": name, "x": xy[:, 0].tolist(), "y": xy[:, 1].tolist()}
        | {"marker": marker}
        for name, xy, marker in groups
        if len(xy)
    ]
    angles = np.linspace(0, 2 * np.pi, 25)
    outlines = {
        name: [v for centre in labelled[:BALLS, i] for v in [*rounded(centre + offsets), None]]
        for i, (name, offsets) in enumerate(
            [("x", epsilon * np.cos(angles)), ("y", epsilon * np.sin(angles))]
        )
    }
    line = {"color": GREY, "width": 1.2}
    return [*traces, {"mode": "lines", "name": _("ε ball"), "line": line, **outlines}]


def boundaries(result: Result[AdversarialSettings], everything: Sequence[Series]) -> Chart:
    plane = result.details["plane"]
    present = [one for one in everything if one.id in plane["margins"]]
    across = min(len(present), 2 if len(present) <= 4 else 3)
    down = ceil(len(present) / across)
    data = _data(plane, result.params.epsilon)
    traces: list[Json] = []
    layout: Json = {"height": 40 + 160 * down, "annotations": [], "margin": {"t": 30}}
    for place, one in enumerate(present):
        row, column = divmod(place, across)
        n = str(place + 1) if place else ""
        panel = {"xaxis": f"x{n}", "yaxis": f"y{n}", "hoverinfo": "skip"}
        traces.append(
            {
                "type": "contour",
                "x": rounded(PLANE_X),
                "y": rounded(PLANE_Y),
                "z": plane["margins"][one.id],
                "contours": {"start": 0, "end": 0, "size": 1},
                "colorscale": [[0, MOONS[0].tint(0.2)], [1, MOONS[1].tint(0.2)]],
                "line": {"color": GREY, "width": 2.5},
                "showscale": False,
                **panel,
            }
        )
        traces += [
            {"type": "scatter", "legendgroup": trace["name"], "showlegend": not place}
            | trace
            | panel
            for trace in data
        ]
        fixed = {"visible": False, "constrain": "domain", "fixedrange": True}
        layout[f"xaxis{n}"] = fixed | {
            "domain": [(column + 0.02) / across, (column + 0.98) / across],
            "range": [PLANE_X[0].item(), PLANE_X[-1].item()],
            "anchor": f"y{n}",
        }
        layout[f"yaxis{n}"] = fixed | {
            "domain": [(down - row - 1) / down, (down - row - 0.16) / down],
            "range": [PLANE_Y[0].item(), PLANE_Y[-1].item()],
            "anchor": f"x{n}",
            "scaleanchor": f"x{n}",  # or the balls would not be round
        }
        title = {"text": one.name().replace(", ", ",<br>"), "showarrow": False, "yanchor": "bottom"}
        where = {"xref": f"x{n}", "yref": f"y{n}", "x": 0.5, "y": PLANE_Y[-1].item()}
        layout["annotations"].append(title | where)
    return Chart(
        "boundaries",
        _("Decision boundaries"),
        {"data": traces, "layout": layout},
        _("A point is robust if the boundary stays out of its ball. Only a few balls are drawn."),
        axes=None,
    )
