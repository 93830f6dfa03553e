"""The data folder is its owner's alone, and has one server."""

from pathlib import Path

from shiftlab.client.local import local_client
from shiftlab.data.datasets import Datasets
from shiftlab.data.public.embeddings import EmbeddingStore
from shiftlab.settings import server_settings
from tests.commands import run_command
from tests.data.test_folder import loosen, open_to_others
from tests.serving import serve
from tests.teaching.lessons.sample import SAMPLE

SAMPLES = Path(__file__).parents[2] / "static" / "samples"


def test_what_is_stored_is_private_and_older_files_are_tightened_at_start(tmp_path, mirror):
    folder = tmp_path / "new" / "data"
    with serve(folder) as server, server.http() as http:
        http.post("/api/v1/lessons", content=SAMPLE).raise_for_status()
        Datasets(folder, str(mirror)).fetch("real_reviews")
        table = (SAMPLES / "accuracies.csv").read_bytes()
        http.post("/api/v1/datasets?kind=accuracies", content=table).raise_for_status()
        EmbeddingStore(folder).get(["a text"], str.encode)
        assert (folder / "classes.db-wal").exists()
        assert open_to_others(folder.parent) == []
        server.process.kill()
    loosen(folder)
    with serve(folder):
        assert open_to_others(folder) == []


def test_a_second_server_is_refused_until_the_first_dies_even_if_its_workers_live(tmp_path):
    with serve(tmp_path) as first:
        second = run_command("serve", "--no-browser", "--port", 0, "--data-dir", tmp_path)
        assert (second.returncode, second.stdout) == (1, "")
        assert f"Another Shiftlab server is using the data folder {tmp_path}" in second.stderr
        run_command("prune", "--data-dir", tmp_path).check_returncode()
        children = first.children()
        try:
            for child in children:
                child.suspend()
            first.process.kill()
            with serve(tmp_path) as third, third.http() as http:
                assert http.get("/healthz").status_code == 200
        finally:
            for child in children:
                child.kill()


def test_a_script_and_a_server_that_comes_and_goes_see_the_same_class(tmp_path):
    with local_client(server_settings(data_dir=tmp_path, workers=1)) as script:
        course = script.start_class("digits")
        course.go_to(2)
        with serve(tmp_path, "--access-key", "sesame") as server, server.http() as http:
            place, host = f"/api/v1/classes/{course.code}", {"shiftlab-host": course.host_key}
            assert http.get(place, headers=host).json()["step"] == 2
            http.post(f"{place}/students", json={}).raise_for_status()
            course.go_to(3)
            assert http.get(place, headers=host).json()["step"] == 3
            assert len(course.students()) == 1
            assert script.start_class("digits").host_url.startswith(server.url)
            assert script.run("sample-size", repeats=1, sizes=[20], steps=10).rows
        assert (course.state()["step"], len(course.students())) == (3, 1)
