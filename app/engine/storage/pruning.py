"""Making room in the data folder, even when its disk has none left.

SQLite has to write before it can delete: to its log, and to the log's index as soon as a database
is opened. A server therefore sets a small reserve file aside, which pruning deletes first.
"""

import os
import shutil
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from ...data.folder import make_private_file
from ...data.uploads.owners import Owners
from ...errors import ShiftlabError
from ...settings import MEGABYTE, ServerSettings
from .database import DiskFull
from .storage import Storage
from .trial_cache import delete_unused_cache

RESERVE_FILE = "reserve"
# Emptying the trial cache writes about a thousandth of its size to the log.
RESERVE_BYTES = MEGABYTE

Spare = Callable[[], Collection[str]]


@dataclass(frozen=True)
class Pruned:
    """What was removed, and the bytes that runs and uploads still take.

    shrunk: whether the room of the removed runs went back to the disk. If not, new runs use it.
    """

    models: int
    runs: int
    uploads: int
    bytes_used: int
    shrunk: bool


def set_reserve_aside(folder: Path, leaving: int = RESERVE_BYTES) -> None:
    """Fill the reserve file up, as far as that leaves `leaving` bytes free for the logs."""
    with suppress(OSError):
        make_private_file(folder / RESERVE_FILE)
        with (folder / RESERVE_FILE).open("ab") as reserve:
            size = min(RESERVE_BYTES - reserve.tell(), shutil.disk_usage(folder).free - leaving)
            # A file system that compresses would store zeros in no room at all.
            reserve.write(os.urandom(max(size, 0)))


def prune(
    settings: ServerSettings, before: float, *, dry_run: bool = False, spare: Spare = set
) -> Pruned:
    """Remove cached models, failed runs, and runs and uploads stored before a Unix time.

    spare: gives the ids of the runs and uploads that stay whatever their age. It is called once
        there is room to open a database.
    """
    folder, had_reserve = settings.data_dir, False
    with suppress(OSError):
        (folder / RESERVE_FILE).unlink()
        had_reserve = True
    try:
        return _prune(settings, before, dry_run, spare)
    except (DiskFull, sqlite3.OperationalError) as error:
        raise ShiftlabError(
            f"Cannot prune {folder} ({error.__cause__ or error}). If its disk is full, stop the "
            "server or delete a few megabytes of other files, and prune again."
        ) from None
    finally:
        if had_reserve:
            # After a dry run the whole reserve is still needed, for the pruning that follows.
            set_reserve_aside(folder, leaving=0 if dry_run else RESERVE_BYTES)


def _prune(settings: ServerSettings, before: float, dry_run: bool, spare: Spare) -> Pruned:
    # Each step makes room for the next, which needs more.
    models = 0 if dry_run else delete_unused_cache(settings.data_dir)
    with closing(Storage(settings, {})) as storage:
        spared = spare()
        uploads, _bytes = storage.datasets.prune(before, dry_run, spared)
        if not dry_run:
            Owners(settings.data_dir).prune(storage.datasets.uploads.has)
        models += storage.trials.count()
        if not dry_run:
            storage.trials.clear()
        runs = storage.runs.prune(before, dry_run=dry_run, spared=spared)
        shrunk = dry_run or storage.runs.shrink()
        return Pruned(models, runs, uploads, storage.used(), shrunk)
