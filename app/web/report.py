"""One HTML file with working charts, that needs no server and no network."""

from collections.abc import Sequence

from ..i18n import _, language, say
from ..labkit.charts import Chart
from ..labs import links
from ..labs.schema import schema
from ..runs.snapshot import Snapshot
from .assets import PLOTLY, assets
from .rendering import environment

# Its scripts are inline, so it may load nothing, and has no share in the server's origin.
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)
SERVED_POLICY = f"{POLICY}; frame-ancestors 'none'; sandbox allow-scripts allow-downloads"


def report(runs: Sequence[Snapshot], charts: Sequence[Chart], swept: str | None = None) -> bytes:
    """Of one finished run, or of the runs of a sweep over the setting `swept`."""
    experiment = runs[0].experiment
    fields = schema(experiment.settings)["properties"]
    findings = []
    for run in runs:
        assert run.analysis
        sentences = [say(finding) for finding in run.analysis.findings]
        if swept:
            sentences = [f"{swept} = {links.to_text(run.params[swept])}: {sentences[0]}"]
        findings += sentences
    params = {**runs[0].params, **({swept: [run.params[swept] for run in runs]} if swept else {})}
    page = environment.get_template("report.html").render(
        lang=language(),
        policy=POLICY,
        title=_(experiment.title),
        question=_(experiment.question),
        findings=findings,
        headline=not swept,
        charts=charts,
        figures=[chart.figure for chart in charts],
        settings=[(fields[name]["title"], name, links.to_text(v)) for name, v in params.items()],
        ids=[run.id for run in runs],
        **{
            role: assets()[name].plain.decode()
            for role, name in (
                ("plotly", PLOTLY),
                ("script", "js/report.js"),
                ("style", "css/report.css"),
            )
        },
    )
    return page.encode()
