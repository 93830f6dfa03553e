"""Scores, models and replays by key. All of them can be made again, so they may be evicted."""

import json
import logging
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from .database import Database

FILE = "trials.db"
MIGRATIONS = [
    # The times of last use have their own table, so that a cache hit does not rewrite the weights.
    """
    CREATE TABLE trials (key TEXT PRIMARY KEY, record TEXT NOT NULL, weights BLOB NOT NULL);
    CREATE TABLE uses (key TEXT PRIMARY KEY, used REAL NOT NULL) WITHOUT ROWID;
    CREATE INDEX uses_by_time ON uses (used)
    """
]
KEY_IN_LIST = "key IN (SELECT value FROM json_each(?))"
COUNT_MODELS = "SELECT count(*) FROM trials WHERE length(weights)"

log = logging.getLogger(__name__)


class Cached(NamedTuple):
    """A trial's scores or a replay is a JSON `record`, and a model is its `weights`."""

    record: str = ""
    weights: bytes = b""


@contextmanager
def _tolerating_full_disk() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        log.warning("The trial cache could not be written: %s", error)


class TrialCache(Database):
    def __init__(self, folder: Path, capacity: int) -> None:
        super().__init__(folder / FILE, MIGRATIONS, durable=False)
        self._capacity = capacity

    def records(self, keys: Collection[str]) -> dict[str, str]:
        return self._read("record", keys)

    def weights(self, keys: Collection[str]) -> dict[str, bytes]:
        return self._read("weights", keys)

    def _read(self, column: str, keys: Collection[str]) -> dict[str, Any]:
        query = f"SELECT key, {column} FROM trials WHERE {KEY_IN_LIST}"
        if found := dict(self.db.execute(query, [json.dumps(list(keys))])):
            self.mark_used(found, time.time())
        return found

    def mark_used(self, keys: Collection[str], when: float) -> None:
        """Note a use at this Unix time. One in the future keeps what is cached until that time."""
        update = f"UPDATE uses SET used = max(used, ?) WHERE {KEY_IN_LIST}"
        with _tolerating_full_disk():
            self.db.execute(update, [when, json.dumps(list(keys))])

    def put(self, values: Mapping[str, Cached]) -> None:
        """Cache these values. On a full disk they are left out, which does their runs no harm."""
        with _tolerating_full_disk(), self.db:
            self.db.execute("BEGIN IMMEDIATE")
            rows = [(key, *cached) for key, cached in values.items()]
            self.db.executemany("REPLACE INTO trials VALUES (?, ?, ?)", rows)
            uses = [(key, time.time()) for key in values]
            self.db.executemany("REPLACE INTO uses VALUES (?, ?)", uses)
            while self.size() > self._capacity and self._evict_oldest():
                pass

    def _evict_oldest(self) -> bool:
        oldest = self.db.execute("SELECT key FROM uses ORDER BY used LIMIT 1").fetchone()
        if oldest:
            self.db.execute("DELETE FROM trials WHERE key = ?", oldest)
            self.db.execute("DELETE FROM uses WHERE key = ?", oldest)
        return bool(oldest)

    def count(self) -> int:
        return int(self.db.execute(COUNT_MODELS).fetchone()[0])

    def clear(self) -> None:
        # A checkpoint before `shrink` would spend the last free room on models that are deleted.
        pages = self.pragma("wal_autocheckpoint")
        self.db.execute("PRAGMA wal_autocheckpoint = 0")
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            self.db.execute("DELETE FROM trials")
            self.db.execute("DELETE FROM uses")
        self.shrink()
        self.db.execute(f"PRAGMA wal_autocheckpoint = {pages}")


def delete_unused_cache(folder: Path) -> int:
    """Delete the cache's files, which takes no room, and return how many models they held.

    A cache that a server has open, or that this version cannot read, is left as it is.
    """
    path = folder / FILE
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", timeout=0, uri=True)) as db:
            # In this mode SQLite locks others out, and keeps the index of its log in memory.
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            if db.execute("PRAGMA user_version").fetchone()[0] > len(MIGRATIONS):
                return 0
            (count,) = db.execute(COUNT_MODELS).fetchone()
        for suffix in ("", "-wal", "-shm"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
    except (sqlite3.Error, OSError):
        return 0
    return int(count)
