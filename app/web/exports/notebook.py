"""A view as a Jupyter notebook. It holds its results, and the code that runs it again."""

import json
import re
from collections.abc import Sequence
from pprint import pformat
from typing import Any

from ...data.datasets import Datasets
from ...engine.requests.request import overrides
from ...engine.runs.own_rows import OWN, rows_with
from ...i18n import _, language, say
from ...kit.charts import Chart, plain
from ...kit.trial import Json
from ..grids.answers import GridRuns
from .screens import Screen

PLOTLY = "application/vnd.plotly.v1+json"
MOST_ROWS = 5000  # More would make the cell too long for an editor.

# The first line folds the cell in Colab, as its metadata does in Jupyter.
RESULTS = """# @title {title}
import json

charts = json.loads({charts!r})
rows = json.loads({rows!r})"""
# An older Plotly skips what it does not know. Without any, some editors draw the figure themselves.
DRAW = """from IPython.display import display


def draw(chart):
    try:
        from plotly.graph_objects import Figure
    except ImportError:
        display({{{kind!r}: chart["figure"], "text/plain": {advice!r}}}, raw=True)
    else:
        Figure(chart["figure"], skip_invalid=True).update_layout(template="plotly_white").show()
    print(chart["caption"])


for chart in charts[:1]:
    draw(chart)"""
DRAW_OTHERS = """for chart in charts[1:]:
    draw(chart)"""
RUN_AGAIN = """settings = {settings}

try:
    from shiftlab import Client, ShiftlabError, offline
except ImportError:
    print({missing!r})
else:
    try:
        client = Client({base!r}, lang={lang!r})
        client.experiments()
    except ShiftlabError as error:
        print(error, {offline!r})
        client = offline(lang={lang!r})
    try:
        {steps}
    except ShiftlabError as error:
        print(error)"""


def _plain(text: str) -> str:
    """Words as Markdown that shows just those words."""
    return re.sub(r"[\\`*_\[\]<>#$&|~]", lambda mark: f"&#{ord(mark[0])};", " ".join(text.split()))


def _text(*paragraphs: str) -> Json:
    source = "\n\n".join(filter(None, paragraphs))
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _code(source: str, outputs: Sequence[Json] = (), **metadata: Any) -> Json:
    unrun = {"execution_count": None, "outputs": list(outputs)}
    return {"cell_type": "code", "metadata": metadata, "source": source, **unrun}


def _titled(chart: Chart) -> Json:
    layout = chart.figure["layout"] | {"title": {"text": plain(chart.title)}}
    return {"id": chart.id, "caption": chart.caption, "figure": chart.figure | {"layout": layout}}


def _results(screen: Screen) -> list[Json]:
    """The cells that need neither Shiftlab nor its server."""
    run, (further, drawn) = screen.run, screen.findings_and_charts()
    findings = [*map(say, run.analysis.findings if run.analysis else ()), *further]
    charts, rows = [_titled(chart) for chart in drawn], rows_with(run, screen.entries)
    # One's own models come last, and must not be cut off.
    kept = [row for place, row in enumerate(rows) if place < MOST_ROWS or row.get(OWN)]
    results = RESULTS.format(
        title=_("The run's charts and rows"),
        charts=json.dumps(charts, ensure_ascii=False),
        rows=json.dumps(kept, ensure_ascii=False),
    )
    advice = _("To draw the chart here, run `%pip install plotly` and then this notebook.")
    saved = [
        {"output_type": "display_data", "metadata": {}, "data": data}
        for data in ({PLOTLY: chart["figure"], "text/plain": advice} for chart in charts[:1])
    ]
    withheld = _(
        "The rows of the uploaded table are not shared, so any words from them appear as ••• here."
    )
    about_rows = _("`rows` has a row for each model, and `pandas.DataFrame(rows)` is the table.")
    cut = _("It holds the first {count:,}. The run's CSV has them all.").format(count=MOST_ROWS)
    return [
        _text(
            f"# {_plain(screen.title or _(run.experiment.question))}",
            _plain(screen.question),
            "\n".join(f"- {_plain(finding)}" for finding in findings),
            withheld if run.is_withheld else "",
        ),
        _text(f"## {_('Charts')}", _("These are drawn from the results in the next cell.")),
        _code(results, cellView="form", jupyter={"source_hidden": True}),
        _code(DRAW.format(kind=PLOTLY, advice=advice), saved),
        _code(DRAW_OTHERS),
        _text(f"## {_('Table')}", about_rows, cut if len(kept) < len(rows) else ""),
        _code("rows[:3]"),
    ]


def _varied(grid: GridRuns) -> Json:
    """Each setting's values, once each. A value may be a list, which no set can hold."""
    return {
        name: [*{repr(run.params[name]): run.params[name] for run in grid.runs}.values()]
        for name in grid.settings
    }


def _rerun(screen: Screen, base: str, datasets: Datasets) -> list[Json]:
    """Whatever a user typed reaches the code only through `repr`."""
    experiment, lab = screen.run.experiment, screen.run.experiment.id
    steps = [f"run = client.run({lab!r}, **settings)", r'print(*run.findings, sep="\n\n")']
    if screen.pinned:
        pinned = overrides(experiment, screen.pinned.params, datasets)
        steps.append(f"pinned = client.run({lab!r}, **{pinned!r})")
    figures = "run.figures_with(pin=pinned)" if screen.pinned else "run.figures"
    if grid := screen.grid:
        asked = f"client.grid({lab!r}, {_varied(grid)!r}, **settings)"
        steps += [f"grid = {asked}.scored({grid.score!r})", r'print(*grid.findings, sep="\n\n")']
    steps += [f"for figure in list({figures}.values())[:1]:", "    figure.show()"]
    code = RUN_AGAIN.format(
        settings=pformat(overrides(experiment, screen.run.params, datasets), sort_dicts=False),
        missing=_("Shiftlab is not installed, so nothing was run again."),
        base=base,
        lang=language(),
        offline=_("The models are trained here instead."),
        steps="\n        ".join(steps),
    )
    install = _(
        "Only this part needs Shiftlab, which is installed from its source and not by name. Get "
        "its folder from whoever runs your server, and run `%pip install PATH` with that folder's "
        "path. In Colab, upload the folder first."
    )
    about = _(
        "The next cell asks the server that this notebook came from, with the key in "
        "`SHIFTLAB_ACCESS_KEY` if there is one. If that fails, it trains the models on this "
        "computer, which lacks the server's uploads and plug-ins."
    )
    return [_text(f"## {_('Run it again')}", install, about), _code(code)]


def notebook(screen: Screen, base: str, datasets: Datasets) -> bytes:
    """The file in nbformat 4.5. `base` is the server's address."""
    every = [*_results(screen), *_rerun(screen, base, datasets)]
    cells = [{"id": f"cell-{place}", **cell} for place, cell in enumerate(every, 1)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    whole = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, ensure_ascii=False, indent=1).encode()
