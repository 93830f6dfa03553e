"""The modes of the data folder's files."""

from itertools import chain

from shiftlab.data.folder import tighten
from shiftlab.data.public.files import LIBRARIES, PUBLIC_SETS
from shiftlab.engine.storage.database import Database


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


def open_to_others(folder):
    return [path for path in [folder, *folder.rglob("*")] if path.stat().st_mode & 0o077]


def loosen(folder):
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)


def test_every_public_file_counts_as_stored(tmp_path):
    for file in chain(*PUBLIC_SETS.values(), *LIBRARIES.values()):
        (path := tmp_path / "public" / file.path).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    loosen(tmp_path)
    tighten(tmp_path)
    assert open_to_others(tmp_path) == []
