"""Watching a finished run's models learn."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from ...engine.runs.replays import ending_at, replay_of
from ...engine.runs.snapshot import Snapshot
from ...i18n import _
from ...kit.parts import Result
from ...kit.replay import CurveChart, Panel, Recording
from ...kit.series import Series, model_name
from ...kit.wording import arm_name
from ..http.lookups import FoundRun, client, runs
from ..http.openapi import problems
from .routes import cached_response, finished

router = APIRouter(tags=["Runs"], responses=problems(404, 409))


class ReplayOffer(BaseModel):
    """What the player needs besides the recordings, in the request's language."""

    models: dict[int, str] = Field(description="A name for each row that is offered.")
    rows: list[int] = Field(description="The one or two rows that are shown at first.")
    starts: list[int] = Field(description="For each row, the first with the same initial weights.")
    charts: list[CurveChart] = Field(description="The labels of the curves, chart by chart.")
    panels: dict[str, Panel] = Field(description="The words for each part of a frame.")


def _named_by_arm(result: Result[Any], title: str) -> dict[int, str]:
    """For a lab without a probe, whose form would name the models."""
    return {
        index: model_name(arm_name(result, row, result.varied) if result.varied else _(title), row)
        for index, row in Series.of(result.rows).rows.items()
    }


def _offer(run: Snapshot) -> bytes:
    training, result = run.experiment.training, run.result
    assert training
    assert result
    replay = replay_of(run)
    layout = replay.layout(result.params, result.rows)
    starts = [[row.get(column) for column in replay.start] for row in result.rows]
    form = run.experiment.probe.form(result) if run.experiment.probe else None
    rows = layout.rows or (form.rows if form else [*Series.of(result.rows).rows][:1]) or [0]
    offer = ReplayOffer(
        models=dict(form.models) if form else _named_by_arm(result, run.experiment.title),
        rows=list(rows[:2]),
        starts=[starts.index(start) for start in starts],
        charts=layout.charts,
        panels=dict(layout.panels),
    )
    return offer.model_dump_json().encode()


@router.get("/runs/{run}/replays", response_model=ReplayOffer)
async def list_replays(request: Request, run: FoundRun) -> Response:
    """Which models can be watched, and the words for their curves and frames. Trains nothing."""
    replay_of(run.snapshot)
    snapshot = finished(run)
    return await cached_response(request, ("replays", snapshot.serial), partial(_offer, snapshot))


@router.get("/runs/{run}/replay", response_model=Recording, responses=problems(422, 429, 503))
async def get_replay(
    request: Request,
    run: FoundRun,
    row: Annotated[int, Query(description="The index of a row of the run.")] = 0,
) -> Response:
    """One row's training, step by step. A curve named after a column ends at the row's value."""
    replay_of(run.snapshot)
    snapshot = finished(run)
    recording = await runs(request).replays.recording(snapshot, row, client(request))
    assert snapshot.analysis
    make = partial(ending_at, recording, snapshot.analysis.rows[row])
    return await cached_response(request, ("replay", snapshot.serial, row), make)
