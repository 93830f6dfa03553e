"""Reading each file in a process of its own.

There it cannot hold the server's GIL, it can be stopped at a deadline, and its memory is given
back. The process gets a line of JSON and then the file. It answers with the archive, or with JSON
that says why there is none.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from ...errors import Refusal, SettingsError
from ...i18n import phrase, say
from .file import read_file
from .notes import Unreadable
from .options import Options

AT_ONCE = 2
MAX_WAITING = 14
MAX_SECONDS = 120.0
MAX_MEMORY = 600 * 2**20
RETRY_SECONDS = 5

BUSY = phrase("upload.busy", "The server is busy reading other files. Try again in a few seconds.")
TOO_DEMANDING = phrase(
    "upload.too_demanding",
    "This file takes too much time or memory to read. Save only the table that you need, as CSV.",
)
INTERRUPTED = phrase("upload.interrupted", "Reading the file was interrupted. Try again.")


class UploadError(SettingsError):
    """`members` are further members for the problem document, such as the file's columns."""

    def __init__(self, errors: dict[str, str], members: dict[str, object]) -> None:
        super().__init__(errors)
        self.members = members


def busy() -> Refusal:
    return Refusal(429, BUSY(), retry_after=RETRY_SECONDS)


class ReadingQueue:
    """A few files are read at a time, a few more wait, and the rest are turned away."""

    def __init__(self) -> None:
        self._admitted = threading.Semaphore(AT_ONCE + MAX_WAITING)
        self._reading = threading.Semaphore(AT_ONCE)

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not self._admitted.acquire(blocking=False):
            raise busy()
        try:
            with self._reading:
                yield
        finally:
            self._admitted.release()


def read_in_subprocess(id: str, data: bytes, options: Options) -> bytes:
    """Runs `read_file`. A fault is raised as a translated `UploadError`, or as a `Refusal`."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=json.dumps([id, asdict(options)]).encode() + b"\n" + data,
            capture_output=True,
            timeout=MAX_SECONDS,
            # Arrow's own allocator reserves more memory than the limit allows.
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"},
        )
    except subprocess.TimeoutExpired:
        raise Refusal(413, TOO_DEMANDING()) from None
    if done.returncode < 0:
        raise Refusal(503, INTERRUPTED())
    if done.returncode:
        raise RuntimeError(f"Reading an upload failed:\n{done.stderr.decode(errors='replace')}")
    if not done.stdout.startswith(b"{"):
        return done.stdout
    fault = json.loads(done.stdout)
    if fault["status"] != 422:
        raise Refusal(fault["status"], fault["messages"][0])
    text = " ".join(map(say, fault["messages"]))
    raise UploadError(dict.fromkeys(fault["settings"], text), fault["members"])


def _answer() -> bytes:
    id, options = json.loads(sys.stdin.buffer.readline())
    try:
        return read_file(id, sys.stdin.buffer.read(), Options(**options))
    except Unreadable as error:
        fault = error
    except MemoryError:
        fault = Unreadable(TOO_DEMANDING(), status=413)
    return json.dumps(vars(fault)).encode()


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(5)
    # Other systems lack this limit or do not enforce it.
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    sys.stdout.buffer.write(_answer())
