"""A real nginx on loopback, with the configuration that the docs show."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.serving import KEY, eventually, serve

GUIDE = Path(__file__).parents[1] / "docs/operate/README.md"
PREFIX, UPSTREAM = "/shiftlab", "http://127.0.0.1:8000"
# One process, which stays this user, and which writes to its own folder alone.
AROUND = """
daemon off; master_process off; pid nginx.pid; error_log nginx.log; events {}
http {
    access_log nginx.log;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server { listen 127.0.0.1:%d; location / { return 404; } %s }
}
"""


def _program():
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    return program


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def proxying(folder, port, upstream):
    [location] = re.findall(r"```nginx\n(.*?)```", GUIDE.read_text("utf-8"), re.S)
    assert UPSTREAM in location
    (folder / "nginx.conf").write_text(AROUND % (port, location.replace(UPSTREAM, upstream)))
    with (folder / "nginx.log").open("a") as log:
        process = subprocess.Popen([_program(), "-p", folder, "-c", "nginx.conf"], stderr=log)

    def listening():
        assert process.poll() is None, (folder / "nginx.log").read_text()
        return (folder / "nginx.pid").exists()  # written once the port is open

    try:
        eventually(listening)
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def behind_nginx(folder):
    """Yields a server with an access key, and the origin at which nginx serves it under PREFIX."""
    port = free_port()
    origin = f"http://127.0.0.1:{port}"
    with (
        serve(folder / "data", "--public-url", origin + PREFIX, "--access-key", KEY) as server,
        proxying(folder, port, server.url),
    ):
        yield server, origin
        assert "Traceback" not in server.log
