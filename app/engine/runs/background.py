"""Work that the server starts by itself, at a lower priority than any visitor's."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from ...errors import Refusal, ShiftlabError
from ...kit.lab import Lab
from ...kit.trial import Json
from ..requests.request import missing_downloads, resolved
from ..scheduling.jobs import BACKGROUND
from .run import Run
from .service import Runs

T = TypeVar("T")

log = logging.getLogger(__name__)


async def resume(runs: Runs) -> None:
    """Resume the runs that the last server left unfinished."""
    for id in await runs.storage.runs.submit(runs.storage.runs.unfinished):
        try:
            await runs.find(id)
        except ShiftlabError as error:
            log.warning("Run %s was not resumed: %s", id, error)


async def warm(runs: Runs, wanted: Iterable[tuple[Lab[Any], Json]]) -> None:
    """Compute these runs one by one, except those that would need a download."""
    datasets = runs.storage.datasets
    for experiment, settings in wanted:
        try:
            params = resolved(experiment, settings, datasets).params
            if not missing_downloads(experiment, params, datasets):
                await compute(runs, experiment, settings)
        except ShiftlabError as error:
            log.warning("Warming up %s stopped: %s", experiment.id, error)
            return


async def compute(
    runs: Runs, experiment: Lab[Any], settings: Json, client: str = BACKGROUND
) -> Run:
    """Return the run once it is done, or raise its `Refusal`. Cancelling this withdraws it."""
    while not runs.closing:
        run = await retry_when_busy(partial(runs.start, experiment, settings, client))
        try:
            await runs.wait(run, client, None)
        except asyncio.CancelledError:
            # A run that the shutdown interrupts stays in the store, to be resumed.
            if not runs.closing:
                runs.unsubscribe(run, client)
            raise
        if run.snapshot.failure:
            raise run.snapshot.failure.refusal()
        # Otherwise other background work has withdrawn the run, and it is started again.
        if run.status == "done":
            return run
    raise asyncio.CancelledError


async def retry_when_busy(attempt: Callable[[], Awaitable[T]]) -> T:
    """Wait out a full queue, which visitors may fill at any time."""
    while True:
        try:
            return await attempt()
        except Refusal as refusal:
            if not refusal.retry_after:
                raise
            await asyncio.sleep(refusal.retry_after)
