"""Pruning needs almost no free room, whatever SQLite's default for `secure_delete` is."""

import sqlite3

from shiftlab.engine.storage.database import Database
from shiftlab.engine.storage.pruning import prune
from shiftlab.settings import ServerSettings
from tests.engine.storage.full_disk import open_storage, put_models, put_run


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
