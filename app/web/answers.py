"""The response bodies for a run. These functions block; `BodyCache` calls each once a snapshot."""

from collections.abc import Sequence

from pydantic import TypeAdapter

from ..i18n import say
from ..labkit.charts import Chart, brought_forward
from ..labkit.claims import claims
from ..labkit.trial import Row
from ..labs.comparing import with_pinned
from ..runs.documents import Claim, Progress, RunDocument, RunResult
from ..runs.snapshot import Snapshot
from ..runs.table import to_csv
from .problems import problem
from .schemas import Figure, View

_FIGURES = TypeAdapter(list[Figure])


def document(run: Snapshot, base: str) -> bytes:
    result = None
    if run.analysis:
        result = RunResult.model_construct(
            rows=run.analysis.rows,
            summary=run.analysis.summary,
            findings=[say(finding) for finding in run.analysis.findings],
            claims=[Claim(**claim) for claim in claims(run.analysis.findings)],
            partial=run.status != "done",
        )
    whole = RunDocument(
        id=run.id,
        experiment=run.experiment.id,
        params=run.params,
        status=run.status,
        progress=Progress(done=run.done, total=run.total, cached=run.cached),
        queue_position=run.position,
        url=f"{base}/r/{run.id}",
        error=problem(run.failure.status, say(run.failure.message)) if run.failure else None,
        result=result,
    )
    return whole.model_dump_json().encode()


def event(run: Snapshot, base: str) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (b"end" if run.ended else b"progress", document(run, base))


def charts(run: Snapshot) -> list[Chart]:
    if not (result := run.result):
        return []
    spoken_of = result.details.get("highlight", [])
    return [brought_forward(chart, spoken_of) for chart in run.experiment.figures(result)]


def figures(drawn: Sequence[Chart]) -> bytes:
    return _FIGURES.dump_json(
        [Figure(id=c.id, title=c.title, caption=c.caption, figure=c.figure) for c in drawn]
    )


def run_figures(run: Snapshot, pinned: Snapshot | None) -> bytes:
    return figures(with_pinned(charts(run), charts(pinned)) if pinned else charts(run))


def view(run: Snapshot) -> bytes:
    experiment, result = run.experiment, run.result
    probe = experiment.training and experiment.training.probe
    return (
        View(
            examples=experiment.examples(result) if result else [],
            measures=experiment.measures(result) if result else [],
            bench=probe.form(result) if probe and result and run.status == "done" else None,
            labels=experiment.row_labels(result) if result else {},
        )
        .model_dump_json()
        .encode()
    )


def spreadsheet(rows: Sequence[Row]) -> bytes:
    """Encode rows as CSV. Unless it is all ASCII, it gets the byte order mark that Excel needs."""
    text = to_csv(rows)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
