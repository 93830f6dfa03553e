"""The command and the client in an interpreter of their own."""

import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import pytest

from shiftlab import Client
from tests.commands import run_command
from tests.proxies import listening
from tests.serving import environment


@pytest.mark.parametrize(
    ("status", "offline", "reason"),
    [(403, "0", "turned down"), (404, "0", "it is not there"), (404, "1", "HF_HUB_OFFLINE is set")],
)
def test_what_the_hub_said_is_not_reported_as_a_failed_connection(
    tmp_path, status, offline, reason
):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(status)

    with listening(Hub) as hub:
        env = {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": offline, "no_proxy": "*"}
        done = run_command("data", "fetch", "pretrained", "--data-dir", tmp_path, **env)
    assert done.returncode == 1
    assert reason in done.stderr


SMALL = {"repeats": 2, "sizes": [20, 40], "steps": 30}


@pytest.mark.parametrize(
    "call",
    ["run = go()", "async def cell(): return go()\nrun = asyncio.run(cell())"],
    ids=["unguarded script", "inside an event loop"],
)
def test_run_needs_no_server_gives_the_same_rows_and_exits_quietly(server, tmp_path, call):
    script = tmp_path / "script.py"
    script.write_text(
        f"import asyncio, shiftlab\ngo = lambda: shiftlab.run('sample-size', **{SMALL})\n{call}\n"
        "assert run.figure.data and run.probe(0) and go() == run\nprint(run.rows)"
    )
    env = environment(SHIFTLAB_DATA_DIR=tmp_path)
    done = subprocess.run(
        [sys.executable, script], env=env, capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stderr) == (0, "")
    with Client(server.url) as client:
        assert done.stdout == f"{client.run('sample-size', **SMALL).rows}\n"
