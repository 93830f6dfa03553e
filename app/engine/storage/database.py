"""One SQLite file with a schema version, used from one thread of its own."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import ParamSpec, TypeVar

from ...data.folder import make_private_file, make_private_folder, unusable
from ...errors import ShiftlabError

P = ParamSpec("P")
R = TypeVar("R")


class DiskFull(ShiftlabError):
    """A database could not be opened, because there is no room for its log."""


def _lacks_room(error: Exception) -> bool:
    # SQLite reports a full disk as an I/O error while it extends the index of its log.
    names = "SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_WRITE"
    return getattr(error, "sqlite_errorname", None) in names


class Database:
    """All methods block, so the server calls them through `submit`."""

    def __init__(self, path: Path, migrations: list[str], *, durable: bool) -> None:
        """`migrations[n]` takes the schema from version n to n + 1, so only append to the list.

        A `durable` database waits for the disk at each commit, and so survives a power cut.
        """
        try:
            make_private_folder(path.parent)
            # SQLite gives its log and the log's index the mode of the database.
            make_private_file(path)
            self.db = sqlite3.connect(path, 10, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise _unusable(path, error) from None
        try:
            self._prepare(path, migrations, durable)
        except (ShiftlabError, sqlite3.Error) as error:
            self.db.close()
            if isinstance(error, ShiftlabError):
                raise
            raise _unusable(path, error) from error
        self._thread = ThreadPoolExecutor(1, f"shiftlab-{path.stem}")

    def _prepare(self, path: Path, migrations: list[str], durable: bool) -> None:
        if (version := self.pragma("user_version")) > len(migrations):
            raise ShiftlabError(
                f"{path} was written by a newer Shiftlab (format {version}; this one reads up to "
                f"{len(migrations)}). Upgrade Shiftlab, or choose another --data-dir."
            )
        # On macOS, a plain fsync leaves the data in the drive's own cache.
        self.db.execute("PRAGMA fullfsync = ON")
        self.db.execute("PRAGMA journal_mode = WAL")
        self.db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        self.db.execute("PRAGMA journal_size_limit = 8000000")
        # Debian's SQLite overwrites what is deleted, and so logs as many bytes as it frees.
        self.db.execute("PRAGMA secure_delete = FAST")
        with self.db:
            # Taking the write lock reveals a read-only store at once. It also makes a second
            # process that starts at the same moment wait until the migrations are done.
            self.db.execute("BEGIN IMMEDIATE")
            for version in range(self.pragma("user_version"), len(migrations)):
                for statement in migrations[version].split(";"):
                    self.db.execute(statement)
                self.db.execute(f"PRAGMA user_version = {version + 1}")

    def pragma(self, name: str) -> int:
        return int(self.db.execute(f"PRAGMA {name}").fetchone()[0])

    def size(self) -> int:
        """Return the bytes in use. Free pages do not count, since SQLite fills them first."""
        pages = self.pragma("page_count") - self.pragma("freelist_count")
        return pages * self.pragma("page_size")

    def shrink(self) -> bool:
        """Give free pages back to the disk, if it has room for a copy of the others meanwhile."""
        try:
            self.db.execute("VACUUM")
        except sqlite3.OperationalError as error:
            if not _lacks_room(error):
                raise
            return False
        finally:
            self.empty_log()
        return True

    def empty_log(self) -> None:
        """Move the write-ahead log into the database, and give the log's room back to the disk."""
        self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def submit(
        self, method: Callable[P, R], *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[R]:
        """Call `method` in the database's thread, after every call that was submitted earlier."""
        return asyncio.wrap_future(self._thread.submit(method, *args, **kwargs))

    def close(self) -> None:
        self._thread.shutdown()
        self.db.close()


def _unusable(path: Path, error: Exception) -> ShiftlabError:
    if _lacks_room(error):
        return DiskFull(
            f"The disk of the data folder {path.parent} is full. Make room with “shiftlab prune”."
        )
    reason = error.strerror if isinstance(error, OSError) else f"{path.name}: {error}"
    return unusable(path.parent, reason)
