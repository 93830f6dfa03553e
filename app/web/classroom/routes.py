"""Starting and leading a class, and reading what its students sent."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from ...errors import Refusal, SettingsError
from ...i18n import _
from ...labs.registry import LABS
from ...teaching.classroom.codes import as_code, new_secret
from ...teaching.classroom.gradebook import gradebook
from ...teaching.classroom.grading import points_of, score
from ...teaching.classroom.names import name_of
from ...teaching.classroom.records import Setup, Shown, State, Student
from ...teaching.classroom.room import NO_STUDENT, Room
from ...teaching.classroom.step_runs import controls_at
from ...teaching.courses.gradebook import free_title
from ...teaching.courses.room import CourseRoom
from ...teaching.courses.service import UNKNOWN
from ...teaching.lessons.lesson import Lesson
from ...teaching.lessons.link_lesson import class_lesson
from ...teaching.lessons.sealing import unsolved
from ...teaching.lessons.shared_link import SharedLink
from ...teaching.lessons.store import DRAFT
from ..http.addresses import public_base
from ..http.lecturer import is_lecturer, lecturer, lecturer_only
from ..http.openapi import media, problems
from ..lessons.routes import gets_solutions, lesson_store
from ..publishing.targets import in_each_language, read_target
from ..runs.answers import for_excel
from .members import Hosted, Member, Staffed, address, classroom
from .schemas import (
    ClassChange,
    HostView,
    ListedAnswer,
    ListedStudent,
    NewClass,
    Readmitted,
    StartedClass,
)
from .views import view

LATEST_YEAR = 2999

Wait = Annotated[
    float, Query(ge=0, le=60, description="The most seconds to wait for answers to be marked.")
]

router = APIRouter(tags=["Classes"], responses=problems(404, 422, 429), strict_content_type=False)


@router.post("/classes", status_code=201, responses=problems(413, 507))
async def start_class(request: Request, asked: NewClass) -> StartedClass:
    """Start a class on a lesson, or on a shared link as a lesson of one step."""
    deadline, opens = unix_time(asked.deadline), unix_time(asked.opens, "opens")
    state = _in_order(State(deadline=deadline, opens=opens, title=asked.title))
    if asked.course:
        await lecturer_only(request)
    try:
        id, lessons = await _lessons(request, asked.lesson)
    except SettingsError as error:
        raise SettingsError({"lesson": str(error)}) from None
    setup = Setup("", "", id, lessons, asked.mode, asked.ask)
    if asked.course:
        if (course := await classroom(request).courses.find(as_code(asked.course))) is None:
            raise Refusal(404, UNKNOWN())
        titles = [room.title for room in course.rooms.values()]
        state = replace(state, title=free_title(asked.title or setup.lesson.title, titles))
        setup = replace(setup, ask="number", course_id=course.id)
    return await _start(request, setup, state)


async def _lessons(request: Request, target: str) -> tuple[str | None, dict[str, Lesson]]:
    name, link = await read_target(request, target)
    if name.startswith(DRAFT):
        raise SettingsError({"lesson": _("This is a draft. Save it in the editor first.")})
    if link is None:
        lessons = await in_each_language(lambda: lesson_store(request).get(name).lesson)
        is_whole = gets_solutions(request, name)
        return name, {code: one if is_whole else unsolved(one) for code, one in lessons.items()}
    async with request.app.state.reading_lesson:
        read = partial(SharedLink.read, link, LABS, request.app.state.datasets)
        return None, await in_each_language(partial(class_lesson, await asyncio.to_thread(read)))


def unix_time(time: datetime | None, name: str = "deadline") -> float | None:
    if time and not 1970 < time.year <= LATEST_YEAR:
        problem = _("{name} must lie between the years 1971 and {year}.")
        raise SettingsError({name: problem.format(name=name, year=LATEST_YEAR)})
    return time.timestamp() if time else None


def _in_order(state: State) -> State:
    if state.opens and state.is_late(state.opens):
        raise SettingsError({"opens": _("A class must open before its deadline.")})
    return state


async def _start(request: Request, setup: Setup, state: State) -> StartedClass:
    room, key = await classroom(request).start(setup, state)
    classroom(request).gate.remember(address(request), room.code)
    request.app.state.class_preparations.begin(room)
    return with_links(request, room.code, key)


def with_links(request: Request, code: str, key: str) -> StartedClass:
    base = public_base(request)
    # A browser sends no fragment, so the key reaches no proxy's log.
    host_url = f"{base}/host/{code}#{key}"
    return StartedClass(code=code, join_url=f"{base}/join/{code}", host_url=host_url, host_key=key)


@router.post("/classes/{code}/again", status_code=201, responses=problems(507))
async def run_class_again(request: Request, room: Hosted) -> StartedClass:
    """Start a new class like this one, with no students, dates or course. This one stays."""
    alone = replace(room.setup, course_id=None)
    return await _start(request, alone, State(points=room.state.points))


@router.patch("/classes/{code}", response_model=HostView, responses=problems(409, 413, 507))
async def change_class(request: Request, room: Hosted, asked: ClassChange) -> Any:
    """Move the class, let it roam, open settings for everyone, lock it, or set dates and points."""
    if asked.model_fields_set & {"step", "finished", "roam", "show"}:
        room.check_live()
    await room.change(_changer(room, asked))
    return view(Member(room, None))


def _changer(room: Room, asked: ClassChange) -> Callable[[State], State]:
    given = asked.model_dump(include={"step", "roam", "locked"}, exclude_unset=True)
    if asked.model_fields_set & {"step", "finished"}:
        given["finished"] = asked.finished
    for name in asked.model_fields_set & {"deadline", "opens"}:
        given[name] = unix_time(getattr(asked, name), name)
    if asked.title:
        others = room.course.rooms.values() if isinstance(room, CourseRoom) else ()
        given["title"] = free_title(asked.title, (one.title for one in others if one is not room))
    if not asked.points.keys() <= points_of(room).keys():
        raise SettingsError({"points": _("Only a step that asks something can have points.")})

    def change(state: State) -> State:
        state = _in_order(replace(state, **given, points=state.points | asked.points))
        if state.step:
            room.step(state.step)
        if "show" not in asked.model_fields_set:
            return state
        settings = controls_at(room.step(state.step), asked.show, "show")
        serial = state.shown.serial + 1 if state.shown else 1
        return replace(state, shown=Shown(state.step, settings, serial, state.place(state.step)[1]))

    return change


@router.delete("/classes/{code}", status_code=204, responses=problems(507))
async def delete_class(request: Request, room: Hosted) -> None:
    """Remove the class with all that its students sent."""
    await classroom(request).delete(room)


@router.post("/classes/{code}/steps/{step}/reveal", status_code=204, responses=problems(409, 507))
async def reveal_step(room: Hosted, step: int) -> None:
    """Show the result to everyone, and take no more answers to this round."""
    await room.reveal(step)


@router.post("/classes/{code}/steps/{step}/again", status_code=204, responses=problems(409, 507))
async def ask_step_again(room: Hosted, step: int) -> None:
    """Cover the result and begin a new round. The earlier answers are kept."""
    await room.ask_again(step)


@router.get("/classes/{code}/students")
async def list_students(room: Staffed) -> list[ListedStudent]:
    """Everyone who has joined, in that order."""
    present, points = room.audience.present, points_of(room)
    return [
        ListedStudent(
            id=id,
            student=name_of(one),
            named=bool(one.name),
            present=id in present,
            seed=room.setup.seed_of(one),
            score=score(one, points),
        )
        for id, one in room.students.items()
    ]


def _student(room: Room, id: int) -> Student:
    if id not in room.students:
        raise Refusal(404, NO_STUDENT())
    return room.students[id]


@router.delete("/classes/{code}/students/{student}", status_code=204, responses=problems(507))
async def remove_student(room: Hosted, student: int) -> None:
    """Remove a student with their answers."""
    await room.remove(_student(room, student))


@router.post("/classes/{code}/students/{student}/readmit", responses=problems(507))
async def readmit_student(request: Request, room: Hosted, student: int) -> Readmitted:
    """Let a student who has lost their link back in, with their answers. The old link then fails.

    In a class that asks for student numbers, they can instead join with theirs, once, for a day.
    """
    if isinstance(room, CourseRoom) and is_lecturer(request):
        token = await room.course.readmit(student, lecturer(request).key)
    else:
        await room.readmit(_student(room, student), token := new_secret())
    return Readmitted(token=token, url=f"{public_base(request)}/join/{room.code}#{token}")


@router.delete("/classes/{code}/students/{student}/name", status_code=204, responses=problems(507))
async def remove_name(room: Hosted, student: int) -> None:
    """Give a student a generated name in place of the one that they typed."""
    await room.remove_name(_student(room, student))


@router.get("/classes/{code}/answers")
async def list_answers(request: Request, room: Staffed, wait: Wait = 60) -> list[ListedAnswer]:
    """Every answer of every round, by student."""
    await classroom(request).marker.catch_up(room, wait)
    return [
        ListedAnswer.of(student, place, student.answers[place])
        for student in room.students.values()
        for place in sorted(student.answers)
    ]


@router.get("/classes/{code}/grades.csv", response_class=Response, responses=media("text/csv"))
async def get_grades(request: Request, room: Staffed, wait: Wait = 60) -> Response:
    """The gradebook, with a row for each student."""
    await classroom(request).marker.catch_up(room, wait)
    headers = {"content-disposition": f'attachment; filename="shiftlab-class-{room.code}.csv"'}
    return Response(for_excel(gradebook(room)), headers=headers, media_type="text/csv")
