"""A view as a Jupyter notebook that runs it again. It holds code and no results."""

import json
import re
from pprint import pformat

from ...data.datasets import Datasets
from ...engine.requests.request import overrides
from ...i18n import _, language
from ...kit.trial import Json
from ..grids.answers import GridRuns
from .screens import Screen

CONNECT = """import shiftlab

client = shiftlab.Client({base!r}, lang={lang!r})
try:
    client.experiments()
except shiftlab.Unreachable:
    client = shiftlab.offline(lang={lang!r})
    print({notice!r})"""
RUN = """settings = {settings}
run = client.run({experiment!r}, **settings)
print(*run.findings, sep="\\n\\n")"""
SHOW = """for figure in {figures}.values():
    figure.show()"""
ENTRY = """try:
    entry = client.entry({id!r})
except shiftlab.ApiError as error:
    entry = None
    print(error)
if entry and entry["run"] != run.id:
    entry = None
    print({notice!r})
entry"""
GRID = """grid = client.grid({experiment!r}, {vary!r}, **settings).scored({score!r})
print(*grid.findings, sep="\\n\\n")"""


def _plain(text: str) -> str:
    """A link's words as Markdown that shows just those words."""
    return re.sub(r"[\\`*_\[\]<>#$&|~]", lambda mark: f"&#{ord(mark[0])};", " ".join(text.split()))


def _varied(grid: GridRuns) -> Json:
    """Each setting's values, once each. A value may be a list, which no set can hold."""
    return {
        name: [*{repr(run.params[name]): run.params[name] for run in grid.runs}.values()]
        for name in grid.settings
    }


def _cells(screen: Screen, base: str, datasets: Datasets) -> list[tuple[str, str]]:
    """Whatever a user typed reaches the code only through `repr`."""
    experiment, drawn_in = screen.run.experiment, []
    lab, settings = experiment.id, overrides(experiment, screen.run.params, datasets)
    about = _(
        "This notebook needs the `shiftlab` package. It asks the server that it came from, with "
        "the key in `SHIFTLAB_ACCESS_KEY` if there is one. Without that server, it trains the "
        "models on this computer."
    )
    notice = _("The server does not answer, so the models are trained here.")
    heading = screen.title or _(experiment.question)
    opening = [f"# {_plain(heading)}", _plain(screen.question), about]
    cells = [
        ("markdown", "\n\n".join(filter(None, opening))),
        ("code", CONNECT.format(base=base, lang=language(), notice=notice)),
        ("code", RUN.format(experiment=lab, settings=pformat(settings, sort_dicts=False))),
    ]
    if screen.pinned:
        pinned = overrides(experiment, screen.pinned.params, datasets)
        cells.append(("code", f"pinned = client.run({lab!r}, **{pinned!r})"))
        drawn_in.append("pin=pinned")
    if screen.entry:
        other = _("That entry was scored on another run.")
        cells.append(("code", ENTRY.format(id=screen.entry.id, notice=other)))
        drawn_in.append("entry=entry")
    figures = f"run.figures_with({', '.join(drawn_in)})" if drawn_in else "run.figures"
    cells += [("markdown", f"## {_('Charts')}"), ("code", SHOW.format(figures=figures))]
    if screen.grid:
        vary, score = _varied(screen.grid), screen.grid.score
        cells.append(("code", GRID.format(experiment=lab, vary=vary, score=score)))
        cells.append(("code", SHOW.format(figures="grid.figures")))
    rows = _("`run.rows` has a row for each model, and `pandas.DataFrame(run.rows)` is the table.")
    return [*cells, ("markdown", f"## {_('Table')}\n\n{rows}"), ("code", "run.rows[:3]")]


def notebook(screen: Screen, base: str, datasets: Datasets) -> bytes:
    """The file in nbformat 4.5. `base` is the server's address."""
    unrun: Json = {"execution_count": None, "outputs": []}
    cells = [
        {"cell_type": kind, "id": f"cell-{place}", "metadata": {}, "source": source}
        | (unrun if kind == "code" else {})
        for place, (kind, source) in enumerate(_cells(screen, base, datasets), 1)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    whole = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, ensure_ascii=False, indent=1).encode()
