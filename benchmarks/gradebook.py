"""How long a large course's gradebook takes.

    python -m benchmarks.gradebook [--students 1000] [--classes 10]

Every student has answered all eight questions of every class, and one answer in eight has a mark by
hand. The list goes in through the API, and the answers straight into the store. A real server is
then started on that folder, so its first answer includes reading the course from the disk. The
exit status is 1 if any of the times is 2 seconds or more.
"""

import argparse
import asyncio
import random
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import psutil

from shiftlab.teaching.classroom.records import Answer, GivenMark, Mark, Student
from shiftlab.teaching.classroom.store import ClassStore
from tests.application import application
from tests.serving import serve
from tests.teaching.courses.lists import Taught, table

LIMIT_SECONDS, QUESTIONS = 2, 8
LESSON = "# Homework\n" + "".join(
    f"\n## Step {n}\n\nAdd.\n\n### What is {n} and 20? `answer {n + 20}`\n"
    for n in range(1, QUESTIONS + 1)
)


def canvas_list(students):
    rows = (f'"Student {n}, A",{n},{n:07},s{n},Monday,5.00' for n in range(1, students + 1))
    return "\n".join(["Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1)", *rows])


async def answer_all(store, code, students):
    draw, now, ids = random.Random(code), time.time(), range(1, students + 1)
    await asyncio.gather(*(store.add_student(code, Student(id, "", None)) for id in ids))
    for step in range(1, QUESTIONS + 1):
        rights = {id: draw.random() < 0.7 for id in ids}
        answers = {id: Answer(step + 20 * r, now, True, Mark(r, "")) for id, r in rights.items()}
        await asyncio.gather(*(store.put_answer(code, id, (step, 1), answers[id]) for id in ids))
    given = GivenMark(0.5, "Half of it is right.", None, now)
    await asyncio.gather(*(store.put_mark(code, id, 1, given) for id in ids))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--classes", type=int, default=10)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        with application(folder) as app, app.as_lecturer() as lecturer:
            course = Taught.start(lecturer, None, canvas_list(given.students))
            codes = [course.homework(LESSON).code for _class in range(given.classes)]
            key = app.lecturer_key
        with closing(ClassStore(Path(folder))) as store:
            for code in codes:
                asyncio.run(answer_all(store, code, given.students))
        with serve(folder, "--workers", 1) as server, server.http() as http:

            def timed(path):
                start, used = time.perf_counter(), sum(process.cpu_times()[:2])
                reply = http.get(course.url(path), headers={"authorization": f"Bearer {key}"})
                seconds = time.perf_counter() - start, sum(process.cpu_times()[:2]) - used
                return seconds, reply.raise_for_status().content

            process = psutil.Process(server.process.pid)
            first, content = timed("/grades.csv")
            rows = table(content)[2:]
            assert len(rows) == given.students
            assert all(len(row) == 5 + given.classes and all(row) for row in rows)
            times = {"grades.csv, just after a start": first}
            for path in "/grades.csv", "/grades.xlsx", "":
                repeats = zip(*(timed(path)[0] for _repeat in range(5)), strict=True)
                times[f"{path[1:] or 'the overview'}, median of 5"] = tuple(map(median, repeats))
    for name, (waited, used) in times.items():
        print(f"{name}: {waited:.2f} s, and {used:.2f} s of the server's CPU")
    sys.exit(max(waited for waited, _used in times.values()) >= LIMIT_SECONDS)


if __name__ == "__main__":
    main()
