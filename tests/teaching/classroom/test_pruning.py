"""What `shiftlab prune` leaves of classes, and of what they need."""

import os
import time
from contextlib import closing

from shiftlab.teaching.classroom.store import ClassStore
from tests.application import application, call_command
from tests.serving import eventually
from tests.teaching.classroom.hall import (
    API,
    LESSON,
    own_run,
    start,
    upload,
)

TABLE = "model,id,ood\n" + "".join(f"m{n},0.{n + 4},0.{n + 2}\n" for n in range(4))


ON_A_TABLE = "# {0}\n\n## A table\n\nLook.\n\n```step\nlink: /lab/model-table?dataset={0}\n```\n"


def test_prune_spares_a_class_that_a_student_has_just_joined(tmp_path):
    with application(tmp_path) as app, app.http() as http:
        idle, joined = start(http), start(http)
        before = time.time()
        joined.join()
        with closing(ClassStore(tmp_path)) as store:
            assert store.prune(before, dry_run=False) == {idle.code}


def test_prune_spares_what_a_class_or_a_lesson_needs_and_removes_classes_only_when_told(tmp_path):
    def prune(*flags):
        done = call_command("prune", "--data-dir", tmp_path, "--older-than", *flags)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def table(more):
        content = f"{TABLE}{more},0.9,0.8\n"
        return http.post(f"{API}/datasets?kind=accuracies", content=content).json()["id"]

    def uploads():
        return {path.stem for path in tmp_path.glob("uploads/*.zip")}

    with application(tmp_path) as app, app.http() as http:
        lesson, tables = upload(http), [table(name) for name in ("class", "lesson", "nobody")]
        homework = start(http, lesson, "homework")
        start(http, f"/lab/model-table?dataset={tables[0]}&view.controls=")
        seed = homework.join().about["seed"]
        needed = [own_run(http)["id"], own_run(http, [320], seed=seed)["id"]]
        unneeded = own_run(http, steps=10)["id"]
        upload(http, LESSON.replace("A sample", "An old lesson"))
        recent = upload(http, ON_A_TABLE.format(tables[1]))
        # Of the uploads, this lesson alone is newer than the pruning that follows.
        os.utime(tmp_path / "uploads" / f"{recent}.zip", (time.time() + 3600,) * 2)

        assert "1 runs and 2 uploads" in prune(0)
        assert uploads() == {lesson, recent, *tables[:2]}
        eventually(lambda: http.get(f"{API}/runs/{unneeded}").status_code == 404)
        assert [http.get(f"{API}/runs/{id}").status_code for id in needed] == [200, 200]

        assert "2 runs and 2 uploads.\nRemoved 2 classes" in prune(0, "--classes")
        assert uploads() == {recent, tables[1]}
        eventually(lambda: homework.ask("GET").status_code == 404)
