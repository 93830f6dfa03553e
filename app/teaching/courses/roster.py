"""A class list as its system exported it: which columns say who a row is, and who is on it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...data.uploads.reading.cells import is_gap
from ...data.uploads.reading.headings import words
from ..classroom.names import folded

# Each pattern must match a whole heading, in the form that `words` gives it. Those of a student's
# identifier go from the surest to the loosest.
_IDS = (
    "sis user id|id ?number|(student|matric(ulation)?|registration|roll) ?(id|no|nr|num|number)"
    "|学号|学生证号|学生编号|matrikelnummer|id nummer",
    "sis login id|user ?(name|id)|login( id)?|net ?id|用户名|账号",
    "(.* )?e ?mail( .*)?|.*邮箱|电子邮件.*",
    "(.* )?id",
)
_NAME = (
    "student|((student|full|first|last|given|family) ?)?name|(sur|fore|vor|nach)name|姓名?|名字?"
)
_OTHER = (
    "section|class|groups?|cohort|year|institution|department|school|faculty|major|program(me)?"
    "|root account|no|nr|number|row|phone( .*)?|name .*"
    "|序号|编号|.*班级?|年级|专业|.*学院|院系|系别|机构|部门|性别|小组|电话|手机号?"
)
_GRADE = re.compile(
    r"\b(scores?|grades?|marks?|points?|total|quiz|exam|test|homework|hw|assignment|midterm|final"
    r"|feedback|results?)\d*\b|成绩|[总得评学]分|分数|总评|作业|测验|考试|期[中末]|平时|评语"
)
_MARK = re.compile(
    r"[\d.,/%+\- ]+|[A-F][+\-−]?|EX|pass|fail|(in)?complete|优秀?|良好?|中等?|不?[及合]格", re.I
)


class Listed(NamedTuple):
    number: str
    name: str


@dataclass(frozen=True)
class Roster:
    """The lecturer's file, without the grades that it came with. It is stored as JSON."""

    columns: list[str]
    rows: list[list[str]]
    id_column: str

    @property
    def is_canvas(self) -> bool:
        return bool(canvas_width(self.columns))

    def listed(self) -> list[Listed | None]:
        """The student in each row. It is None for a row without one."""
        at = self.columns.index(self.id_column)
        names = [self.columns.index(name) for name in _names(self.columns)]
        is_canvas = self.is_canvas
        return [
            Listed(row[at], " ".join(row[i] for i in names if row[i]))
            if row[at] and not (is_canvas and is_test_student(self.columns, row))
            else None
            for row in self.rows
        ]


def _names(columns: Sequence[str]) -> list[str]:
    return [name for name in columns if re.fullmatch(_NAME, words(name))]


def canvas_width(columns: Sequence[str]) -> int:
    """How many columns Canvas's gradebook has before its grades. It is 0 for any other file."""
    starts = list(columns[:2]) == ["Student", "ID"] or (
        list(columns[:3]) == ["LastName", "FirstName", "ID"]
    )
    return columns.index("Section") + 1 if starts and "Section" in columns else 0


def is_test_student(columns: Sequence[str], row: Sequence[str]) -> bool:
    """Canvas lists the user behind “Student View”. In any language, its login is a long hash."""
    cells = dict(zip(columns, row, strict=True))
    name = words(" ".join(row[: columns.index("ID")]))
    is_hash = re.fullmatch("[0-9a-f]{40}", cells.get("SIS Login ID", "")) is not None
    return not cells.get("SIS User ID") and (name in ("student test", "test student") or is_hash)


def is_known_heading(heading: str) -> bool:
    return re.fullmatch("|".join([*_IDS, _NAME, _OTHER]), words(heading)) is not None


def identifying(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """The columns that say who a row is. The rest hold grades, or might."""
    if width := canvas_width(columns):
        return list(columns[:width])
    cells = zip(*rows, strict=True)
    return [name for name, own in zip(columns, cells, strict=True) if _identifies(name, own)]


def personal(columns: Sequence[str], rows: Sequence[Sequence[str]], id_column: str) -> list[str]:
    """The columns in which one student's rows agree, if they have one for each section."""
    names, known = _names(columns), identifying(columns, rows)
    if id_column in names:  # Namesakes differ only in the other columns.
        return known
    return names or [name for name in known if not re.fullmatch(_OTHER, words(name))]


def _identifies(heading: str, cells: Sequence[str]) -> bool:
    if _GRADE.search(words(heading)):
        return False
    if is_known_heading(heading):
        return True
    # In every language, Moodle ends a grade's heading with its form, as in “(Real)”.
    if heading.endswith((")", "）")):
        return False
    filled = [cell for cell in cells if not is_gap(cell)]
    if len(set(filled)) == len(cells) > 1 and all(re.fullmatch(r"\d{4,}", c) for c in filled):
        return True
    return sum(bool(_MARK.fullmatch(cell)) for cell in filled) < len(filled) / 2


def likely_ids(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """The columns that could identify a student, the likeliest first."""

    def rank(name: str) -> tuple[bool, int, bool, int]:
        filled = [cell for row in rows if (cell := folded(row[columns.index(name)]))]
        named = (i for i, pattern in enumerate(_IDS) if re.fullmatch(pattern, words(name)))
        has_digits = all(re.search(r"\d{3}", cell) for cell in filled)
        is_apart = len(set(filled)) > len(rows) / 2
        return not is_apart, next(named, len(_IDS)), not has_digits, -len(set(filled))

    return sorted(identifying(columns, rows) or columns, key=rank)
