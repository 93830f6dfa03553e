"""A view as a Jupyter notebook that runs it again. It holds code and no results."""

import json
import re
from dataclasses import dataclass
from pprint import pformat
from typing import Any

from ..i18n import _, language
from ..labkit.trial import Json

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
SWEEP = """sweep = client.sweep({experiment!r}, {setting!r}, {values!r}, **settings)
sweep.figure.show()"""
GRID = """grid = client.grid({experiment!r}, {vary!r}, **settings).scored({score!r})
print(*grid.findings, sep="\\n\\n")"""


@dataclass(frozen=True)
class Screen:
    """All that a lab's page shows. `settings` and `pinned` hold what differs from the defaults.

    sweep: a setting, and its values.
    grid: the values of each setting that is varied, and the column that is compared.
    entry: the id of an entry that is drawn in.
    """

    experiment: str
    heading: str
    question: str
    settings: Json
    pinned: Json | None
    sweep: tuple[str, list[Any]] | None
    grid: tuple[Json, str] | None
    entry: str | None


def _plain(text: str) -> str:
    """A link's words as Markdown that shows just those words."""
    return re.sub(r"[\\`*_\[\]<>#$&|~]", lambda mark: f"&#{ord(mark[0])};", " ".join(text.split()))


def _cells(screen: Screen, base: str) -> list[tuple[str, str]]:
    """Whatever a user typed reaches the code only through `repr`."""
    lab, drawn_in = screen.experiment, []
    about = _(
        "This notebook needs the `shiftlab` package. It asks the server that it came from, with "
        "the key in `SHIFTLAB_ACCESS_KEY` if there is one. Without that server, it trains the "
        "models on this computer."
    )
    notice = _("The server does not answer, so the models are trained here.")
    opening = [f"# {_plain(screen.heading)}", _plain(screen.question), about]
    cells = [
        ("markdown", "\n\n".join(filter(None, opening))),
        ("code", CONNECT.format(base=base, lang=language(), notice=notice)),
        ("code", RUN.format(experiment=lab, settings=pformat(screen.settings, sort_dicts=False))),
    ]
    if screen.pinned is not None:
        cells.append(("code", f"pinned = client.run({lab!r}, **{screen.pinned!r})"))
        drawn_in.append("pin=pinned")
    if screen.entry:
        other = _("That entry was scored on another run.")
        cells.append(("code", ENTRY.format(id=screen.entry, notice=other)))
        drawn_in.append("entry=entry")
    figures = f"run.figures_with({', '.join(drawn_in)})" if drawn_in else "run.figures"
    cells += [("markdown", f"## {_('Charts')}"), ("code", SHOW.format(figures=figures))]
    if screen.sweep:
        setting, values = screen.sweep
        cells.append(("code", SWEEP.format(experiment=lab, setting=setting, values=values)))
    if screen.grid:
        vary, score = screen.grid
        cells.append(("code", GRID.format(experiment=lab, vary=vary, score=score)))
        cells.append(("code", SHOW.format(figures="grid.figures")))
    rows = _("`run.rows` has a row for each model, and `pandas.DataFrame(run.rows)` is the table.")
    return [*cells, ("markdown", f"## {_('Table')}\n\n{rows}"), ("code", "run.rows[:3]")]


def notebook(screen: Screen, base: str) -> bytes:
    """The file in nbformat 4.5. `base` is the server's address."""
    unrun: Json = {"execution_count": None, "outputs": []}
    cells = [
        {"cell_type": kind, "id": f"cell-{place}", "metadata": {}, "source": source}
        | (unrun if kind == "code" else {})
        for place, (kind, source) in enumerate(_cells(screen, base), 1)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    whole = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, ensure_ascii=False, indent=1).encode()
