"""A real server with an empty data folder, on loopback."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from tests.serving import COMMAND, Server
from tests.serving import serve as serve_from


@contextmanager
def serve(*flags: str, warm: bool = False, python: str | None = None) -> Iterator[Server]:
    """Two workers unless `flags` say otherwise. The server has `.url` and `.http()`.

    `python` is the interpreter of another checkout's environment, whose server is then started.
    """
    command = [python, "-m", "shiftlab"] if python else COMMAND
    with (
        tempfile.TemporaryDirectory() as folder,
        serve_from(folder, *flags, warm=warm, command=command) as server,
    ):
        yield server
