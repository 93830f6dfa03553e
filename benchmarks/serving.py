"""A real server with an empty data folder, on loopback."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from tests.serving import COMMAND, Server
from tests.serving import serve as serve_from


@contextmanager
def serve(*flags: str, warm: bool = False) -> Iterator[Server]:
    """Two workers unless `flags` say otherwise. The server has `.url` and `.http()`."""
    with (
        tempfile.TemporaryDirectory() as folder,
        serve_from(folder, *flags, warm=warm, command=COMMAND) as server,
    ):
        yield server
