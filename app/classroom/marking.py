"""Taking an answer: its form, the run that it is about, and whether it is right."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from cachetools import LRUCache

from ..errors import Refusal, SettingsError, ShiftlabError
from ..i18n import _, phrase
from ..labkit.entries import Entry
from ..labkit.experiment import Experiment
from ..labkit.trial import Json
from ..labs.request import resolved, run_id
from ..lessons.checking import Verdict, check, check_form, margin
from ..lessons.entries import entry_values, takes_entries
from ..lessons.lesson import Choice, Goal, Guess, Step
from ..lessons.numbers import Values, values_of
from ..runs.background import retry_when_busy
from ..runs.run import Run
from ..runs.service import Runs
from ..runs.snapshot import Snapshot
from .limits import MAX_WRITTEN
from .names import printable
from .records import ENTRY, Answer, Mark, Student
from .room import Room

# This many students' runs are trained at once for answers that came without them.
MAX_MARKING = 16

STOPPING = phrase("class.stopping", "The server is stopping. Try again in a moment.")
COVERED = phrase("class.covered", "The result of this step has not been revealed.")
NO_ENTRIES = phrase("class.no-entries", "This step has no goal that a model of your own can reach.")
UNANSWERED = phrase("class.unanswered", "Answer this question to see its result.")


def own_settings(step: Step, experiment: Experiment[Any], seed: int | None, chosen: Json) -> Json:
    """The settings of a student's run. Their seed takes the place of the step's own, also where
    that is one stop of a control.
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


def _values(step: Step, run: Snapshot, entry: Entry | None = None) -> Values:
    result = run.result
    assert result
    if entry:
        return entry_values(step, run.experiment, result, entry)
    return values_of(step.numbers, run.experiment, result)


def _judged(step: Step, run: str, values: Values) -> Mark:
    """Every answer to a goal is checked here."""
    assert isinstance(step.question, Goal)
    reached = check(step.question, step.numbers, values, None).correct
    conditions = step.question.conditions
    return Mark(reached, run, values[conditions[0].number], margin(conditions, values))


class Marker:
    def __init__(self, runs: Runs, experiments: Mapping[str, Experiment[Any]]) -> None:
        self._runs, self._experiments = runs, experiments
        self._values = LRUCache[tuple[str, int, str], Values](4096)
        self._marking: dict[tuple[str, int, tuple[int, int]], asyncio.Task[None]] = {}
        self._lanes = asyncio.Semaphore(MAX_MARKING)
        self._step_runs = LRUCache[tuple[str, int], str](1024)
        self._watched = LRUCache[str, Run](4096)

    async def answer(
        self, room: Room, student: Student, place: tuple[int, int], value: Any
    ) -> Answer:
        """Store an answer. A guess or a choice is marked afterwards, so no run delays it."""
        match question := room.step(place[0]).question:
            case Goal() if entry := await self._entry_named(value):
                return (await self.enter(room, student, place, entry))[0]
            case Goal():
                value = await self._goal_value(room.step(place[0]), student, value)
                if not room.check_open(student, place, value):
                    return student.answers[place]
                mark = await self.mark_goal(room, student, place[0], value)
                return await room.answer(student, place, value, mark)
            case Guess() | Choice():
                if isinstance(value, bool) or not isinstance(value, int | float):
                    raise SettingsError({"value": _("This step takes a number as its value.")})
                check_form(question, value)
                whole = int(value) if value == int(value) else value
                answer = await room.answer(student, place, whole)
                self._mark_soon(room, student, place)
                return answer
        words = printable(value) if isinstance(value, str) else ""
        if not 0 < len(words) <= MAX_WRITTEN:
            problem = _("This step takes a written answer of 1 to {limit:,} characters.")
            raise SettingsError({"value": problem.format(limit=MAX_WRITTEN)})
        return await room.answer(student, place, words)

    async def mark_goal(self, room: Room, student: Student, number: int, value: Json) -> Mark:
        """Check the controls' values by the numbers of the run that they stand for."""
        step = room.step(number)
        run = await self.finished(room, student, step, value)
        return _judged(step, run.id, await self._values_of(room, number, run))

    async def enter(
        self, room: Room, student: Student, place: tuple[int, int], entry: Entry
    ) -> tuple[Answer, Mark]:
        """Answer a goal with an entry. Returns the answer that stands, and the entry's own mark."""
        step = room.step(place[0])
        if not takes_entries(step, self._experiments[step.experiment]):
            raise Refusal(409, NO_ENTRIES())
        found = await self._runs.find(entry.run)
        if not found or (chosen := self._controls_of(step, student, found)) is None:
            problem = _("That entry was scored on a run that is not one of yours for this step.")
            raise SettingsError({"value": problem})
        run = await self.finished(room, student, step, chosen)
        values = await self._runs.analyser.offload(run)(partial(_values, step, run, entry))
        mark = _judged(step, run.id, values)
        return await room.answer(student, place, {ENTRY: entry.id}, mark), mark

    async def _entry_named(self, value: Any) -> Entry | None:
        """An entry is named by its id, or as its answer is stored."""
        if isinstance(value, dict) and value.keys() == {ENTRY}:
            return await self._runs.entries.get(str(value[ENTRY]))
        return await self._runs.entries.find(printable(value)) if isinstance(value, str) else None

    async def _goal_value(self, step: Step, student: Student, value: Any) -> Json:
        """The id of a run that the student's controls can give stands for their values."""
        run = await self._runs.find(printable(value)) if isinstance(value, str) else None
        if run and (value := self._controls_of(step, student, run)) is None:
            raise SettingsError({"value": _("That run is not one of yours for this step.")})
        return controls_at(step, value, "value")

    def _controls_of(self, step: Step, student: Student, run: Run) -> Json | None:
        """Where the student's controls stand when they give this run, if they can give it."""
        chosen = {one.setting: run.params.get(one.setting) for one in step.controls}
        if student.seed is not None and chosen.get("seed") == student.seed:
            del chosen["seed"]
        try:
            chosen = controls_at(step, chosen, "value")
        except SettingsError:
            return None
        settings = own_settings(step, self._experiments[step.experiment], student.seed, chosen)
        return chosen if run.id == self._run_id(step, settings) else None

    async def verdict(self, room: Room, student: Student | None, number: int) -> Verdict:
        """The result of a guess or a choice. In homework, seeing it makes the answer final."""
        step, place = room.step(number), room.place(number)
        assert step.question
        if student and not room.is_live:
            if place not in student.answers:
                raise Refusal(409, UNANSWERED())
            await room.amend(student, place, partial(replace, final=True))
        values = await self._values_of(room, number, await self.finished(room, student, step, {}))
        if room.is_covered(number, student):
            raise Refusal(409, COVERED())
        answer = student.answers.get(place) if student else None
        return check(step.question, step.numbers, values, answer.value if answer else None)

    async def watch(
        self, step: Step, seed: int | None, chosen: Json, client: str, seconds: float
    ) -> Snapshot:
        """The run after at most `seconds`. The one that the client watched before is dropped."""
        experiment = self._experiments[step.experiment]
        settings = own_settings(step, experiment, seed, chosen)
        run = await self._runs.start(experiment, settings, client)
        if (earlier := self._watched.pop(client, None)) and earlier.id != run.id:
            self._runs.unsubscribe(earlier, client)
        if not run.snapshot.ended:
            self._watched[client] = run
        await self._runs.wait(run, client, seconds)
        if run.snapshot.failure:
            raise run.snapshot.failure.refusal()
        return run.snapshot

    async def ready(self, room: Room, number: int) -> Snapshot | None:
        """The run of a step's own settings, if it is done. This starts nothing."""
        if (key := (room.code, number)) not in self._step_runs:
            step = room.step(number)
            self._step_runs[key] = self._run_id(step, step.settings)
        run = await self._runs.find(self._step_runs[key])
        return run.snapshot if run and run.status == "done" else None

    def _run_id(self, step: Step, settings: Json) -> str:
        experiment = self._experiments[step.experiment]
        return run_id(
            experiment, resolved(experiment, settings, self._runs.storage.datasets).params
        )

    async def catch_up(self, room: Room, seconds: float) -> None:
        """Mark what is unmarked, perhaps since a restart, and wait this long for it at most."""
        marking = [
            task
            for student in room.students.values()
            for place in student.answers
            if (task := self._mark_soon(room, student, place))
        ]
        if marking and seconds:
            await asyncio.wait(marking, timeout=seconds)

    def _mark_soon(
        self, room: Room, student: Student, place: tuple[int, int]
    ) -> asyncio.Task[None] | None:
        if student.answers[place].mark or room.step(place[0]).question is None:
            return None
        key = room.code, student.id, place
        if key not in self._marking or self._marking[key].done():
            task = self._marking[key] = self._runs.spawn(self._mark(room, student, place))
            task.add_done_callback(lambda _task: self._forget(key, task))
        return self._marking[key]

    def _forget(self, key: tuple[str, int, tuple[int, int]], task: asyncio.Task[None]) -> None:
        if self._marking.get(key) is task:
            del self._marking[key]

    async def _mark(self, room: Room, student: Student, place: tuple[int, int]) -> None:
        step = room.step(place[0])
        question = step.question
        assert question
        # An answer that cannot be marked now stays as it is, and `catch_up` tries it again.
        with suppress(ShiftlabError):
            async with self._lanes:
                run = await self.finished(room, student, step, {})
                values = await self._values_of(room, place[0], run)

            def marked(answer: Answer) -> Answer:
                correct = check(question, step.numbers, values, answer.value).correct
                return replace(answer, mark=Mark(correct, run.id))

            await room.amend(student, place, marked)

    async def finished(
        self, room: Room, student: Student | None, step: Step, chosen: Json
    ) -> Snapshot:
        """A member's run with the controls at `chosen`, however long it takes."""
        experiment = self._experiments[step.experiment]
        settings = own_settings(step, experiment, student.seed if student else None, chosen)
        client = f"class {room.code} {student.id if student else ''}"
        while not self._runs.closing:
            run = await retry_when_busy(partial(self._runs.start, experiment, settings, client))
            await self._runs.wait(run, client, None)
            if run.snapshot.failure:
                raise run.snapshot.failure.refusal()
            if run.status == "done":
                return run.snapshot
        raise Refusal(503, STOPPING(), retry_after=2)

    async def _values_of(self, room: Room, number: int, run: Snapshot) -> Values:
        key = room.code, number, run.id
        if key not in self._values:
            work = partial(_values, room.step(number), run)
            self._values[key] = await self._runs.analyser.offload(run)(work)
        return self._values[key]
