"""A real server with an empty data folder, on loopback."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from shiftlab.data.datasets import Datasets
from shiftlab.settings import server_settings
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
        serve_from(folder, "--workers", 2, *flags, warm=warm, command=command) as server,
    ):
        yield server


def cpu_seconds(server: Server) -> tuple[float, float]:
    """What the web process has used so far, and what all its other processes have."""
    web = psutil.Process(server.process.pid).cpu_times()
    others = web.children_user + web.children_system
    for child in server.children():
        with suppress(psutil.NoSuchProcess):
            others += sum(child.cpu_times()[:2])
    return web.user + web.system, others


def provide(server: Server, *names: str) -> None:
    """These servers cannot download, so public sets reach them by way of the usual data folder."""
    settings = server_settings()
    usual = Datasets(settings.data_dir, settings.data_mirror, settings.model_dir)
    for name in names:
        usual.fetch(name)
        Datasets(server.data_dir, str(usual.folder / "public")).fetch(name)
