"""A class that belongs to a course, which says who its students and assistants are."""

from collections.abc import Iterable

from ...errors import Refusal
from ...i18n import phrase
from ..classroom.records import Setup, State, Student
from ..classroom.room import Room
from ..classroom.store import ClassStore
from .course import Course
from .records import Seat

FROM_THE_LIST = phrase(
    "course.from-the-list", "This class's students come from its course. Do this on its page."
)


class CourseRoom(Room):
    """A student has the id of their seat, and its number as their name. They have no token of the
    class's own, unless a script joined this class alone.
    """

    def __init__(
        self,
        course: Course,
        store: ClassStore,
        setup: Setup,
        state: State,
        students: Iterable[Student],
    ) -> None:
        super().__init__(store, setup, state, students)
        self.course = course
        self.follow(course.seats.values())

    def follow(self, seats: Iterable[Seat]) -> None:
        """These seats have changed, so their streams must see whether they are still admitted."""
        for seat in seats:
            if student := self.students.get(seat.id):
                student.name = seat.number
                self._changed(student)

    def assistant(self, key: str) -> str | None:
        found = self.course.assistant(key)
        return found.name if found else None

    def student(self, token: str) -> Student | None:
        if seat := self.course.holder(token):
            return self.students.get(seat.id)
        own = super().student(token)
        seat = self.course.seats.get(own.id) if own else None
        return own if seat and seat.listed and not seat.token_hash else None

    async def admit(self, token: str) -> Student | None:
        """A student of the course joins this class by coming to it."""
        seat = await self.course.admit(token)
        if seat and seat.id not in self.students:
            self.check_joinable()
            await self.seated(seat.id)
        return self.student(token)

    async def enrol(
        self, token: str, typed: str, address: str, *, for_the_term: bool
    ) -> tuple[Student, bool]:
        """As `join`, with a number on the list."""
        if known := await self.admit(token):
            return known, False
        self.check_joinable()
        seat = await self.course.claim(token, typed, address, None if for_the_term else self)
        is_new = seat.id not in self.students or not seat.token_hash
        return await self.seated(seat.id), is_new

    async def seated(self, id: int, token_hash: str = "") -> Student:
        """Anyone in the course can be given a mark, even if they never came to this class."""
        async with self._turns[id]:
            if id not in self.students:
                number, student = self.course.seat(id).number, Student(id, "", None)
                await self._store.add_student(self.code, student)
                student.name, self.students[id] = number, student
                self._changed(student)
        if token_hash:
            await self._give_token(self.students[id], token_hash, None)
        return self.students[id]

    async def readmit(self, student: Student, token: str) -> None:
        raise Refusal(409, FROM_THE_LIST())

    async def remove_name(self, student: Student) -> None:
        raise Refusal(409, FROM_THE_LIST())

    def end(self) -> None:
        self.course.rooms.pop(self.code, None)
        super().end()
