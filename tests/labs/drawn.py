"""Everything that a page would be given for a run, checked on the way."""

import json
import re

import plotly.graph_objects as go

from shiftlab.i18n import LANGUAGES, use_language
from shiftlab.labkit.analysis import columns

_accepted = set()


def check_against_plotly(figure):
    """Plotly takes far longer than a lab to read a figure, so no part is shown to it twice."""
    for part in [*({"data": [trace]} for trace in figure["data"]), figure | {"data": []}]:
        text = json.dumps(part, allow_nan=False)
        if text not in _accepted:
            # An empty template saves copying the default one.
            go.Figure(part | {"layout": {"template": {}, **part.get("layout", {})}})
            _accepted.add(text)


def _page(run):
    lab, result = run.experiment, run.result
    charts = lab.figures(result)
    assert len({chart.id for chart in charts}) == len(charts)
    parts = [*charts, *lab.examples(result), *lab.measures(result)]
    if lab.training and lab.training.probe and (form := lab.training.probe.form(result)):
        assert form.rows
        assert set(form.rows) <= set(form.models) <= set(range(len(run.rows)))
        parts.append(form)
    json.dumps(parts, default=vars, allow_nan=False)
    assert run.findings
    return charts


def drawn(run):
    """The English charts by id, once all of the page has been made in every language."""
    pages = {}
    for code in LANGUAGES:
        with use_language(code):
            pages[code] = _page(run)
    with use_language("zh"):
        assert all(re.search("[一-鿿]", finding) for finding in run.findings)
    assert len({tuple(sorted(row)) for row in run.rows}) <= 1
    assert all(row.keys() <= columns(run.experiment).keys() for row in run.rows)
    for chart in pages["en"]:
        check_against_plotly(chart.figure)
        for trace in points(chart):
            assert all(row is None or 0 <= row < len(run.rows) for row in trace["meta"]["rows"])
    return {chart.id: chart for chart in pages["en"]}


def points(chart):
    """The traces whose points stand for rows."""
    return [trace for trace in chart.figure["data"] if "rows" in trace.get("meta", ())]
