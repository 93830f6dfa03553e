"""Everything that a page would be given for a run, checked on the way."""

import json
import re
from functools import cache

import plotly.graph_objects as go

from shiftlab.i18n import LANGUAGES, use_language
from shiftlab.kit.analysis import columns

# Plotly accepts any list under these names, so what they hold cannot change its verdict.
DATA_ARRAYS = {"x", "y", "z", "text", "customdata", "array", "arrayminus", "rows"}


def _without_data(node):
    if not isinstance(node, dict):
        return node
    return {
        name: [] if name in DATA_ARRAYS and isinstance(value, list) else _without_data(value)
        for name, value in node.items()
    }


@cache
def _validate(text):
    """Plotly takes far longer to read a figure than a lab to make it, so it sees no part twice."""
    part = json.loads(text)
    # An empty template saves copying the default one.
    go.Figure(part | {"layout": {"template": {}, **part.get("layout", {})}})


def check_against_plotly(figure):
    for trace in figure["data"]:
        _validate(json.dumps({"data": [_without_data(trace)]}))
    _validate(json.dumps(figure | {"data": []}))


def _page(run):
    lab, result = run.experiment, run.result
    charts = lab.figures(result)
    assert len({chart.id for chart in charts}) == len(charts)
    parts = [*charts, *lab.examples(result), *lab.measures(result)]
    if lab.probe and (form := lab.probe.form(result)):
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
