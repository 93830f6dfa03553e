"""From the values that someone gave to a grid's runs, within the cost limit."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from ...data.datasets import Datasets
from ...errors import SettingsError, quoted
from ...i18n import _
from ...kit.lab import Lab
from ...kit.parts import Trial
from ...kit.trial import Inputs, Json
from ..paces import Paces, Work
from ..requests import links
from ..requests.request import Request, request, run_id, work_of
from ..requests.schema import schema

MAX_SETTINGS, MAX_RUNS = 2, 64
# This admits a dozen default runs of the costliest lab, on a machine that has measured nothing.
MAX_GRID_SECONDS = 400


@dataclass(frozen=True)
class GridPlan:
    """vary: each setting's values, without repeats.
    runs: by their ids, each with the settings that start it. The last setting changes fastest.
    trials, work: how many trials they have, and how much work. One that they share counts once.
    """

    vary: Mapping[str, list[Any]]
    runs: Mapping[str, tuple[Json, Request]]
    trials: int
    work: Work


def check_settings(experiment: Lab[Any], names: Collection[str], parameter: str) -> None:
    """Refuse names that no grid can vary, as a fault of the request's `parameter`."""
    fields = schema(experiment.settings)["properties"]
    if not 1 <= len(names) <= MAX_SETTINGS or len(set(names)) < len(names):
        raise SettingsError({parameter: _("A grid varies one setting, or two different ones.")})
    if unknown := [name for name in names if name not in fields]:
        problem = _("There is no setting called {name}.").format(name=quoted(unknown[0]))
        raise SettingsError({parameter: problem})


def check_size(count: int, parameter: str) -> None:
    if not 1 <= count <= MAX_RUNS:
        problem = _("A grid has 1 to {limit} runs, and this one would have {count}.")
        raise SettingsError({parameter: problem.format(limit=MAX_RUNS, count=count)})


def distinct(values: Sequence[Any]) -> list[Any]:
    """Values may be lists, so they cannot go into a set."""
    return list({links.to_text(value): value for value in values}.values())


def plan_grid(
    experiment: Lab[Any],
    vary: Mapping[str, Sequence[Any] | str],
    given: Json,
    datasets: Datasets,
) -> GridPlan:
    """Check every run before any is trained. A setting's values may be text, as in a link."""
    check_settings(experiment, vary, "vary")
    fields = schema(experiment.settings)["properties"]
    values = {
        name: distinct(
            links.values_from_text(some, fields[name]) if isinstance(some, str) else some
        )
        for name, some in vary.items()
    }
    check_size(math.prod(map(len, values.values())), "vary")
    runs: dict[str, tuple[Json, Request]] = {}
    trials: dict[Inputs, Trial[Any]] = {}
    paces = Paces.stored(datasets.folder)
    for combination in product(*values.values()):
        settings = given | dict(zip(values, combination, strict=True))
        planned = request(experiment, settings, datasets)
        runs[run_id(experiment, planned.resolved.params)] = settings, planned
        trials |= planned.distinct
        if (seconds := paces.counted(work_of(experiment, trials.values()))) > MAX_GRID_SECONDS:
            problem = _(
                "The first {count} runs of this grid would already take about {seconds:.0f} "
                "seconds of training, and the limit for a grid is {limit}. Give fewer values, or "
                "make each run smaller."
            ).format(count=len(runs), seconds=seconds, limit=MAX_GRID_SECONDS)
            raise SettingsError({"vary": problem})
    return GridPlan(values, runs, len(trials), work_of(experiment, trials.values()))
