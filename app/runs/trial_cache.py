"""Trained models by their trial's key. Anything here can be trained again, so it may be evicted."""

import json
import logging
import sqlite3
import time
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from .database import Database
from .worker import TrialResult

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

log = logging.getLogger(__name__)


class TrialCache(Database):
    def __init__(self, folder: Path, capacity: int) -> None:
        super().__init__(folder / FILE, MIGRATIONS, durable=False)
        self._capacity = capacity

    def records(self, keys: Collection[str]) -> dict[str, str]:
        key_list = json.dumps(list(keys))
        found = dict(
            self.db.execute(f"SELECT key, record FROM trials WHERE {KEY_IN_LIST}", [key_list])
        )
        try:
            self.db.execute(
                f"UPDATE uses SET used = ? WHERE {KEY_IN_LIST}", [time.time(), key_list]
            )
        except sqlite3.OperationalError as error:
            log.warning("The trial cache could not be written: %s", error)
        return found

    def get(self, key: str) -> TrialResult | None:
        """Return a cached result. Its `seconds` are zero, since nothing had to be trained."""
        query = "SELECT record, weights FROM trials WHERE key = ?"
        row = self.db.execute(query, [key]).fetchone()
        return TrialResult(row[0], row[1], seconds=0) if row else None

    def put(self, key: str, result: TrialResult) -> None:
        """Cache a result. On a full disk it is left out, which does its run no harm."""
        try:
            with self.db:
                self.db.execute("BEGIN IMMEDIATE")
                self.db.execute(
                    "REPLACE INTO trials VALUES (?, ?, ?)", [key, result.record, result.weights]
                )
                self.db.execute("REPLACE INTO uses VALUES (?, ?)", [key, time.time()])
                while self.size() > self._capacity and self._evict_oldest():
                    pass
        except sqlite3.OperationalError as error:
            log.warning("The trial cache could not be written: %s", error)

    def _evict_oldest(self) -> bool:
        oldest = self.db.execute("SELECT key FROM uses ORDER BY used LIMIT 1").fetchone()
        if oldest:
            self.db.execute("DELETE FROM trials WHERE key = ?", oldest)
            self.db.execute("DELETE FROM uses WHERE key = ?", oldest)
        return bool(oldest)

    def count(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM uses").fetchone()[0])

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
            (count,) = db.execute("SELECT count(*) FROM uses").fetchone()
        for suffix in ("", "-wal", "-shm"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
    except (sqlite3.Error, OSError):
        return 0
    return int(count)
