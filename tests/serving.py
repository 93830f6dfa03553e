"""A real server in a process of its own, on a free loopback port."""

import re
import signal
import ssl
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from tests.commands import COMMAND, ForkedCommand, environment

__all__ = ["COMMAND", "KEY", "Server", "environment", "eventually", "serve"]

KEY = "the-access-key"  # of the `locked` server, and of the one behind nginx
# The servers speak plain http, and httpx would load every root certificate for each new client.
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def eventually(condition, seconds=120):
    """The first true value of `condition()`."""
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, f"{condition} never held"
        time.sleep(0.05)
    return value


@dataclass
class Server:
    url: str
    process: subprocess.Popen | ForkedCommand
    data_dir: Path
    log_path: Path

    @property
    def port(self):
        return httpx.URL(self.url).port

    @property
    def log(self):
        return self.log_path.read_text()

    @property
    def sign_in_link(self):
        return re.search(r"\S+/sign-in\?token=\S+", self.log)[0]

    @property
    def lecturer_key(self):
        return httpx.URL(self.sign_in_link).params["token"]

    def as_lecturer(self):
        return self.http(headers={"authorization": f"Bearer {self.lecturer_key}"})

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def workers(self):
        return [child for child in self.children() if "LokyProcess" in " ".join(child.cmdline())]

    def http(self, **options):
        return httpx.Client(base_url=self.url, timeout=120, verify=NO_CERTIFICATES, **options)


def _start(arguments, env, log_path, command, cwd):
    if command is None and cwd is None:
        log_path.touch()
        return ForkedCommand(arguments, env, log_path, log_path)
    with log_path.open("w") as log:
        return subprocess.Popen(
            [*(command or COMMAND), *map(str, arguments)],
            stdout=log,
            stderr=subprocess.STDOUT,
            env=env,
            cwd=cwd,
            start_new_session=True,
        )


@contextmanager
def serve(data_dir, *flags, env=None, warm=False, command=None, cwd=None):
    """Later flags override the defaults here: one worker and any free port.

    The server is forked with its modules already imported, unless `command` or `cwd` is given.
    """
    defaults = ["--no-browser", "--port", "0", *([] if warm else ["--no-warm"])]
    arguments = ["serve", "--data-dir", data_dir, *defaults, *flags]
    with tempfile.TemporaryDirectory() as scratch:
        log_path = Path(scratch) / "log"
        process = _start(arguments, environment(**env or {}), log_path, command, cwd)

        def address():
            assert process.poll() is None, log_path.read_text()
            return re.search(r"running at (\S+)/ ", log_path.read_text())

        try:
            yield Server(eventually(address)[1], process, Path(data_dir), log_path)
        finally:
            process.send_signal(signal.SIGTERM)
            try:
                process.wait(30)
            finally:
                process.kill()
                print(log_path.read_text(), end="", file=sys.stderr)
