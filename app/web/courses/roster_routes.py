"""Taking the class list."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request

from ...data.uploads.reading.cells import column_list
from ...data.uploads.reading.notes import Unreadable
from ...errors import SettingsError
from ...i18n import _, say
from ...teaching.courses.course import Course
from ...teaching.courses.matching import Changes
from ...teaching.courses.reading import ListFile, read_list
from ...teaching.courses.roster import Roster
from ..http.openapi import problems
from ..uploads.received_files import received_table
from .members import Owned
from .schemas import RosterChanges, RosterPreview

PREVIEW_ROWS = 4
FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}

router = APIRouter(tags=["Courses"], responses=problems(404, 408, 413, 422, 429))


@dataclass
class Choices:
    id_column: Annotated[
        str, Query(description="The column that students type. By default, the last list's.")
    ] = ""
    keep: Annotated[
        list[str] | None,
        Query(description="The columns to give back. By default, those that hold no grades."),
    ] = None
    sheet: Annotated[str, Query(description="A workbook's sheet, by name or number.")] = ""
    encoding: Annotated[str, Query(description="By default, it is detected.")] = ""


Chosen = Annotated[Choices, Depends()]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Unreadable as fault:
        raise SettingsError({fault.settings[0]: " ".join(map(say, fault.messages))}) from None


async def _read(request: Request, chosen: Choices) -> ListFile:
    """Only the lecturer can send one, so it is read in a thread and needs no process of its own."""
    async with received_table(request) as (_name, data):
        with _explained():
            return await asyncio.to_thread(read_list, data, chosen.sheet, chosen.encoding)


def _id_column(course: Course, file: ListFile, chosen: Choices) -> str:
    """It is empty if the lecturer has yet to confirm one."""
    if chosen.id_column:
        with _explained():
            return file.column(chosen.id_column, "id_column")
    last = course.about.roster
    return last.id_column if last and last.id_column in file.columns else ""


def _told(file: ListFile, roster: Roster, changes: Changes) -> RosterChanges:
    return RosterChanges(
        students=len(changes.seats),
        id_column=roster.id_column,
        kept=roster.columns,
        left_out=[name for name in file.columns if name not in roster.columns],
        added=[seat.number for seat in changes.added],
        dropped=[seat.number for seat in changes.dropped],
        renumbered=[seat.number for seat in changes.renumbered],
        warnings=list(map(say, file.notes.warnings())),
    )


@router.put("/courses/{course}/roster", responses=problems(507), openapi_extra=FILE_BODY)
async def put_roster(request: Request, found: Owned, chosen: Chosen) -> RosterChanges:
    """Take a class list as CSV or xlsx. A later one adds and drops, and loses no answer."""
    file = await _read(request, chosen)
    if file.notes.questions:
        problem = _("The workbook has several sheets. Give one of {names} as sheet.")
        raise SettingsError(
            {"sheet": problem.format(names=column_list(file.notes.shape["sheets"]))}
        )
    if not (id_column := _id_column(found, file, chosen)):
        problem = _("Which column identifies a student? Give one of {names} as id_column.")
        raise SettingsError({"id_column": problem.format(names=column_list(file.likely_ids()))})
    with _explained():
        roster = file.roster(id_column, chosen.keep or ())
    return _told(file, roster, await found.put_roster(roster))


@router.post("/courses/{course}/roster/preview", openapi_extra=FILE_BODY)
async def preview_roster(request: Request, found: Owned, chosen: Chosen) -> RosterPreview:
    """How a class list is read, and what it would change. Nothing is stored."""
    file = await _read(request, chosen)
    id_column, changes, fault = _id_column(found, file, chosen) or file.likely_ids()[0], None, None
    with _explained():
        kept = file.kept(id_column, chosen.keep or ())
    try:
        roster = file.roster(id_column, kept)
        changes = _told(file, roster, found.compared(roster))
    except Unreadable as error:
        fault = say(error.messages[0])
    return RosterPreview(
        columns=file.columns,
        first_rows=file.cells[:PREVIEW_ROWS],
        id_column=id_column,
        kept=kept,
        sheets=file.notes.shape["sheets"],
        sheet=file.notes.shape["sheet"],
        encoding=file.encoding,
        changes=changes,
        fault=fault,
    )
