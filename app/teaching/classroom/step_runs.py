"""The runs behind a class's steps, which the server starts for its members."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from cachetools import LRUCache

from ...engine.requests.request import resolved, run_id
from ...engine.runs.background import retry_when_busy
from ...engine.runs.run import Run
from ...engine.runs.service import Runs
from ...engine.runs.snapshot import Snapshot
from ...errors import Refusal, SettingsError
from ...i18n import _, phrase
from ...kit.lab import Lab
from ...kit.trial import Json
from ..lessons.lesson import Step
from .records import Student
from .room import Room

STOPPING = phrase("class.stopping", "The server is stopping. Try again in a moment.")


def own_settings(step: Step, experiment: Lab[Any], seed: int | None, chosen: Json) -> Json:
    """The settings of a student's run. A seed of their own takes the place of the step's, also
    where that is one stop of a control.
    """
    settings = step.settings | chosen
    has_place = "seed" in experiment.settings.model_fields
    if seed is not None and has_place and settings.get("seed") == step.settings.get("seed"):
        settings["seed"] = seed
    return settings


def controls_at(step: Step, chosen: Any, name: str) -> Json:
    """Every control's value. One that `chosen` leaves out stays at its start."""
    stops = {one.setting: [stop.value for stop in one.stops] for one in step.controls}
    if not isinstance(chosen, dict) or any(v not in stops.get(k, ()) for k, v in chosen.items()):
        problem = _("{name} must give controls of this step, each at one of its stops.")
        raise SettingsError({name: problem.format(name=name)})
    at = step.settings | chosen
    return {setting: values[values.index(at[setting])] for setting, values in stops.items()}


class StepRuns:
    """Each method takes the student whose run it is, or None for the lecturer's, and `chosen`, the
    values of the step's controls.
    """

    def __init__(self, runs: Runs, experiments: Mapping[str, Lab[Any]]) -> None:
        self._runs, self._experiments = runs, experiments
        self._opening_ids = LRUCache[tuple[str, int], str](1024)
        self._watched = LRUCache[str, Run](4096)

    def id_of(self, step: Step, student: Student | None, chosen: Json) -> str:
        experiment, settings = self._request(step, student, chosen)
        params = resolved(experiment, settings, self._runs.storage.datasets).params
        return run_id(experiment, params)

    def controls_of(self, step: Step, student: Student, run: Run) -> Json | None:
        """Where the student's controls stand when they give this run, if they can give it."""
        chosen = {one.setting: run.params.get(one.setting) for one in step.controls}
        if student.seed is not None and chosen.get("seed") == student.seed:
            del chosen["seed"]
        try:
            chosen = controls_at(step, chosen, "value")
        except SettingsError:
            return None
        return chosen if run.id == self.id_of(step, student, chosen) else None

    async def done(self, id: str) -> Snapshot | None:
        """The run, if it is done. This starts nothing."""
        run = await self._runs.find(id)
        return run.snapshot if run and run.status == "done" else None

    async def ready(self, room: Room, number: int) -> Snapshot | None:
        """The run of a step's own settings, if it is done."""
        if (key := (room.code, number)) not in self._opening_ids:
            self._opening_ids[key] = self.id_of(room.step(number), None, {})
        return await self.done(self._opening_ids[key])

    async def watch(
        self, step: Step, student: Student | None, chosen: Json, client: str, seconds: float
    ) -> Snapshot:
        """The run after at most `seconds`. The one that the client watched before is dropped."""
        run = await self._runs.start(*self._request(step, student, chosen), client)
        if (earlier := self._watched.pop(client, None)) and earlier.id != run.id:
            self._runs.unsubscribe(earlier, client)
        if not run.snapshot.ended:
            self._watched[client] = run
        await self._runs.wait(run, client, seconds)
        if run.snapshot.failure:
            raise run.snapshot.failure.refusal()
        return run.snapshot

    async def finished(
        self, room: Room, student: Student | None, step: Step, chosen: Json
    ) -> Snapshot:
        """The run, however long it takes."""
        client = f"class {room.code} {student.id if student else ''}"
        start = partial(self._runs.start, *self._request(step, student, chosen), client)
        while not self._runs.closing:
            run = await retry_when_busy(start)
            await self._runs.wait(run, client, None)
            if run.snapshot.failure:
                raise run.snapshot.failure.refusal()
            if run.status == "done":
                return run.snapshot
        raise Refusal(503, STOPPING(), retry_after=2)

    def _request(self, step: Step, student: Student | None, chosen: Json) -> tuple[Lab[Any], Json]:
        experiment = self._experiments[step.experiment]
        return experiment, own_settings(step, experiment, student.seed if student else None, chosen)
