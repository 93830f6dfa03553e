"""Everything that a page would be given for a run."""

import json
from dataclasses import asdict

import plotly.graph_objects as go

from shiftlab.i18n import LANGUAGES, use_language


def drawn(run):
    """The English charts by id, once all of the page has been made in every language."""
    experiment = run.experiment
    for code in reversed(LANGUAGES):
        with use_language(code):
            charts = experiment.figures(run.result)
            parts = [*charts, *experiment.examples(run.result), *experiment.measures(run.result)]
            if experiment.training:
                parts.append(experiment.training.probe.form(run.result))
            json.dumps([asdict(part) for part in parts], allow_nan=False)
            assert run.findings
    for chart in charts:
        go.Figure(chart.figure)
    assert all(set(row) - {"repeat", "diverged"} == set(experiment.columns) for row in run.rows)
    return {chart.id: chart for chart in charts}


def points(chart):
    """The traces whose points stand for rows."""
    return [trace for trace in chart.figure["data"] if "meta" in trace]
