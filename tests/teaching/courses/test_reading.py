import io

import pytest
from openpyxl import Workbook

from shiftlab.data.uploads.reading.notes import Unreadable
from shiftlab.i18n import say
from shiftlab.teaching.courses.reading import read_list
from tests.teaching.courses.lists import CANVAS, MOODLE, NUMBERS, REGISTRY, plain


def read(data, id_column=None):
    file = read_list(data.encode() if isinstance(data, str) else data)
    return file.roster(id_column or file.likely_ids()[0])


def numbers(roster):
    return [one.number for one in roster.listed() if one]


@pytest.mark.parametrize(
    ("data", "id_column", "kept", "name"),
    [
        (CANVAS, "SIS User ID", "Student,ID,SIS User ID,SIS Login ID,Section", "Abara, Ngozi"),
        (
            MOODLE,
            "ID number",
            "First name,Last name,ID number,Institution,Department,Email address",
            "Ngozi Abara",
        ),
        (REGISTRY.encode("gb18030"), "学号", "序号,学号,姓名,班级", "王小明"),
        (REGISTRY.replace(",", ";").encode("utf-16"), "学号", "序号,学号,姓名,班级", "王小明"),
        (
            "Spring term\n\nKennung,Wer,Blatt 1,Note\n0042,Ada,7,A\n0043,Bo,8/10,B+\n0430,Cy,-,\n",
            "Kennung",
            "Kennung,Wer",
            "",
        ),
        ("Student number\n0042\n0043\n0430\n", "Student number", "Student number", ""),
    ],
    ids=["canvas", "moodle", "registry", "semicolons", "unknown headings", "one column"],
)
def test_a_list_gives_its_students_and_none_of_its_grades(data, id_column, kept, name):
    roster = read(data)
    assert (roster.id_column, roster.columns) == (id_column, kept.split(","))
    assert numbers(roster) == NUMBERS
    assert roster.listed()[0].name == name


def test_canvas_test_student_is_no_student_whichever_column_identifies():
    assert numbers(read(CANVAS, "id")) == ["71", "72", "73"]


def test_numbers_that_were_saved_as_amounts_are_digits_again():
    roster = read('Number,Name,Week 1\n2601.0,A,"1,200.5"\n"2,602",B,"1,100"\n26.03,C,\n', "Number")
    assert roster.rows == [["2601", "A"], ["2602", "B"], ["26.03", "C"]]


def test_what_guards_a_numbers_zeros_or_stands_for_none_is_no_part_of_it():
    roster = read('ID,Name\n="0042",="A"\n"=""0043""",B\n\'0430,C\n-,D\nN/A,E\n="",F\n')
    assert roster.rows == [["0042", "A"], ["0043", "B"], ["0430", "C"]]


def test_a_student_may_be_called_sum():
    roster = read("First name,Last name,ID\nSum,Lee,0042\nMean,Sok,0043\nA,B,0430\nSum,,515\n")
    assert numbers(roster) == NUMBERS


@pytest.mark.parametrize("name", ["Name", "Nom"])
def test_a_student_may_have_a_row_for_each_section(name):
    assert numbers(read(f"ID,{name},Section\n7,Ada,Mon\n7,Ada,Fri\n", "ID")) == ["7", "7"]


def test_canvas_keeps_the_columns_that_its_import_needs():
    roster = read_list(CANVAS.encode()).roster("ID", keep=["Notes"])
    assert ",".join(roster.columns) == "Student,ID,SIS User ID,SIS Login ID,Section,Notes"


def test_a_workbook_keeps_zeros_that_are_text_or_only_a_format():
    book, file = Workbook(), io.BytesIO()
    for row in ["Class list"], ["Student ID", "Name"], ["0042", "A"], [43, "B"], [430, "C"]:
        book.active.append(row)
    book.active["A4"].number_format = book.active["A5"].number_format = "0000"
    book.save(file)
    assert numbers(read(file.getvalue())) == NUMBERS


def test_rows_that_are_left_out_are_named():
    file = read_list(f"{MOODLE}Total,,,,,,14.5\n".encode())
    file.roster("ID number")
    assert [say(one)[:5] for one in file.notes.warnings()] == ["Row 6", "Row 3"]


@pytest.mark.parametrize(
    ("data", "id_column", "words"),
    [
        ("", None, "empty"),
        ("0042,Ada\n0043,Bo\n", None, "names its columns"),
        ("Number,Name\n", None, "No student"),
        (CANVAS, "Section", "Rows 4 and 5 are different students"),
        ("Code,Nom\n101,Ada\n101,Bo\n", "Code", "different students"),
        ("学号,姓名\n101,张伟\n102,张伟\n", "姓名", "different students"),
        (CANVAS, "Number", "no column called"),
        (plain(["2.026E+11"]), "Number", "rounded"),
        (plain(range(2001)), "Number", "2,000 students"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_list_that_cannot_be_used_is_refused_with_the_cause(data, id_column, words):
    with pytest.raises(Unreadable) as refused:
        read(data, id_column)
    assert words in say(refused.value.messages[0])
