"""Reading files in a worker process.

There a file cannot hold the server's GIL, it can be stopped at a deadline, and its memory is given
back. A worker stays for a few seconds, since a file is often sent again with a correction.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ....errors import Refusal
from ....i18n import phrase
from ....processes.worker_process import WorkerLost, WorkerProcess
from .file import Reading, read_file
from .options import Options

AT_ONCE = 2
MAX_WAITING = 14
MAX_SECONDS = 120.0
MAX_MEMORY = 600 * 2**20
RETRY_SECONDS = 5
IDLE_SECONDS = 10
# After a file with more rows or more bytes than these, the worker ends at once to free its memory.
SMALL_ROWS, SMALL_BYTES = 5000, 2**20

BUSY = phrase("upload.busy", "The server is busy reading other files. Try again in a few seconds.")
TOO_DEMANDING = phrase(
    "upload.too_demanding",
    "This file takes too much time or memory to read. Save only the table that you need, as CSV.",
)
INTERRUPTED = phrase("upload.interrupted", "Reading the file was interrupted. Try again.")

# Each idle worker has the timer that will end its process. The last is used next.
_idle: list[tuple[WorkerProcess, threading.Timer]] = []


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


def read_in_worker(data: bytes, options: Options) -> Reading:
    """Runs `read_file`. A file that is past a limit on its size or its cost raises `Refusal`."""
    try:
        worker, timer = _idle.pop()
        timer.cancel()
    except IndexError:
        worker = WorkerProcess()
    stay = 0
    try:
        outcome, answer = worker.call_and_wait(_read, (data, options), MAX_SECONDS)
        if outcome != "done":
            raise RuntimeError(f"Reading an upload failed: {answer}")
        reading: Reading | None = answer
        if reading is None:
            raise Refusal(413, TOO_DEMANDING())
        if reading.fault and reading.fault.status != 422:
            raise Refusal(reading.fault.status, reading.fault.messages[0])
        if len(data) <= SMALL_BYTES and (
            not reading.upload or reading.upload.row_count <= SMALL_ROWS
        ):
            stay = IDLE_SECONDS
        return reading
    except TimeoutError:
        raise Refusal(413, TOO_DEMANDING()) from None
    except WorkerLost:
        raise Refusal(503, INTERRUPTED()) from None
    finally:
        timer = threading.Timer(stay, _retire, [worker])
        timer.daemon = True
        timer.start()
        _idle.append((worker, timer))


def stop_idle_workers() -> None:
    while _idle:
        worker, timer = _idle.pop()
        timer.cancel()
        worker.stop()


def _retire(worker: WorkerProcess) -> None:
    # Once Python is exiting, a worker's thread takes no more work.
    with suppress(RuntimeError):
        worker.retire()


def _read(job: tuple[bytes, Options]) -> Reading | None:
    """This runs in the worker. None says that the memory ran out."""
    # Arrow's own allocator reserves more memory than the limit allows.
    os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"
    # Other systems lack this limit or do not enforce it.
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    try:
        return read_file(*job)
    except MemoryError:
        return None
