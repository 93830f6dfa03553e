"""The runs behind a class's steps, which the server starts for its members."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from cachetools import LRUCache

from ...engine.requests.request import resolved, run_id
from ...engine.runs.background import retry_when_busy
from ...engine.runs.run import Run
from ...engine.runs.service import Runs
from ...engine.runs.snapshot import Snapshot, uploads_of
from ...engine.scheduling.jobs import class_client
from ...errors import Refusal, SettingsError, ShiftlabError
from ...i18n import _, phrase
from ...kit.lab import Lab
from ...kit.trial import Json
from ..lessons.lesson import Goal, Step
from .records import Student
from .room import Room

STOPPING = phrase("class.stopping", "The server is stopping. Try again in a moment.")


def client_of(room: Room, student: Student | None, page: str = "") -> str:
    """The name under which a member's work is queued. `page` tells their tabs apart."""
    return class_client(room.code, f"{student.id if student else ''} {page}", is_live=room.is_live)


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


def _controls_in(step: Step, student: Student, params: Json) -> Json:
    chosen = {one.setting: params.get(one.setting) for one in step.controls}
    if student.seed is not None and chosen.get("seed") == student.seed:
        del chosen["seed"]
    return controls_at(step, chosen, "value")


class StepRuns:
    """Each method takes the student whose run it is, or None for the lecturer's, and `chosen`, the
    values of the step's controls.

    After an upgrade, the same settings may give another run with other numbers. A class goes on
    with the runs that its answers were marked by, so that all its students face the same ones.
    """

    def __init__(self, runs: Runs, experiments: Mapping[str, Lab[Any]]) -> None:
        self._runs, self._experiments = runs, experiments
        self._ids = LRUCache[tuple[str, str], str](4096)
        self._watched = LRUCache[str, Run](4096)
        self._replaced = LRUCache[tuple[str, int | None], dict[str, str]](4096)

    async def id_of(self, room: Room, student: Student | None, step: Step, chosen: Json) -> str:
        kept = await self._kept(room, student, step, chosen)
        return kept.id if kept else self._todays_id(step, student, chosen)

    async def controls_of(self, room: Room, student: Student, step: Step, run: Run) -> Json | None:
        """Where the student's controls stand when they give this run, if they can give it."""
        try:
            chosen = _controls_in(step, student, run.params)
        except SettingsError:
            return None
        ids = self._todays_id(step, student, chosen), await self.id_of(room, student, step, chosen)
        return chosen if run.id in ids else None

    async def done(self, id: str) -> Snapshot | None:
        """The run, if it is done. This starts nothing."""
        run = await self._runs.find(id)
        return run.snapshot if run and run.status == "done" else None

    async def ready(self, room: Room, number: int) -> Snapshot | None:
        """The run of a step's own settings, if it has one and that is done."""
        if room.step(number).experiment is None:
            return None
        return await self.done(await self.id_of(room, None, room.step(number), {}))

    async def watch(
        self,
        room: Room,
        student: Student | None,
        step: Step,
        chosen: Json,
        client: str,
        wait: float,
    ) -> Snapshot:
        """The run after at most `wait` seconds. The client's last one is dropped."""
        run = await self._start(room, student, step, chosen, client)
        if (earlier := self._watched.pop(client, None)) and earlier.id != run.id:
            self._runs.unsubscribe(earlier, client)
        if not run.snapshot.ended:
            self._watched[client] = run
        await self._runs.wait(run, client, wait)
        if run.snapshot.failure:
            raise run.snapshot.failure.refusal()
        return run.snapshot

    async def finished(
        self, room: Room, student: Student | None, step: Step, chosen: Json
    ) -> Snapshot:
        """The run, however long it takes."""
        client = client_of(room, student)
        while not self._runs.closing:
            run = await retry_when_busy(partial(self._start, room, student, step, chosen, client))
            await self._runs.wait(run, client, None)
            if run.snapshot.failure:
                raise run.snapshot.failure.refusal()
            if run.status == "done":
                return run.snapshot
        raise Refusal(503, STOPPING(), retry_after=2)

    async def _start(
        self, room: Room, student: Student | None, step: Step, chosen: Json, client: str
    ) -> Run:
        if kept := await self._kept(room, student, step, chosen):
            return kept
        id = self._todays_id(step, student, chosen)
        return await self._runs.start(*self._request(step, student, chosen), client, id)

    async def _kept(
        self, room: Room, student: Student | None, step: Step, chosen: Json
    ) -> Run | None:
        """The run that these settings gave before an upgrade, if it marked an answer here."""
        key = room.code, student.seed if student else None
        if (replaced := self._replaced.get(key)) is None:
            replaced = self._replaced[key] = await self._find_replaced(room, key[1])
        id = replaced.get(self._todays_id(step, student, chosen)) if replaced else None
        return await self._runs.find(id) if id else None

    async def _find_replaced(self, room: Room, seed: int | None) -> dict[str, str]:
        """The ids of the runs behind a class's marks, by the other ids that they have today."""
        marked = {
            answer.mark.run: (room.step(number), student)
            for student in room.students.values()
            for (number, _round), answer in student.answers.items()
            if answer.mark and answer.mark.run and student.seed == seed
        }
        found = {}
        for id, (step, student) in marked.items():
            with suppress(ShiftlabError):  # Its upload or its plug-in has gone.
                if run := await self.done(id):
                    is_goal = isinstance(step.question, Goal)
                    chosen = _controls_in(step, student, run.params) if is_goal else {}
                    found[self._todays_id(step, student, chosen)] = id
        return {today: id for today, id in found.items() if today != id}

    def _todays_id(self, step: Step, student: Student | None, chosen: Json) -> str:
        experiment, settings = self._request(step, student, chosen)
        datasets, text = self._runs.storage.datasets, json.dumps(settings)
        key = experiment.id, text
        # Settings that name an upload are checked again once it has gone.
        if key not in self._ids or not all(map(datasets.describe, uploads_of(text))):
            self._ids[key] = run_id(experiment, resolved(experiment, settings, datasets).params)
        return self._ids[key]

    def _request(self, step: Step, student: Student | None, chosen: Json) -> tuple[Lab[Any], Json]:
        experiment = self._experiments[step.experiment or ""]
        return experiment, own_settings(step, experiment, student.seed if student else None, chosen)
