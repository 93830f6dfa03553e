"""The response bodies for a run. These functions block; `BodyCache` calls each once a snapshot."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from ...engine.pins import with_pinned
from ...engine.runs.documents import Claim, Progress, RunDocument, RunResult
from ...engine.runs.own_rows import own_rows, rows_with
from ...engine.runs.snapshot import WITHHELD, Snapshot
from ...engine.runs.table import joined_rows, to_csv
from ...i18n import _, say
from ...kit.callouts import quoting
from ...kit.charts import Chart, brought_forward
from ...kit.claims import claims
from ...kit.entries import Entry
from ...kit.entry_chart import entry_charts
from ...kit.parts import Result
from ...kit.trial import Row
from ...teaching.lessons.link_lesson import guess_answer
from ..http.problems import problem
from ..http.schemas import Figure, View

_FIGURES = TypeAdapter(list[Figure])


def document(run: Snapshot, base: str) -> bytes:
    result = None
    if analysis := run.analysis:
        result = RunResult.model_construct(
            rows=analysis.rows,
            summary=analysis.summary,
            findings=[say(finding) for finding in analysis.findings],
            claims=[Claim(**claim) for claim in claims(analysis.findings)],
            partial=run.status != "done",
        )
    whole = RunDocument(
        id=run.id,
        experiment=run.experiment.id,
        params=run.params,
        status=run.status,
        progress=Progress(done=run.done, total=run.total, cached=run.cached),
        queue_position=run.position,
        expected_seconds=run.expected_seconds,
        url=f"{base}/r/{run.id}",
        error=problem(run.failure.status, say(run.failure.message)) if run.failure else None,
        withheld=say(WITHHELD()) if run.is_withheld else None,
        result=result,
    )
    return whole.model_dump_json().encode()


def event(run: Snapshot, base: str) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (b"end" if run.ended else b"progress", document(run, base))


def charts(run: Snapshot, entries: Sequence[Entry] = ()) -> list[Chart]:
    if not (result := run.result):
        return []
    methods = entry_charts(run.experiment.exercises, result, entries)
    return [*methods, *_lab_charts(run, result, next(iter(entries), None))]


def _lab_charts(run: Snapshot, result: Result[Any], entry: Entry | None) -> list[Chart]:
    spoken_of = result.details.get("highlight", [])
    own = run.experiment.own_models
    drawn = own.figures(result, entry) if own and entry else run.experiment.figures(result)
    if drawn and result.headline:
        drawn = [quoting(drawn[0], result.headline, run.experiment.arrows), *drawn[1:]]
    return [brought_forward(chart, spoken_of) for chart in drawn]


def as_figures(drawn: Sequence[Chart]) -> list[Figure]:
    return [Figure(id=c.id, title=c.title, caption=c.caption, figure=c.figure) for c in drawn]


def figures(drawn: Sequence[Chart]) -> bytes:
    return _FIGURES.dump_json(as_figures(drawn))


def charts_with(run: Snapshot, pinned: Snapshot | None, *entries: Entry | None) -> list[Chart]:
    drawn = charts(run, [entry for entry in entries if entry])
    if not (pinned and drawn):
        return drawn
    lead, *further = with_pinned(drawn, charts(pinned))
    if run.trial_specs and run.trial_specs == pinned.trial_specs and run.id != pinned.id:
        same = _(
            "The pinned run has the very same models and tests: no changed setting reaches them."
        )
        lead = replace(lead, caption=f"{same} {lead.caption}")
    return [lead, *further]


def run_figures(run: Snapshot, pinned: Snapshot | None, entries: Sequence[Entry] = ()) -> bytes:
    return figures(charts_with(run, pinned, *entries))


def view(run: Snapshot, entries: Sequence[Entry] = ()) -> bytes:
    experiment, result = run.experiment, run.result
    probe = not run.is_withheld and experiment.probe
    return (
        View(
            examples=experiment.examples(result) if result and not run.is_withheld else [],
            measures=experiment.measures(result) if result else [],
            guess=guess_answer(experiment, result) if result else None,
            bench=probe.form(result) if probe and result and run.status == "done" else None,
            labels=experiment.row_labels(result) if result else {},
            own_rows=own_rows(experiment, result, entries) if result else [],
        )
        .model_dump_json()
        .encode()
    )


def run_table(run: Snapshot, entries: Sequence[Entry] = ()) -> bytes:
    return spreadsheet(rows_with(run, entries))


def joined_table(settings: Sequence[str], runs: Sequence[Snapshot]) -> bytes:
    return spreadsheet(joined_rows(settings, [(run.params, rows_with(run, ())) for run in runs]))


def spreadsheet(rows: Sequence[Row]) -> bytes:
    return for_excel(to_csv(rows))


def for_excel(text: str) -> bytes:
    """Encode CSV. Unless it is all ASCII, it gets the byte order mark that Excel needs."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
