"""Courses on disk. They share the classes' database, so that the two change together."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from ..classroom.store import ClassStore
from .records import About, Assistant, Seat
from .roster import Roster

_ROSTER = TypeAdapter[Roster | None](Roster | None)
_SEAT = "id, number, name, listed, token_hash, awaited_until, contested, link_salt, link_hash"

Statement = tuple[str, Sequence[Any]]


class Stored(NamedTuple):
    about: About
    seats: list[Seat]
    assistants: list[Assistant]
    codes: list[str]


class CourseStore:
    """As in `ClassStore`, the methods that write are awaited, and the others block."""

    def __init__(self, classes: ClassStore) -> None:
        self.classes, self._db = classes, classes.db

    async def add(self, about: About) -> None:
        row = about.id, about.title, about.links_only, time.time()
        await self._write(about.id, [("INSERT INTO courses VALUES (?, ?, ?, 'null', ?)", row)])

    async def put(
        self, id: str, about: About | None, seats: Iterable[Seat], removed: Iterable[int]
    ) -> None:
        """Change all of these or none."""
        put_seat = f"REPLACE INTO seats (course, {_SEAT}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        statements: list[Statement] = [(put_seat, (id, *astuple(seat))) for seat in seats]
        removals = [("DELETE FROM seats WHERE course = ? AND id = ?", (id, one)) for one in removed]
        if about:
            row = about.title, about.links_only, _ROSTER.dump_json(about.roster).decode(), id
            change = "UPDATE courses SET title = ?, links_only = ?, roster = ? WHERE id = ?"
            statements.append((change, row))
        await self._write(id, [*statements, *removals])
        if removals:
            await self.classes.scrub()

    async def add_assistant(self, id: str, one: Assistant) -> None:
        await self._write(id, [("INSERT INTO assistants VALUES (?, ?, ?, ?)", (id, *astuple(one)))])

    async def remove_assistant(self, id: str, one: int) -> None:
        await self._write(id, [("DELETE FROM assistants WHERE course = ? AND id = ?", (id, one))])

    async def remove(self, id: str) -> None:
        """Its seats, assistants and classes go with it."""
        await self._write(id, [("DELETE FROM courses WHERE id = ?", (id,))])
        await self.classes.scrub()

    def has(self, id: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM courses WHERE id = ?", [id]).fetchone())

    def get(self, id: str) -> Stored | None:
        def rows(query: str) -> list[Any]:
            return self._db.execute(query, [id]).fetchall()

        if not (found := rows("SELECT title, links_only, roster FROM courses WHERE id = ?")):
            return None
        title, links_only, roster = found[0]
        seats = rows(f"SELECT {_SEAT} FROM seats WHERE course = ? ORDER BY id")
        assistants = rows("SELECT id, name, key_hash FROM assistants WHERE course = ? ORDER BY id")
        return Stored(
            About(id, title, bool(links_only), _ROSTER.validate_json(roster)),
            [Seat(one[0], one[1], one[2], bool(one[3]), *one[4:]) for one in seats],
            [Assistant(*one) for one in assistants],
            [code for (code,) in rows("SELECT code FROM classes WHERE course = ? ORDER BY rowid")],
        )

    def listed(self) -> list[tuple[str, str, int, int]]:
        """Each course's id, title, number of students and number of classes, the newest first."""
        query = (
            "SELECT id, title, (SELECT count(*) FROM seats WHERE course = courses.id AND listed), "
            "(SELECT count(*) FROM classes WHERE course = courses.id) "
            "FROM courses ORDER BY rowid DESC"
        )
        return self._db.execute(query).fetchall()

    async def _write(self, id: str, statements: Sequence[Statement]) -> None:
        changed = "UPDATE courses SET changed = ? WHERE id = ?", (time.time(), id)
        await self.classes.write_together([*statements, changed])
