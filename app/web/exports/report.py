"""A report is one HTML file with working charts, which needs no server and no network."""

from collections.abc import Mapping, Sequence

from ...engine.grids.arms import told_apart
from ...engine.requests.schema import schema
from ...engine.requests.wording import Choices, setting_texts
from ...engine.runs.snapshot import Snapshot
from ...i18n import Rounded, _, language, say
from ...kit.charts import Chart
from ...kit.entries import LEAKED, Entry
from ...kit.parts import Column
from ...kit.trial import Json
from ..http.assets import assets
from ..http.libraries import Libraries
from ..http.rendering import environment

# Its scripts are inline, so it may load nothing, and has no share in the server's origin.
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)
SERVED_POLICY = f"{POLICY}; frame-ancestors 'none'; sandbox allow-scripts allow-downloads"


def _changes(pinned: Snapshot, run: Snapshot, fields: Json, choices: Choices) -> list[str]:
    """Say how each setting of `run` differs from the pinned run's."""
    text = _("{setting}: pinned {before} → now {after}")
    both = [setting_texts(one.experiment, one.params, choices) for one in (pinned, run)]
    return [
        text.format(setting=field["title"], before=before, after=after)
        for name, field in fields.items()
        if pinned.params.get(name) != run.params.get(name)
        for before, after in [told_apart([texts.get(name, "") for texts in both])]
    ]


def _settings(
    runs: Sequence[Snapshot], varied: Sequence[str], fields: Json, choices: Choices
) -> list[tuple[str, str, str]]:
    """Each setting's label, its name, and its value or values in words."""
    texts = [setting_texts(run.experiment, run.params, choices) for run in runs]
    several = {name: " | ".join(dict.fromkeys(one[name] for one in texts)) for name in varied}
    return [(fields[name]["title"], name, text) for name, text in (texts[0] | several).items()]


def _scores(entry: Entry, columns: Mapping[str, Column]) -> list[tuple[str, str]]:
    """Each of an entry's scores in words, beside its label."""

    def written(value: float, column: Column) -> str:
        if column.format == "points":
            return f"{Rounded(100 * value):+z.1f}".replace("-", "−")
        return f"{Rounded(value):.1%}" if column.format == "percent" else f"{value:,.10g}"

    scores = []
    for name, score in entry.scores.items():
        column = columns[name]
        text = written(score.mean, column) if score else "–"
        if score and score.low is not None and score.high is not None:
            ends = {"low": written(score.low, column), "high": written(score.high, column)}
            text += f" ({_('95% interval: {low} to {high}').format(**ends)})"
        scores.append((_(column.label), text))
    return scores


def report(
    libraries: Libraries,
    runs: Sequence[Snapshot],
    charts: Sequence[Chart],
    choices: Choices,
    varied: Sequence[str] = (),
    *,
    further: Sequence[str] = (),
    pinned: Snapshot | None = None,
    own: Sequence[Entry] = (),
    heading: str = "",
    question: str = "",
) -> bytes:
    """Write the report of one finished run, or of the runs that differ in the settings `varied`.

    `further` findings, which are a grid's, follow a run's own, or take the place of several runs'.
    `heading` replaces the lab's own question, and a lecturer's `question` stands under it.
    """
    experiment = runs[0].experiment
    fields = schema(experiment.settings)["properties"]
    found = [] if varied or not (analysis := runs[0].analysis) else analysis.findings
    page = environment.get_template("report.html").render(
        lang=language(),
        policy=POLICY,
        title=_(experiment.title),
        heading=heading or _(experiment.question),
        question=question,
        findings=[*map(say, found), *further],
        headline=not varied,
        pinned_changes=_changes(pinned, runs[0], fields, choices) if pinned else [],
        own=[(entry, _scores(entry, experiment.columns)) for entry in own],
        leaked=_(LEAKED),
        charts=charts,
        figures=[chart.figure for chart in charts],
        settings=_settings(runs, varied, fields, choices),
        ids=[run.id for run in runs],
        withheld=any(run.is_withheld for run in runs),
        plotly=libraries.plotly(chart.figure for chart in charts).plain.decode(),
        script=assets()["js/pages/report.js"].plain.decode(),
        style=assets()["css/report.css"].plain.decode(),
    )
    return page.encode()
