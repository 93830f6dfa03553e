"""Checking everything that a page is given for a run."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import plotly.graph_objects as go

from ..engine.grids.cells import cells_of
from ..engine.grids.contrasts import contrasts_of
from ..engine.grids.figures import figures
from ..engine.grids.findings import findings
from ..engine.pins import with_pinned
from ..i18n import LANGUAGES, say, use_language
from ..kit.analysis import analyse, columns
from ..kit.cards import Gallery
from ..kit.charts import Chart
from ..kit.trial import Json
from .computing import Computed
from .problems import LabError, as_json, noting, require

# Plotly accepts any list under these names, so what they hold cannot change its verdict.
DATA_ARRAYS = {"x", "y", "z", "text", "customdata", "array", "arrayminus", "rows"}


def _without_data(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    return {
        name: [] if name in DATA_ARRAYS and isinstance(value, list) else _without_data(value)
        for name, value in node.items()
    }


@cache
def _validate(text: str) -> None:
    """Plotly takes far longer to read a figure than a lab to make it, so it sees no part twice."""
    part = json.loads(text)
    try:
        # An empty template saves copying the default one.
        go.Figure(part | {"layout": {"template": {}, **part.get("layout", {})}})
    except ValueError as error:
        raise LabError(f"Plotly refuses a figure: {str(error).strip()[:400]}") from None


def check_against_plotly(figure: Json) -> None:
    for trace in figure["data"]:
        _validate(json.dumps({"data": [_without_data(trace)]}))
    _validate(json.dumps(figure | {"data": []}))


def points(chart: Chart) -> list[Json]:
    """The traces whose points stand for rows."""
    return [trace for trace in chart.figure["data"] if "rows" in trace.get("meta", ())]


def _check_galleries(galleries: Any, what: str) -> None:
    are_galleries = isinstance(galleries, list) and all(isinstance(g, Gallery) for g in galleries)
    require(are_galleries, f"{what} must return a list of kit.Gallery.")
    as_json(galleries, f"What {what} returns")


def _page(run: Computed) -> list[Chart]:
    lab, result = run.experiment, run.result
    charts, measures = lab.figures(result), lab.measures(result)
    require(len({chart.id for chart in charts}) == len(charts), "Give each chart its own id.")
    as_json([charts, measures], "A chart")
    require(
        all(0 <= measure.estimate.mean <= 1 for measure in measures),
        "A measure is an accuracy, from 0 to 1.",
    )
    _check_galleries(lab.examples(result), "`examples`")
    is_askable = result.finished or all(row["diverged"] for row in run.rows)
    if lab.probe and is_askable and (form := lab.probe.form(result)):
        as_json(form, "A probe's form")
        require(
            form.rows and set(form.rows) <= set(form.models) <= set(range(len(run.rows))),
            "A probe's `models` are indices of rows, and its `rows` are one or more of them.",
        )
        require(
            not any(run.rows[row]["diverged"] for row in form.models),
            "A probe must offer no model that diverged. Its `form` returns None if all did.",
        )
    require(run.findings, "The run has no finding. Let some question's `say` yield one.")
    return charts


def drawn(run: Computed) -> dict[str, Chart]:
    """The English charts by id, once all of the page has been made in every language."""
    pages = {}
    for code in LANGUAGES:
        with use_language(code):
            pages[code] = _page(run)
    require(
        len({frozenset(row) for row in run.rows}) <= 1,
        "Every row of a run must have the same columns. Give None where there is no value.",
    )
    undeclared = {name for row in run.rows for name in row} - columns(run.experiment).keys()
    require(not undeclared, f"Declare these among the lab's `columns`: {sorted(undeclared)}.")
    for chart in pages["en"]:
        with noting(f"The chart is “{chart.id}”."):
            check_against_plotly(chart.figure)
            rows = {row for trace in points(chart) for row in trace["meta"]["rows"]}
            require(rows <= {None, *range(len(run.rows))}, "A point names a row that is not there.")
    return {chart.id: chart for chart in pages["en"]}


def check_page(run: Computed) -> None:
    before = json.dumps(vars(run.analysis))
    charts = drawn(run)
    require(charts or all(row.get("diverged") for row in run.rows), "The run has no chart.")
    require(
        json.dumps(vars(run.analysis)) == before,
        "Drawing changed the run, which all its viewers share. Copy rows before you sort or edit.",
    )


def check_stages(run: Computed) -> None:
    """Workers finish in any order, and the page is drawn as they do."""
    if rows := range(len(run.trained)):
        alone = [[row] for row in sorted({*rows[:4], rows[-1]})]
        for part in filter(None, [*alone, rows[1:], rows[::2], rows[::3], rows[1::3]]):
            with noting(f"Only the rows {list(part)} were trained, as happens during a run."):
                drawn(run.part(part))


def check_stored(run: Computed) -> None:
    """One stored run is read by everyone, for years."""
    lab, params = run.experiment, run.request.resolved.params
    for code in LANGUAGES:
        with use_language(code):
            made = analyse(lab, params, run.trained, run.datasets)
        require(
            replace(made, details=None) == replace(run.analysis, details=None)
            and json.dumps(made.details) == json.dumps(run.analysis.details),
            "The same rows gave another summary or other findings. These must hold only plain "
            "JSON, and depend neither on chance nor on the reader's language.",
        )
    require(
        lab.figures(run.result) == lab.figures(run.result),
        "The same run gave other charts. Seed whatever is random in them.",
    )


def check_probe(run: Computed, **question: Any) -> None:
    """Ask the models that the page opens on, and show their answers in every language."""
    probe = run.experiment.probe
    if probe is None or all(row["diverged"] for row in run.rows):
        return
    if (form := probe.form(run.result)) is None:
        raise LabError("The probe's `form` returned None, though there are models to ask.")
    for row in form.rows:
        answer = run.probe(row, **form.input | form.fixed | question)
        for code in LANGUAGES:
            with use_language(code):
                _check_galleries(galleries := probe.show(answer), "The probe's `show`")
            require(galleries, "The probe's `show` returned no gallery.")


def check_compared(runs: Sequence[Computed]) -> None:
    """Two runs that differ in their seed, as a pin and as a grid."""
    lab, first = runs[0].experiment, runs[0]
    arms: dict[tuple[Any, ...], Any] = {}
    for trial in first.request.trials:
        arm = tuple(trial.labels.get(column) for column in lab.arms.columns)
        require(
            arms.setdefault(arm, trial.inputs) == trial.inputs,
            "A grid would average different models. Name every column that varies in `arms`.",
        )
    cells = cells_of(["seed", "repeats"], [run.snapshot() for run in runs], "", {}, 0)
    contrasts = contrasts_of(cells)
    require([say(finding) for finding in findings(cells, contrasts)], "A grid has no finding.")
    pinned = with_pinned(lab.figures(first.result), lab.figures(runs[1].result))
    for chart in [*pinned, *figures(cells, contrasts)]:
        check_against_plotly(chart.figure)
