"""The data folder as a whole: it is its owner's alone, and has one server at a time."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import ShiftlabError

LOCK_FILE = "server.lock"
_ID = "[0-9a-f]" * 32
# What Shiftlab stores. The folder is any that the user names, so it may hold their files too.
STORED = (
    *(f"{name}.db*" for name in ("runs", "trials", "classes", "embeddings")),
    *("uploads.key*", "lecturer.key*", "commands.json*", "paces.json*", "reserve", LOCK_FILE),
    *("uploads/*.zip", "uploads/*.part", f"owners/{_ID}", f"owners/{_ID}/*"),
    *(f"public/{name}/**/*" for name in ("timm", "openclip", "sentiment", "heart", "pretrained")),
    *("public/pyodide/*", "public/plotly/*"),
)


class FolderInUse(ShiftlabError):
    """Another process is the data folder's server."""


def unusable(folder: Path, reason: str | None) -> ShiftlabError:
    return ShiftlabError(
        f"Cannot use the data folder {folder} ({reason}). Choose another with --data-dir."
    )


def make_private_folder(folder: Path) -> None:
    """`Path.mkdir` would give its mode to the last folder only."""
    if not folder.parent.exists() and folder.parent != folder:
        make_private_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)


def make_private_file(path: Path) -> None:
    """A file that exists is not opened, since closing it would drop SQLite's locks on it."""
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)


def tighten(folder: Path) -> None:
    """Take other users' rights from what is stored, and from each folder that holds only that."""
    with suppress(OSError):  # Whoever opens the store next says what is wrong with the folder.
        ours = {path for pattern in STORED for path in folder.glob(pattern)}
        # The names in these are secret ids, whatever a file manager has put beside them.
        ours |= {folder / "uploads", folder / "owners"}
        for each in [*folder.glob("public/*/"), folder / "public", folder]:
            with suppress(OSError):
                if ours.issuperset(each.iterdir()):
                    ours.add(each)
        for path in ours:
            with suppress(OSError):  # It has just been removed, or its disk keeps no modes.
                if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
                    path.chmod(mode & ~0o077)


if sys.platform == "win32":
    import msvcrt

    def _open_lock(folder: Path) -> int:
        return os.open(folder / LOCK_FILE, os.O_RDWR | os.O_CREAT)

    def _take_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _open_lock(folder: Path) -> int:
        """The lock is on the folder itself, so there is no file to delete or to find room for."""
        return os.open(folder, os.O_RDONLY)

    def _take_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def sole_server(folder: Path, patience: float = 0) -> Iterator[None]:
    """Be the folder's one server, or raise `FolderInUse` after `patience` seconds.

    The system frees the lock when this process ends in any way, and no worker inherits it.
    """
    deadline = time.monotonic() + patience
    try:
        make_private_folder(folder)
        descriptor = _open_lock(folder)
    except OSError as error:
        raise unusable(folder, error.strerror) from None
    try:
        while not _try_lock(descriptor, folder):
            if time.monotonic() >= deadline:
                raise FolderInUse(
                    f"Another Shiftlab server is using the data folder {folder}. Use that one, "
                    "stop it, or choose another folder with --data-dir."
                )
            time.sleep(0.05)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int, folder: Path) -> bool:
    """Try to take the lock, and say whether this process now has it."""
    try:
        _take_lock(descriptor)
    except (BlockingIOError, PermissionError):
        return False
    except OSError as error:
        raise unusable(folder, error.strerror) from None
    return True
