"""Pruning needs almost no free room, whatever SQLite's default for `secure_delete` is."""

import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from shiftlab.engine.storage.database import Database
from shiftlab.engine.storage.pruning import prune
from shiftlab.settings import ServerSettings
from tests.engine.storage.full_disk import SCENARIOS, open_storage, put_models, put_run

# The disk exists only for this command, and needs no privileges.
ON_A_SMALL_DISK = ["unshare", "-rm", "sh", "-ec", 'mount -t tmpfs -o size=20m tmpfs "$0"; "$@"']


def test_pruning_logs_a_small_part_of_what_it_frees(tmp_path, monkeypatch):
    def connect_as_on_debian(*args, connect=sqlite3.connect, **options):
        db = connect(*args, **options)
        db.execute("PRAGMA secure_delete = ON")
        return db

    monkeypatch.setattr(sqlite3, "connect", connect_as_on_debian)
    settings = ServerSettings(data_dir=tmp_path)
    with open_storage(settings) as storage:
        put_models(storage, 100)
        storage.runs.db.execute("PRAGMA synchronous = OFF")
        for id in range(1000):
            put_run(storage, str(id), "failed")

    logged, empty_log = [], Database.empty_log

    def measure(database):
        logged.append(sum(path.stat().st_size for path in tmp_path.glob("*-wal")))
        empty_log(database)

    monkeypatch.setattr(Database, "empty_log", measure)
    with open_storage(settings):  # This stands for a running server.
        pruned = prune(settings, 0)
    assert (pruned.models, pruned.runs, pruned.shrunk) == (100, 1000, True)
    assert max(logged) < 1_000_000
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 100_000


@pytest.mark.parametrize("scenario", [scenario.__name__ for scenario in SCENARIOS])
def test_pruning_makes_room_on_a_full_disk(tmp_path, scenario):
    mounting = [*ON_A_SMALL_DISK, tmp_path]
    if not shutil.which("unshare") or subprocess.run([*mounting, "true"]).returncode:
        pytest.skip("this machine does not let a user mount a disk in memory")
    script = [sys.executable, "-m", "tests.engine.storage.full_disk", tmp_path, scenario]
    done = subprocess.run(
        [*mounting, *script], cwd=Path(__file__).parents[3], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
