"""Class lists in the shapes that systems export, and a course that uses one."""

import csv
import io
from dataclasses import dataclass

import httpx

from tests.teaching.classroom.hall import API, Member, start, upload

CANVAS = """\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,Notes,Essay (88),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,,20.00,(read only)
"Abara, Ngozi",71,0042,nabara,Monday,asked for help,17.00,85.00
"Brühl, Jörg",72,0043,jbruehl,Monday,,EX,
"Chen, Li",73,0430,lchen,Friday,,11.50,57.50
"Student, Test",79,,5f2c,Monday,,,
"""
MOODLE = """First name,Last name,ID number,Institution,Department,Email address,\
Quiz: Week 1 (Real),Quiz: Week 1 (Feedback),Course total (Real),Last downloaded from this course
Ngozi,Abara,0042,,,na@example.edu,8.00,Good work,8.00,1790000000
Guest,Auditor,,,,ga@example.edu,-,,-,1790000000
Jörg,Brühl,0043,,,jb@example.edu,-,,-,1790000000
Li,Chen,0430,,,lc@example.edu,6.50,See me,6.50,1790000000
"""
REGISTRY = """数据科学导论 选课名单,,,,
序号,学号,姓名,班级,平时成绩
1,0042,王小明,计算机一班,90
2,0043,李华,计算机一班,85
3,0430,张伟,计算机二班,
合计：3人,,,,
"""
NUMBERS = ["0042", "0043", "0430"]

CHOICE, NUMBER, WRITE = 1, 2, 3
# It needs no training. The right answers are option 0 and 12.
QUIZ = """# Week one

## Pick

Choose.

### Which is larger? `choose`

#### Seven `correct`

#### Two

## Count

Add.

### What is five and seven? `answer 12`

It is twelve.

## Explain

Think.

### Why does accuracy fall? `write`
"""


def plain(numbers):
    rows = (f"{number},Name of {str(number).lstrip('0')}" for number in numbers)
    return "\n".join(["Number,Name", *rows])


def table(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


@dataclass
class Taught:
    """A course as its lecturer has it. `visitor` has no secret."""

    lecturer: httpx.Client
    visitor: httpx.Client
    id: str

    @classmethod
    def start(cls, lecturer, visitor, roster=CANVAS, id_column="SIS User ID", title="Learning"):
        id = lecturer.post(f"{API}/courses", json={"title": title}).json()["id"]
        taught = cls(lecturer, visitor, id)
        taught.put(roster, id_column=id_column).raise_for_status()
        return taught

    def url(self, path=""):
        return f"{API}/courses/{self.id}{path}"

    def do(self, method, path="", body=None):
        reply = self.lecturer.request(method, self.url(path), json=body)
        assert reply.is_success, reply.text
        return (
            reply.json()
            if "json" in reply.headers.get("content-type", "") and reply.content
            else reply.content
        )

    def put(self, roster, **query):
        return self.lecturer.put(self.url("/roster"), content=roster, params=query)

    def homework(self, source=QUIZ, **options):
        lesson = upload(self.lecturer, source)
        return start(self.lecturer, lesson, **{"mode": "homework", "course": self.id} | options)

    def claim(self, number):
        return self.visitor.post(self.url("/students"), json={"name": number})

    def join(self, number):
        return self.claim(number).raise_for_status().json()["token"]

    def student(self, token, host):
        return Member(self.visitor, host.code, {"Shiftlab-Student": token}, {})

    def me(self, token):
        return self.visitor.get(self.url("/me"), headers={"Shiftlab-Student": token})

    def seat(self, number):
        return next(one for one in self.do("GET")["students"] if one["number"] == number)

    def grades(self):
        return table(self.do("GET", "/grades.csv"))

    def scores(self):
        """The last column of the grades, without its heading and Canvas's points."""
        return [row[-1] for row in self.grades()[1:] if "Points Possible" not in row[0]]
