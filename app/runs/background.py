"""Work that the server starts by itself, at a lower priority than any visitor's."""

import logging
from collections.abc import Iterable
from typing import Any

from ..errors import ShiftlabError
from ..labkit.experiment import Experiment
from ..labs.request import missing_downloads, resolved
from .jobs import BACKGROUND
from .service import Runs

log = logging.getLogger(__name__)


async def resume(runs: Runs) -> None:
    """Resume the runs that the last server left unfinished."""
    for id in await runs.storage.runs.submit(runs.storage.runs.unfinished):
        try:
            await runs.find(id)
        except ShiftlabError as error:
            log.warning("Run %s was not resumed: %s", id, error)


async def warm(runs: Runs, experiments: Iterable[Experiment[Any]]) -> None:
    """Compute the defaults and then the presets, except those that would need a download."""
    datasets = runs.storage.datasets
    defaults: list[tuple[Experiment[Any], dict[str, Any]]] = [(e, {}) for e in experiments]
    presets = [(e, preset.settings) for e, _ in defaults for preset in e.presets]
    for experiment, settings in defaults + presets:
        try:
            params = resolved(experiment, settings, datasets).params
            if not missing_downloads(experiment, params, datasets):
                run = await runs.start(experiment, settings, BACKGROUND)
                await runs.wait(run, BACKGROUND, None)
        except ShiftlabError as error:
            log.warning("Warming up %s stopped: %s", experiment.id, error)
            return
