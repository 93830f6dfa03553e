"""Embeddings that have been computed, shared by all the workers on the server's machine.

They can be computed again, so a store that cannot be read or written only costs time.
"""

import json
import logging
import random
import socket
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

FILE = "embeddings.db"
MOST_KEPT = 100_000  # That many take about 100 MB.
CHUNK = 32

_TABLE = "CREATE TABLE IF NOT EXISTS embeddings (key TEXT PRIMARY KEY, vector BLOB NOT NULL)"
_READ = "SELECT key, vector FROM embeddings WHERE key IN (SELECT value FROM json_each(?))"
_EVICT = "DELETE FROM embeddings WHERE rowid <= (SELECT max(rowid) FROM embeddings) - ?"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EmbeddingStore:
    """`folder` is the data folder of the server on the machine `host`."""

    folder: Path
    host: str = field(default_factory=socket.gethostname)

    def get(self, keys: Sequence[str], compute: Callable[[str], bytes]) -> list[bytes]:
        """Returns each key's vector, and computes and keeps those that are not here yet."""
        distinct = sorted(set(keys))
        chunks = [distinct[start : start + CHUNK] for start in range(0, len(distinct), CHUNK)]
        # Workers often need the same texts at once. In different orders, they divide the work.
        random.shuffle(chunks)
        found: dict[str, bytes] = {}
        with self._opened() as db:
            for chunk in chunks:
                with suppress(sqlite3.Error):
                    found.update(db.execute(_READ, [json.dumps(chunk)]))
                if new := {key: compute(key) for key in chunk if key not in found}:
                    found |= new
                    _keep(db, new)
        return [found[key] for key in keys]

    def clear(self) -> None:
        """Deleting the files needs no room on the disk. A worker makes them again."""
        for name in FILE, f"{FILE}-journal":
            (self.folder / name).unlink(missing_ok=True)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        db = self._connect() if self.host == socket.gethostname() else None
        if db is None:
            yield _private_database()
        else:
            with closing(db):
                yield db

    def _connect(self) -> sqlite3.Connection | None:
        db = None
        try:
            (self.folder / FILE).touch(mode=0o600)
            db = sqlite3.connect(self.folder / FILE, timeout=10)
            db.execute(_TABLE)
        except (OSError, sqlite3.Error) as error:
            log.warning("%s cannot be used, so this worker keeps its own: %s", FILE, error)
            if db:
                db.close()
            return None
        return db


@cache
def _private_database() -> sqlite3.Connection:
    """SQLite keeps a database without a name in a temporary file, which goes with the process."""
    db = sqlite3.connect("", check_same_thread=False)
    db.execute(_TABLE)
    return db


def _keep(db: sqlite3.Connection, vectors: dict[str, bytes]) -> None:
    with suppress(sqlite3.Error), db:
        db.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", vectors.items())
        db.execute(_EVICT, [MOST_KEPT])
