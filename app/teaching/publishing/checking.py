"""Rehearsing a lesson on the runs that the server has stored."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...engine.requests.request import resolved, run_id
from ...engine.runs.service import Runs
from ...engine.runs.snapshot import Snapshot
from ...errors import ShiftlabError
from ...kit.exercises import too_slow
from ...kit.lab import Lab
from ..lessons.lesson import Step
from ..lessons.mistakes import Mistake
from ..lessons.rehearsal import failed, rehearse, step_mistakes


@dataclass(frozen=True)
class Checked:
    """untried: how many positions of the step's controls have no run yet.
    can_open: whether the step can be shown without training.
    """

    mistakes: list[Mistake]
    untried: int
    can_open: bool


class Checker:
    def __init__(
        self, runs: Runs, experiments: Mapping[str, Lab[Any]], read: Callable[[Snapshot], Snapshot]
    ) -> None:
        """A mistake may quote a run and anyone may read it, so `read` gives what is public."""
        self._runs, self._experiments, self._read = runs, experiments, read

    async def stored(self, step: Step) -> tuple[list[str], set[str]]:
        """The id of the run at each position of the controls, and which of them are done."""
        ids = await asyncio.to_thread(self._ids, step)
        store = self._runs.storage.runs
        return ids, await store.submit(store.finished, ids) if ids else set()

    async def check(self, step: Step, failures: Mapping[str, ShiftlabError] = {}) -> Checked:
        """`failures` has why some runs, by their ids, could not be made."""
        (ids, done), tried = await self.stored(step), []
        for settings, id in zip(step.reachable_settings(), ids, strict=True):
            if id in failures:
                tried.append(failed(step, settings, str(failures[id])))
            elif id in done and (run := await self._runs.find(id)):
                seen = self._read(run.snapshot)
                if reason := self._unfit(step, seen):
                    tried.append(failed(step, settings, reason))
                    continue
                work = partial(rehearse, step, settings, seen)
                tried.append(await self._runs.analyser.offload(seen)(work))
        return Checked(step_mistakes(step, tried), len(ids) - len(tried), not ids or ids[0] in done)

    def _unfit(self, step: Step, run: Snapshot) -> str | None:
        """Why the step's exercise cannot be done on this run. None of its code is run to tell."""
        if step.exercise is None:
            return None
        try:
            task = self._runs.entries.task(run, step.exercise.kind).task
        except ShiftlabError as error:
            return str(error)
        return too_slow(step.exercise.kind, task, run.experiment.settings)

    def _ids(self, step: Step) -> list[str]:
        ids = []
        for settings in step.reachable_settings():
            lab = self._experiments[step.experiment or ""]
            ids.append("")
            with suppress(ShiftlabError):  # Its upload has gone.
                ids[-1] = run_id(lab, resolved(lab, settings, self._runs.storage.datasets).params)
        return ids
