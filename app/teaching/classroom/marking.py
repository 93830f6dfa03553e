"""Taking an answer: it is stored when it arrives, and marked once its run is done."""

import asyncio
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from cachetools import LRUCache

from ...engine.runs.service import Runs
from ...engine.runs.snapshot import Snapshot
from ...errors import Refusal, SettingsError, ShiftlabError
from ...i18n import _, phrase
from ...kit.entries import Entry
from ...kit.lab import Lab
from ...kit.trial import Json
from ..lessons.checking import Verdict, check, check_form, margin
from ..lessons.entries import check_entry, takes_entries
from ..lessons.lesson import Choice, Goal, Guess, Numeric, Step
from ..lessons.numbers import Values
from ..lessons.pictures import step_values
from .limits import MAX_WRITTEN
from .names import printable
from .records import ENTRY, SOURCE, Answer, Mark, Place, Student, Try
from .room import Arrival, Room
from .step_runs import StepRuns, controls_at

# This many answers at once wait for their runs to be trained.
MAX_MARKING = 16

COVERED = phrase("class.covered", "The result of this step has not been revealed.")
NO_ENTRIES = phrase("class.no-entries", "This step has no goal that a model of your own can reach.")
UNANSWERED = phrase("class.unanswered", "Answer this question to see its result.")

# A class's code, a student's id, the answer's place, and for a try at a goal its value as JSON.
MarkingKey = tuple[str, int, Place, str]


def _judged(step: Step, run: str, values: Values) -> Mark:
    """Every answer to a goal is checked here."""
    assert isinstance(step.question, Goal)
    verdict, conditions = check(step, values, None), step.question.conditions
    score, credit = values[conditions[0].number], verdict.earned.credit if verdict.earned else None
    return Mark(verdict.correct, run, score, margin(conditions, values), credit)


class Marker:
    def __init__(
        self, runs: Runs, step_runs: StepRuns, experiments: Mapping[str, Lab[Any]]
    ) -> None:
        self._runs, self._step_runs, self._experiments = runs, step_runs, experiments
        self._values = LRUCache[tuple[str, int, str], Values](4096)
        self._marking: dict[MarkingKey, asyncio.Task[None]] = {}
        self._lanes = asyncio.Semaphore(MAX_MARKING)

    async def answer(
        self, room: Room, student: Student, arrival: Arrival, value: Any, *, final: bool = False
    ) -> Answer:
        """Store an answer, and return the one that stands. This never waits for training."""
        step = room.step(arrival.place[0])
        question = step.question
        if final and (room.is_live or not step.is_asked):
            raise SettingsError({"final": _("Only a homework's guess or choice can be final.")})
        match question:
            case Goal() if entry := await self._entry_named(value):
                return (await self.enter(room, student, arrival, entry))[0]
            case Goal() if step.exercise:
                raise SettingsError({"value": _("An exercise takes the id of an entry.")})
            case Goal():
                return await self._try_goal(room, student, arrival, value)
            case Guess() | Choice() | Numeric():
                if isinstance(value, bool) or not isinstance(value, int | float):
                    raise SettingsError({"value": _("This step takes a number as its value.")})
                check_form(question, value)
                whole = int(value) if value == int(value) else value
                answer = await room.answer(student, arrival, whole, final=final)
                self._mark_soon(room, student, arrival.place)
                return answer
        words = printable(value) if isinstance(value, str) else ""
        if not 0 < len(words) <= MAX_WRITTEN:
            problem = _("This step takes a written answer of 1 to {limit:,} characters.")
            raise SettingsError({"value": problem.format(limit=MAX_WRITTEN)})
        return await room.answer(student, arrival, words)

    async def _try_goal(self, room: Room, student: Student, arrival: Arrival, value: Any) -> Answer:
        """A try whose run is done already is marked before this returns."""
        place, step = arrival.place, room.step(arrival.place[0])
        chosen = await self._goal_value(room, student, step, value)
        id = await self._step_runs.id_of(room, student, step, chosen)
        stored = await room.try_goal(student, arrival, chosen)
        tried = next((one for one in stored.waiting if one.value == chosen), None)
        with suppress(ShiftlabError):  # The try is safe, and is marked later.
            if tried and (run := await self._step_runs.done(id)):
                await self._mark(room, student, place, tried, run)
        self._mark_soon(room, student, place)
        return student.answers[place]

    async def enter(
        self, room: Room, student: Student, arrival: Arrival, entry: Entry, source: str = ""
    ) -> tuple[Answer, Mark]:
        """Answer a goal with an entry. Returns the answer that stands, and the entry's own mark.

        source: for an exercise, the code that made the entry.
        """
        step = room.step(arrival.place[0])
        lab = self._experiments[step.experiment] if step.experiment else None
        if not (step.exercise or (lab and takes_entries(step, lab))):
            raise Refusal(409, NO_ENTRIES())
        found = await self._runs.find(entry.run)
        chosen = await self._step_runs.controls_of(room, student, step, found) if found else None
        if chosen is None:
            problem = _("That entry was scored on a run that is not one of yours for this step.")
            raise SettingsError({"value": problem})
        run = await self._step_runs.finished(room, student, step, chosen)
        value = {ENTRY: entry.id}
        if step.exercise:
            check_entry(step, run, entry, self._runs.entries)
            value[SOURCE] = source
        values = await self._runs.analyser.offload(run)(partial(step_values, step, run, entry))
        mark = _judged(step, run.id, values)
        return await room.try_goal(student, arrival, value, mark), mark

    async def _entry_named(self, value: Any) -> Entry | None:
        """An entry is named by its id, or as its answer is stored."""
        if isinstance(value, dict) and value.keys() == {ENTRY}:
            return await self._runs.entries.get(str(value[ENTRY]))
        return await self._runs.entries.find(printable(value)) if isinstance(value, str) else None

    async def _goal_value(self, room: Room, student: Student, step: Step, value: Any) -> Json:
        """The id of a run that the student's controls can give stands for their values."""
        run = await self._runs.find(printable(value)) if isinstance(value, str) else None
        if run and (value := await self._step_runs.controls_of(room, student, step, run)) is None:
            raise SettingsError({"value": _("That run is not one of yours for this step.")})
        return controls_at(step, value, "value")

    async def verdict(self, room: Room, student: Student | None, number: int) -> Verdict:
        """The result of a guess or a choice. In homework, seeing it makes the answer final."""
        step, place = room.step(number), room.place(number)
        assert step.question
        if student and not room.is_live:
            if place not in student.answers:
                raise Refusal(409, UNANSWERED())
            await room.amend(student, place, partial(replace, final=True))
        run = await self._step_runs.finished(room, student, step, {}) if step.experiment else None
        values = await self._values_of(room, number, run)
        if room.is_covered(number, student):
            raise Refusal(409, COVERED())
        answer = student.answers.get(place) if student else None
        return check(step, values, answer.value if answer else None)

    async def catch_up(self, room: Room, seconds: float) -> None:
        """Mark what is unmarked, perhaps since a restart, and wait this long for it at most."""
        marking = [
            task
            for student in room.students.values()
            for place in student.answers
            for task in self._mark_soon(room, student, place)
        ]
        if marking and seconds:
            await asyncio.wait(marking, timeout=seconds)

    async def stop(self) -> None:
        """What is unmarked stays in the store, for the next `catch_up`."""
        marking = list(self._marking.values())
        for task in marking:
            task.cancel()
        await asyncio.gather(*marking, return_exceptions=True)

    def _mark_soon(self, room: Room, student: Student, place: Place) -> list[asyncio.Task[None]]:
        answer = student.answers[place]
        if (answer.mark and not answer.waiting) or room.step(place[0]).question is None:
            return []
        tasks = []
        for tried in answer.waiting or [None]:
            key = room.code, student.id, place, json.dumps(tried and tried.value)
            if key not in self._marking or self._marking[key].done():
                self._marking[key] = self._runs.spawn(self._train(room, student, place, tried))
                self._marking[key].add_done_callback(partial(self._forget, key))
            tasks.append(self._marking[key])
        return tasks

    def _forget(self, key: MarkingKey, task: asyncio.Task[None]) -> None:
        if self._marking.get(key) is task:
            del self._marking[key]

    async def _train(self, room: Room, student: Student, place: Place, tried: Try | None) -> None:
        step, chosen = room.step(place[0]), tried.value if tried else {}
        # An answer that cannot be marked now stays as it is, and `catch_up` tries it again.
        with suppress(ShiftlabError):
            if step.experiment is None:
                await self._mark(room, student, place, None, None)
                return
            id = await self._step_runs.id_of(room, student, step, chosen)
            run = await self._step_runs.done(id)
            if run is None:
                async with self._lanes:
                    run = await self._step_runs.finished(room, student, step, chosen)
            await self._mark(room, student, place, tried, run)

    async def _mark(
        self, room: Room, student: Student, place: Place, tried: Try | None, run: Snapshot | None
    ) -> None:
        """Mark one try at a goal, or else the guess or choice that stands by now."""
        step, values = room.step(place[0]), await self._values_of(room, place[0], run)

        id = run.id if run else ""

        def marked(answer: Answer) -> Answer:
            if tried:
                return answer.with_marked(tried, _judged(step, id, values))
            correct = check(step, values, answer.value).correct
            return replace(answer, mark=Mark(correct, id))

        await room.amend(student, place, marked)

    async def _values_of(self, room: Room, number: int, run: Snapshot | None) -> Values:
        if run is None:
            return {}
        key = room.code, number, run.id
        if key not in self._values:
            work = partial(step_values, room.step(number), run)
            self._values[key] = await self._runs.analyser.offload(run)(work)
        return self._values[key]
