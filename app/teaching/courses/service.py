"""Starting, finding and deleting courses."""

import asyncio
from weakref import WeakValueDictionary

from cachetools import LRUCache

from ...errors import Refusal
from ...i18n import phrase
from ..classroom.codes import new_code
from ..classroom.records import Setup, State, Student
from ..classroom.store import ClassStore
from .course import Course
from .records import About
from .room import CourseRoom
from .store import CourseStore

COURSES_IN_MEMORY = 8

UNKNOWN = phrase(
    "course.unknown", "There is no such course. Check the link, or ask whether it has been deleted."
)


class Courses:
    def __init__(self, classes: ClassStore) -> None:
        self._classes, self._store = classes, CourseStore(classes)
        # Each of a course's rooms holds it, so it is found for as long as any of them is in use.
        self._courses = WeakValueDictionary[str, Course]()
        self._recent = LRUCache[str, Course](COURSES_IN_MEMORY)
        self._loading = asyncio.Lock()

    async def start(self, title: str, *, links_only: bool = False) -> Course:
        about = About(new_code(), title, links_only)
        await self._store.add(about)
        if (course := await self.find(about.id)) is None:
            raise Refusal(404, UNKNOWN())
        return course

    async def find(self, id: str) -> Course | None:
        """The disk is asked each time, since ``shiftlab prune`` may have removed the course."""
        if not await self._classes.submit(self._store.has, id):
            return None
        course = self._courses.get(id)
        if course is None:
            async with self._loading:
                course = self._courses.get(id) or await self._load(id)
        if course:
            self._courses[id] = self._recent[id] = course
        return course

    async def _load(self, id: str) -> Course | None:
        if (stored := await self._classes.submit(self._store.get, id)) is None:
            return None
        course = Course(self._store, stored)
        for code in stored.codes:
            if found := await self._classes.submit(self._classes.get, code):
                course.rooms[code] = CourseRoom(course, self._classes, *found)
        return course

    async def room(self, setup: Setup, state: State, students: list[Student]) -> CourseRoom | None:
        """The one room of a stored class that belongs to a course."""
        if (course := await self.find(setup.course_id or "")) is None:
            return None
        if setup.code not in course.rooms:
            course.rooms[setup.code] = CourseRoom(course, self._classes, setup, state, students)
        return course.rooms[setup.code]

    async def listed(self) -> list[tuple[str, str, int, int]]:
        return await self._classes.submit(self._store.listed)

    async def delete(self, course: Course) -> None:
        await self._store.remove(course.id)
        self._recent.pop(course.id, None)
        for room in list(course.rooms.values()):
            room.end()

    def let_go(self) -> None:
        self._recent.clear()
        self._courses.clear()
