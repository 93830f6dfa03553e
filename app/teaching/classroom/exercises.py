"""The code of a class's exercises: how often it may be sent, and who may read what."""

import io
import re
from weakref import WeakKeyDictionary
from zipfile import ZIP_DEFLATED, ZipFile

from ...errors import Refusal
from ...i18n import phrase
from .limits import DRAFTS, HAND_INS, Allowance
from .names import name_of
from .records import Student
from .room import TOO_FAST, Room

NOT_YET = phrase(
    "class.solution-not-yet",
    "The solution comes once the lecturer reveals it, or everyone's deadline has passed.",
)


class Pace:
    """Each draft costs a write to the disk, and each hand-in may cost a model's training."""

    def __init__(self) -> None:
        self._drafts = WeakKeyDictionary[Student, Allowance]()
        self._hand_ins = WeakKeyDictionary[Student, Allowance]()

    def count_draft(self, student: Student) -> None:
        _spend(self._drafts.setdefault(student, Allowance(*DRAFTS)))

    def count_hand_in(self, student: Student) -> None:
        _spend(self._hand_ins.setdefault(student, Allowance(*HAND_INS)))


def _spend(allowance: Allowance) -> None:
    if seconds := allowance.wait():
        raise Refusal(429, TOO_FAST(seconds=seconds), retry_after=seconds)
    allowance.spend()


def check_solution_is_due(room: Room, number: int) -> None:
    """For a student. One who has it could pass it on, so nobody must have time left."""
    if not (number in room.state.revealed or room.is_over):
        raise Refusal(409, NOT_YET())


def code_files(room: Room) -> dict[str, str]:
    """Each student's code that counts, and their later draft if it differs, by a file's name."""
    files = {}
    numbers = [n for n, step in enumerate(room.setup.lesson.steps, 1) if step.exercise]
    for student in room.students.values():
        # The id keeps namesakes apart, and no name can then be a path or a device's name.
        stem = f"{student.id:03}-" + re.sub(r"[\W_]+", "-", name_of(student))[:40].strip("-")
        for number in numbers:
            code, draft = student.code(number), student.drafts.get(number)
            if code:
                files[f"step-{number}/{stem}.py"] = code
            if draft and draft != code:
                files[f"step-{number}/{stem}.draft.py"] = draft
    return files


def zipped(files: dict[str, str]) -> bytes:
    archive = io.BytesIO()
    with ZipFile(archive, "w", ZIP_DEFLATED) as members:
        for name in sorted(files):
            members.writestr(name, files[name])
    return archive.getvalue()
