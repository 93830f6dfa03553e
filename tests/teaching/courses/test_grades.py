"""The grades come back in the lecturer's file.

Neither Canvas nor Moodle is run. `canvas_reads` and `moodle_reads` apply the rules of Canvas's
lib/gradebook_importer.rb and of Moodle's grade/import/csv/classes/load_data.php.
"""

import csv
import io
import re

from openpyxl import load_workbook

from tests.teaching.classroom.hall import refusal
from tests.teaching.courses.lists import CANVAS, CHOICE, MOODLE, NUMBER, REGISTRY, table


def canvas_reads(content):
    """Each assignment's points, and each user's grades. Canvas takes no byte order mark off."""
    header, *rows = csv.reader(io.StringIO(content.decode()))
    is_split = header[:2] == ["LastName", "FirstName"]
    id_at = 1 + is_split
    assert len(header) > id_at + 2
    assert "ID" in header[id_at]
    assert is_split or "Student" in header[0]
    between = ",".join(header[id_at + 1 : header.index("Section")])
    assert re.fullmatch(
        "|SIS Login ID|SIS User ID,SIS Login ID(,Integration ID)?(,Root Account)?", between
    )
    first = header.index("Section") + 1
    titles = header[first:]
    assert len(set(header)) == len(header), "a repeated heading reads the first one's column"
    for title in titles:
        assert not re.search(r"\s\(\d+\)$", title), "it would overwrite the assignment with that id"
        assert not re.search("(Current|Final|Override) (Score|Points|Grade)", title), (
            "it is skipped"
        )
    [points] = [row[first:] for row in rows if "Points Possible" in row[0]]
    users = {int(row[id_at]): row[first:] for row in rows if "Points Possible" not in row[0]}
    return dict(zip(titles, map(float, points), strict=True)), users


def moodle_reads(content, column, users):
    """The last column's grade for each user. One unknown user aborts the import."""
    header, *rows = table(content)
    assert "Last downloaded from this course" not in header, "it would refuse a second import"
    grades, user = {}, None
    for row in rows:
        assert len(row) == len(header)
        # A blank cell leaves the user of the row above in place.
        user = row[header.index(column)].strip() or user
        assert user in users
        grades[user] = None if row[-1] in ("", "-") else float(row[-1])
    return grades


def do_homework(course, **options):
    """The first student gets both questions right, the second none, and the third only looks."""
    host = course.homework(**options)
    first, second, third = (course.student(course.join(n), host) for n in ("0042", "0043", "0430"))
    for student, step, value in (first, CHOICE, 0), (first, NUMBER, 12), (second, CHOICE, 1):
        student.answer(step, value).raise_for_status()
    third.get()
    return host


def test_canvas_gets_its_own_rows_with_points_possible_and_no_old_grade(course):
    do_homework(course).do("PATCH", body={"points": {NUMBER: 2.5}})
    for title in "Week one", "Review (2026)", "Final Score":
        course.homework(title=title)
    content = course.do("GET", "/grades.csv")
    points, users = canvas_reads(content)
    assert points == {"Week one": 3.5, "Week one #2": 2, "Review [2026]": 2, "Final-Score": 2}
    assert {id: own[:2] for id, own in users.items()} == {
        71: ["3.5", ""], 72: ["0", ""], 73: ["", ""], 79: ["", ""],
    }  # fmt: skip
    sent = table(CANVAS.encode())
    assert [row[:5] for row in table(content)] == [row[:5] for row in sent if row[0]]


def test_canvas_with_names_in_two_columns_gets_no_byte_order_mark(teach):
    course = teach("LastName,FirstName,ID,SIS Login ID,Section\nBrühl,Jörg,72,jb,Monday\n", "ID")
    course.homework()
    assert canvas_reads(course.do("GET", "/grades.csv")) == ({"Week one": 2}, {72: [""]})


def test_moodle_finds_every_user_and_no_row_overwrites_the_one_above(teach):
    course = teach(MOODLE, "ID number")
    do_homework(course)
    content = course.do("GET", "/grades.csv")
    assert table(content)[0][5:] == ["Email address", "Week one"]
    expected = {"0042": 2, "0043": 0, "0430": None}
    assert moodle_reads(content, "ID number", set(expected)) == expected


def test_a_registrys_list_comes_back_as_csv_or_as_a_workbook_with_its_zeros(teach):
    course = teach(REGISTRY.encode("gb18030"), "学号")
    do_homework(course)
    assert course.grades()[:2] == [
        ["序号", "学号", "姓名", "班级", "Week one"],
        ["1", "0042", "王小明", "计算机一班", "2"],
    ]
    sheet = load_workbook(io.BytesIO(course.do("GET", "/grades.xlsx"))).active
    assert [(row[1], row[4]) for row in sheet.values][1:] == [
        ("0042", 2),
        ("0043", 0),
        ("0430", None),
    ]


def test_names_stay_text_in_a_spreadsheet_and_identifiers_still_match(teach):
    course = teach("Username,Name\n-kim,=cmd|calc\n+44123,@SUM(1)\n=A1(),-\n", "Username")
    course.homework(title="=1+1")
    assert [row[:2] for row in course.grades()[1:]] == [
        ["-kim", "'=cmd|calc"], ["+44123", "'@SUM(1)"], ["'=A1()", "-"],
    ]  # fmt: skip
    assert course.grades()[0][2] == "'=1+1"
    sheet = load_workbook(io.BytesIO(course.do("GET", "/grades.xlsx"))).active
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}


def test_the_lecturer_confirms_the_column_and_can_choose_the_others(course):
    id = course.lecturer.post("/api/v1/courses", json={"title": "New"}).json()["id"]
    course.id = id
    assert "no class list" in refusal(course.lecturer.get(course.url("/grades.csv")), 409)
    assert "“SIS User ID”, " in refusal(course.put(CANVAS), 422)
    seen = course.lecturer.post(course.url("/roster/preview"), content=CANVAS).json()
    assert (seen["id_column"], seen["changes"]["students"]) == ("SIS User ID", 3)
    assert course.do("GET")["students"] == []
    told = course.put(MOODLE, id_column="email address", keep=["Last name"]).json()
    assert (told["students"], told["kept"]) == (4, ["Last name", "Email address"])


def test_the_client_goes_from_the_list_to_the_grades(app, tmp_path, course):
    (path := tmp_path / "list.csv").write_text(MOODLE, encoding="utf-8")
    with app.client(app.lecturer_key) as client:
        own = client.create_course("From a script")
        assert own.upload_roster(path, "ID number")["students"] == 3
        homework = client.start_class("digits", "homework", course=own, deadline="2990-01-01")
        homework.set_points({2: 4})
        student = own.overview()["students"][0]["id"]
        homework.mark(student, 2, 3, "On paper")
        homework.extend(student, "2991-01-01")
        assert homework.marks(2)[0]["given"] == 3
        assert client.open_course(own.id).grades().splitlines()[1].endswith("na@example.edu,3")
        own.renumber(student, "0043")
        assert own.readmit(student) in own.personal_links()
        own.withdraw_assistant(own.add_assistant("Sam")["id"])
        again = own.teach_again(title="Next year")
        own.delete()
        assert [one["id"] for one in client.courses()[:2]] == [again.id, course.id]
