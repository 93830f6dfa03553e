"""Classes on disk. docs/teach/classes.md says what is stored, and for how long."""

import asyncio
import json
import sqlite3
import time
from collections import deque
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ...engine.storage.database import Database
from ...errors import Refusal
from ...i18n import phrase
from ..lessons.lesson import StoredLesson
from .records import Answer, GivenMark, Mark, Mode, Place, Setup, State, Student, Try, Unscored

FILE = "classes.db"
MIGRATIONS = [
    """
    CREATE TABLE classes (
        code TEXT PRIMARY KEY,
        host_hash TEXT NOT NULL,
        lesson_id TEXT,
        mode TEXT NOT NULL,
        ask TEXT NOT NULL,
        changed REAL NOT NULL,
        state TEXT NOT NULL,
        lessons TEXT NOT NULL
    );
    CREATE TABLE students (
        code TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
        id INTEGER NOT NULL,
        token_hash TEXT NOT NULL,
        name TEXT,
        seed INTEGER,
        PRIMARY KEY (code, id)
    );
    CREATE TABLE answers (
        code TEXT NOT NULL,
        student INTEGER NOT NULL,
        step INTEGER NOT NULL,
        round INTEGER NOT NULL,
        value TEXT NOT NULL,
        sent REAL NOT NULL,
        final INTEGER NOT NULL,
        mark TEXT,
        PRIMARY KEY (code, student, step, round),
        FOREIGN KEY (code, student) REFERENCES students ON DELETE CASCADE
    )
    """,
    """
    ALTER TABLE students ADD COLUMN awaited_until REAL;
    ALTER TABLE answers ADD COLUMN waiting TEXT NOT NULL DEFAULT '[]'
    """,
    """
    CREATE TABLE unscored (
        code TEXT NOT NULL,
        student INTEGER NOT NULL,
        step INTEGER NOT NULL,
        round INTEGER NOT NULL,
        sent REAL NOT NULL,
        predictions BLOB NOT NULL,
        FOREIGN KEY (code, student) REFERENCES students ON DELETE CASCADE
    )
    """,
    """
    CREATE TABLE drafts (
        code TEXT NOT NULL,
        student INTEGER NOT NULL,
        step INTEGER NOT NULL,
        source TEXT NOT NULL,
        PRIMARY KEY (code, student, step),
        FOREIGN KEY (code, student) REFERENCES students ON DELETE CASCADE
    );
    ALTER TABLE unscored ADD COLUMN source TEXT NOT NULL DEFAULT ''
    """,
    """
    CREATE TABLE courses (
        id TEXT PRIMARY KEY,
        title TEXT NOT NULL,
        links_only INTEGER NOT NULL,
        roster TEXT NOT NULL,
        changed REAL NOT NULL
    );
    CREATE TABLE seats (
        course TEXT NOT NULL REFERENCES courses ON DELETE CASCADE,
        id INTEGER NOT NULL,
        number TEXT NOT NULL,
        name TEXT NOT NULL,
        listed INTEGER NOT NULL,
        token_hash TEXT,
        awaited_until REAL,
        contested REAL,
        link_salt TEXT,
        link_hash TEXT,
        PRIMARY KEY (course, id)
    );
    CREATE TABLE assistants (
        course TEXT NOT NULL REFERENCES courses ON DELETE CASCADE,
        id INTEGER NOT NULL,
        name TEXT NOT NULL,
        key_hash TEXT NOT NULL,
        PRIMARY KEY (course, id)
    );
    CREATE TABLE marks (
        code TEXT NOT NULL,
        student INTEGER NOT NULL,
        step INTEGER NOT NULL,
        credit REAL,
        comment TEXT NOT NULL,
        marker TEXT,
        time REAL NOT NULL,
        PRIMARY KEY (code, student, step),
        FOREIGN KEY (code, student) REFERENCES students ON DELETE CASCADE
    );
    ALTER TABLE classes ADD COLUMN course TEXT REFERENCES courses ON DELETE CASCADE
    """,
]
_LESSONS, _STATE = TypeAdapter(dict[str, StoredLesson]), TypeAdapter(State)
# A class's code, title, mode, number of students, last change and course.
Listed = tuple[str, str, Mode, int, float, str | None]

UNWRITABLE = phrase(
    "class.unwritable",
    "This was not saved, because the server's disk is full or cannot be written ({reason}). "
    "Everything that was saved earlier is safe. Whoever runs the server can make room with "
    "“shiftlab prune”.",
)
GONE = phrase("class.gone", "The lecturer has removed you from this class, or deleted the class.")


class ClassStore(Database):
    """The methods that write are awaited, and return once the disk has the change. The others
    block, so the server calls them through `submit`.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / FILE, MIGRATIONS, durable=True)
        self.db.execute("PRAGMA foreign_keys = ON")
        # What a student wrote must not stay readable in the file after it has been removed.
        self.db.execute("PRAGMA secure_delete = ON")
        self._pending: deque[tuple[str, str, Sequence[Any], Future[None]]] = deque()

    async def add_class(self, setup: Setup, state: State) -> None:
        about = setup.code, setup.host_hash, setup.lesson_id, setup.mode, setup.ask
        bodies = _STATE.dump_json(state).decode(), _LESSONS.dump_json(setup.lessons).decode()
        row = *about, time.time(), *bodies, setup.course_id
        statement = "INSERT INTO classes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        await self._write(setup.code, statement, row)

    async def put_state(self, code: str, state: State) -> None:
        row = _STATE.dump_json(state).decode(), code
        await self._write(code, "UPDATE classes SET state = ? WHERE code = ?", row)

    async def put_host_hash(self, code: str, host_hash: str) -> None:
        row = host_hash, code
        await self._write(code, "UPDATE classes SET host_hash = ? WHERE code = ?", row)

    async def add_student(self, code: str, student: Student) -> None:
        row = code, student.id, student.token_hash, student.name
        statement = "INSERT INTO students (code, id, token_hash, name) VALUES (?, ?, ?, ?)"
        await self._write(code, statement, row)

    async def put_token(
        self, code: str, student: int, token_hash: str, awaited_until: float | None
    ) -> None:
        change = "UPDATE students SET token_hash = ?, awaited_until = ? WHERE code = ? AND id = ?"
        await self._write(code, change, (token_hash, awaited_until, code, student))

    async def put_answer(self, code: str, student: int, place: Place, answer: Answer) -> None:
        value = json.dumps(answer.value, ensure_ascii=False)
        mark = answer.mark and json.dumps(vars(answer.mark))
        waiting = json.dumps([vars(tried) for tried in answer.waiting], ensure_ascii=False)
        row = code, student, *place, value, answer.sent, answer.final, mark, waiting
        await self._write(code, "REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    async def put_draft(self, code: str, student: int, step: int, source: str) -> None:
        await self._write(
            code, "REPLACE INTO drafts VALUES (?, ?, ?, ?)", (code, student, step, source)
        )

    async def put_mark(self, code: str, student: int, step: int, given: GivenMark | None) -> None:
        if given is None:
            removal = "DELETE FROM marks WHERE code = ? AND student = ? AND step = ?"
            await self._write(code, removal, (code, student, step))
            return
        row = code, student, step, *vars(given).values()
        await self._write(code, "REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    async def add_unscored(self, code: str, one: Unscored) -> None:
        row = code, one.student, *one.place, one.sent, one.predictions, one.source
        await self._write(code, "INSERT INTO unscored VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    async def remove_unscored(self, code: str, one: Unscored) -> None:
        removal = "DELETE FROM unscored WHERE code = ? AND student = ? AND sent = ?"
        await self._write(code, removal, (code, one.student, one.sent))

    async def remove_name(self, code: str, student: int) -> None:
        await self._erase(
            "UPDATE students SET name = NULL WHERE code = ? AND id = ?", code, student
        )

    async def remove_student(self, code: str, student: int) -> None:
        await self._erase("DELETE FROM students WHERE code = ? AND id = ?", code, student)

    async def remove_class(self, code: str) -> None:
        await self._erase("DELETE FROM classes WHERE code = ?", code)

    def get(self, code: str) -> tuple[Setup, State, list[Student]] | None:
        columns = "host_hash, lesson_id, lessons, mode, ask, state, course"
        found = self.db.execute(f"SELECT {columns} FROM classes WHERE code = ?", [code]).fetchone()
        if found is None:
            return None
        host_hash, lesson_id, lessons, mode, ask, state, course_id = found
        columns = "id, token_hash, name, seed, awaited_until"
        query = f"SELECT {columns} FROM students WHERE code = ? ORDER BY id"
        students = {row[0]: Student(*row) for row in self.db.execute(query, [code]).fetchall()}
        columns = "student, step, round, value, sent, final, mark, waiting"
        rows = self.db.execute(f"SELECT {columns} FROM answers WHERE code = ?", [code]).fetchall()
        # Most of a class's answers and marks are alike, so each text is read once.
        value_in, mark_in = cache(json.loads), cache(lambda text: Mark(**json.loads(text)))
        for student, step, round, value, sent, final, mark, waiting in rows:
            students[student].answers[step, round] = Answer(
                value_in(value),
                sent,
                bool(final),
                mark and mark_in(mark),
                tuple(Try(**tried) for tried in value_in(waiting)),
            )
        query = "SELECT student, step, source FROM drafts WHERE code = ?"
        for student, step, source in self.db.execute(query, [code]).fetchall():
            students[student].drafts[step] = source
        query = "SELECT student, step, credit, comment, marker, time FROM marks WHERE code = ?"
        for student, step, *given in self.db.execute(query, [code]).fetchall():
            students[student].marks[step] = GivenMark(*given)
        copies = _LESSONS.validate_json(lessons)
        setup = Setup(code, host_hash, lesson_id, copies, mode, ask, course_id)
        return setup, _STATE.validate_json(state), list(students.values())

    def listed(self, language: str) -> list[Listed]:
        """Every class, the latest first."""
        query = (
            "SELECT code, coalesce(json_extract(state, '$.title'), json_extract(lessons, ?), "
            "json_extract(lessons, '$.en.title')), "
            "mode, (SELECT count(*) FROM students WHERE code = classes.code), changed, course "
            "FROM classes ORDER BY changed DESC"
        )
        return self.db.execute(query, [f"$.{language}.title"]).fetchall()

    def codes(self) -> set[str]:
        return {code for (code,) in self.db.execute("SELECT code FROM classes")}

    def awaiting_students(self, since: float) -> list[str]:
        """The codes of the classes whose last change or deadline is after a Unix time."""
        query = (
            "SELECT code FROM classes "
            "WHERE changed >= ?1 OR json_extract(state, '$.deadline') >= ?1 ORDER BY changed DESC"
        )
        return [code for (code,) in self.db.execute(query, [since])]

    def unmarked(self) -> list[str]:
        """The codes of the classes in which an answer waits for its mark. Words get none."""
        query = (
            "SELECT DISTINCT code FROM answers "
            "WHERE waiting != '[]' OR (mark IS NULL AND json_type(value) != 'text')"
        )
        return [code for (code,) in self.db.execute(query)]

    def unscored(self) -> list[tuple[str, Unscored]]:
        """Each file of predictions that waits for its scores, with its class's code."""
        columns = "code, student, step, round, sent, predictions, source"
        rows = self.db.execute(f"SELECT {columns} FROM unscored ORDER BY sent")
        return [
            (code, Unscored(student, (step, round), *rest))
            for code, student, step, round, *rest in rows
        ]

    def prune(self, before: float, *, dry_run: bool) -> set[str]:
        """Remove the classes whose last change, last answer and dates all lie before a Unix time,
        and return their codes. A course goes only as a whole, once that is true of all of it.
        """
        # In format 1, an answer did not count as a change.
        is_idle = (
            "classes.changed < ?1 AND coalesce(json_extract(state, '$.deadline'), 0) < ?1 "
            "AND coalesce(json_extract(state, '$.opens'), 0) < ?1 "
            "AND NOT EXISTS (SELECT 1 FROM json_each(state, '$.extensions') WHERE value >= ?1) "
            "AND NOT EXISTS (SELECT 1 FROM answers WHERE code = classes.code AND sent >= ?1)"
        )
        alone = f"FROM classes WHERE course IS NULL AND {is_idle}"
        courses = (
            "FROM courses WHERE changed < ?1 "
            f"AND NOT EXISTS (SELECT 1 FROM classes WHERE course = courses.id AND NOT ({is_idle}))"
        )
        within = f"FROM classes WHERE course IN (SELECT id {courses})"
        query = f"SELECT code {alone} UNION SELECT code {within}"
        codes = {code for (code,) in self.db.execute(query, [before])}
        if dry_run:
            return codes
        for key, idle in ("code", alone), ("id", courses):
            for (one,) in self.db.execute(f"SELECT {key} {idle}", [before]).fetchall():
                # A running server may have let a student in meanwhile.
                self.db.execute(f"DELETE {idle} AND {key} = ?2", [before, one])
                self.empty_log()
                if key == "id":
                    self.shrink()
        return codes - self.codes()

    async def scrub(self) -> None:
        """Write the file anew. A row that once moved between pages may have left a copy behind,
        which deleting the row does not overwrite.
        """
        with suppress(sqlite3.OperationalError):
            await self.submit(self.shrink)

    async def write_together(self, statements: Iterable[tuple[str, Sequence[Any]]]) -> None:
        """Write all of these or none."""

        def write() -> None:
            with self.db:
                self.db.execute("BEGIN IMMEDIATE")
                for statement in statements:
                    self.db.execute(*statement)

        try:
            await self.submit(write)
        except sqlite3.IntegrityError:
            raise Refusal(403, GONE()) from None
        except sqlite3.OperationalError as error:
            raise Refusal(507, UNWRITABLE(reason=str(error))) from None

    async def _erase(self, statement: str, code: str, *values: Any) -> None:
        """The log holds earlier copies of the pages, so it is emptied as well."""
        await self._write(code, statement, (code, *values))
        with suppress(sqlite3.OperationalError):
            await self.submit(self.empty_log)

    async def _write(self, code: str, statement: str, values: Sequence[Any]) -> None:
        """Whatever is written counts as a change to its class, which `prune` then spares."""
        written = Future[None]()
        # A future that is running cannot be cancelled, so the database's thread can always end it.
        written.set_running_or_notify_cancel()
        self._pending.append((code, statement, values, written))
        self._thread.submit(self._commit)
        await asyncio.wrap_future(written)

    def _commit(self) -> None:
        """Write all that is pending in one transaction, so a hall shares each wait for the disk."""
        batch = [self._pending.popleft() for _write in range(len(self._pending))]
        if not batch:
            return
        failure: Exception | None = None
        try:
            with self.db:
                self.db.execute("BEGIN IMMEDIATE")
                for _code, statement, values, written in batch:
                    try:
                        self.db.execute(statement, values)
                    except sqlite3.IntegrityError:  # The student or the class has just gone.
                        written.set_exception(Refusal(403, GONE()))
                changed = [(time.time(), code) for code in {write[0] for write in batch}]
                self.db.executemany("UPDATE classes SET changed = ? WHERE code = ?", changed)
        except Exception as error:
            is_disk = isinstance(error, sqlite3.OperationalError)
            failure = Refusal(507, UNWRITABLE(reason=str(error))) if is_disk else error
        for _code, _statement, _values, written in batch:
            if written.done():
                continue
            if failure:
                written.set_exception(failure)
            else:
                written.set_result(None)
