"""The data folder is its owner's alone, and has one server."""

from shiftlab.data.datasets import Datasets
from shiftlab.data.embeddings import EmbeddingStore
from shiftlab.data.folder import tighten
from shiftlab.runs.database import Database
from tests.lessons.sample import SAMPLE
from tests.serving import serve


def open_to_others(folder):
    return [path for path in [folder, *folder.rglob("*")] if path.stat().st_mode & 0o077]


def loosen(folder):
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)


def test_what_is_stored_is_private_and_older_files_are_tightened_at_start(tmp_path, mirror):
    folder = tmp_path / "new" / "data"
    with serve(folder) as server, server.http() as http:
        http.post("/api/v1/lessons", content=SAMPLE).raise_for_status()
        Datasets(folder, str(mirror)).fetch("real_reviews")
        EmbeddingStore(folder).get(["a text"], str.encode)
        assert (folder / "classes.db-wal").exists()
        assert open_to_others(folder.parent) == []
        server.process.kill()
    loosen(folder)
    with serve(folder):
        assert open_to_others(folder) == []


def test_the_users_own_files_in_the_data_folder_keep_their_modes(tmp_path):
    (tmp_path / "public").mkdir()
    for name in "runs.db", "notes.db", "public/index.html":
        (tmp_path / name).touch()
    loosen(tmp_path)
    tighten(tmp_path)
    theirs = {tmp_path / name for name in ("", "notes.db", "public", "public/index.html")}
    assert set(open_to_others(tmp_path)) == theirs


def test_a_commit_reaches_the_disk_itself_on_macos(tmp_path):
    database = Database(tmp_path / "any.db", [], durable=True)
    assert (database.pragma("fullfsync"), database.pragma("synchronous")) == (1, 2)
    database.close()
