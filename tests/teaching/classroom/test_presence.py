"""A phone that drops off the network closes nothing. Here the half minute for that is cut short."""

import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest

from shiftlab.teaching.classroom.audience import HOST
from shiftlab.teaching.classroom.codes import hashed
from shiftlab.teaching.classroom.records import Setup, State, Student
from shiftlab.teaching.classroom.room import Room
from shiftlab.teaching.classroom.store import ClassStore
from shiftlab.web.classroom import events as class_events
from shiftlab.web.classroom.members import Member
from tests.teaching.lessons.sample import read


@pytest.mark.anyio
async def test_a_stream_ends_by_itself_and_a_student_who_stays_away_has_left(tmp_path, monkeypatch):
    monkeypatch.setattr(class_events, "STREAM_SECONDS", 0)
    monkeypatch.setattr(class_events, "RETURN_SECONDS", 0.01)
    setup, student = (
        Setup("CODE", "", None, {"en": read()}, "live", "nothing"),
        Student(1, hashed("token"), None),
    )
    server = SimpleNamespace(state=SimpleNamespace(runs=SimpleNamespace(closing=False)))
    request = SimpleNamespace(app=server)
    with closing(ClassStore(tmp_path)) as store:
        room = Room(store, setup, State(), [student])
        stream = class_events.events(request, Member(room, student, "token"))
        assert [event.plain.split()[1] async for event in stream] == [b"state", b"again"]
        assert room.audience.present == {1}
        with room.audience.listening(HOST) as changed:
            changed.clear()
            await asyncio.wait_for(changed.wait(), 120)
        assert room.audience.present == set()
