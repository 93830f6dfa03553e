"""A report is one HTML file with working charts, which needs no server and no network."""

from collections.abc import Sequence
from typing import Any

from ...engine.grids.plan import distinct
from ...engine.requests import links
from ...engine.requests.schema import form_value, schema
from ...engine.runs.snapshot import Snapshot
from ...i18n import _, language, say
from ...kit.charts import Chart
from ...kit.trial import Json
from ..http.assets import PLOTLY, assets
from ..http.rendering import environment

# Its scripts are inline, so it may load nothing, and has no share in the server's origin.
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)
SERVED_POLICY = f"{POLICY}; frame-ancestors 'none'; sandbox allow-scripts allow-downloads"


def _changes(pinned: Snapshot, run: Snapshot, fields: Json) -> list[str]:
    """Say how each setting of `run` differs from the pinned run's."""
    text = _("{setting}: pinned {before} → now {after}")

    def written(value: Any, field: Json) -> str:
        is_simple = isinstance(value, str | int | float) and not isinstance(value, bool)
        return form_value(value, field) if is_simple else links.to_text(value)

    return [
        text.format(
            setting=field["title"],
            before=written(pinned.params.get(name), field),
            after=written(run.params.get(name), field),
        )
        for name, field in fields.items()
        if pinned.params.get(name) != run.params.get(name)
    ]


def report(
    runs: Sequence[Snapshot],
    charts: Sequence[Chart],
    varied: Sequence[str] = (),
    *,
    further: Sequence[str] = (),
    pinned: Snapshot | None = None,
    heading: str = "",
    question: str = "",
) -> bytes:
    """Write the report of one finished run, or of the runs that differ in the settings `varied`.

    `further` findings, which are a grid's, follow a run's own, or take the place of several runs'.
    `heading` replaces the lab's own question, and a lecturer's `question` stands under it.
    """
    experiment = runs[0].experiment
    fields = schema(experiment.settings)["properties"]
    own = [] if varied or not (analysis := runs[0].analysis) else analysis.findings
    params = runs[0].params | {n: distinct([run.params[n] for run in runs]) for n in varied}
    page = environment.get_template("report.html").render(
        lang=language(),
        policy=POLICY,
        title=_(experiment.title),
        heading=heading or _(experiment.question),
        question=question,
        findings=[*map(say, own), *further],
        headline=not varied,
        pinned_changes=_changes(pinned, runs[0], fields) if pinned else [],
        charts=charts,
        figures=[chart.figure for chart in charts],
        settings=[(fields[name]["title"], name, links.to_text(v)) for name, v in params.items()],
        ids=[run.id for run in runs],
        withheld=any(run.is_withheld for run in runs),
        **{
            role: assets()[name].plain.decode()
            for role, name in (
                ("plotly", PLOTLY),
                ("script", "js/pages/report.js"),
                ("style", "css/report.css"),
            )
        },
    )
    return page.encode()
