from unittest.mock import AsyncMock, Mock

import pytest

from shiftlab.teaching.classroom import names
from shiftlab.teaching.classroom.records import State
from shiftlab.teaching.classroom.room import Room

pytestmark = pytest.mark.anyio


def empty_room(ask):
    return Room(AsyncMock(), Mock(ask=ask), State())


@pytest.mark.parametrize(("ask", "name"), [("name", "S{}"), ("name", "Li"), ("number", "{}")])
async def test_the_last_to_join_compares_no_more_names_than_the_second(monkeypatch, ask, name):
    monkeypatch.setattr(names, "folded", folded := Mock(wraps=names.folded))
    room, counts = empty_room(ask), []
    for nth in range(200):
        folded.reset_mock()
        await room.join(f"token {nth}", name.format(nth))
        counts.append(folded.call_count)
    assert 0 < counts[-1] == counts[1]
    assert len({student.name for student in room.students.values()}) == 200


async def test_a_number_is_free_again_once_its_student_or_their_name_is_removed():
    room = empty_room("number")
    for nth, remove in enumerate([room.remove, room.remove_name, room.remove]):
        student, _is_new = await room.join(f"token {nth}", "2026001")
        assert student.name == "2026001"
        await remove(student)
