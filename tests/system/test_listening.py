"""The server goes on accepting connections, on every address that it advertises."""

import socket
import struct
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil
import pytest

from shiftlab.web.http.lan_address import lan_address
from tests.serving import eventually, serve


def test_on_windows_a_phone_that_resets_its_connection_early_does_not_stop_the_server(tmp_path):
    command = [sys.executable, Path(__file__).with_name("proactor.py")]
    with serve(tmp_path, command=command) as server, server.http() as http:
        process = psutil.Process(server.process.pid)
        process.suspend()
        try:
            eventually(lambda: process.status() == psutil.STATUS_STOPPED)
            for _ in range(3):
                with socket.create_connection(("127.0.0.1", server.port)) as phone:
                    phone.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        finally:
            process.resume()
        assert http.get("/healthz").json()["status"] == "ok"
        assert "Traceback" not in server.log


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="this Python has no prlimit")
def test_a_server_that_ran_out_of_open_files_accepts_again_once_some_are_closed(tmp_path):
    with serve(tmp_path) as server, server.http() as http:
        process = psutil.Process(server.process.pid)
        limit = process.num_fds() + 10
        process.rlimit(psutil.RLIMIT_NOFILE, (limit, limit))
        with ExitStack() as crowd:
            for _ in range(15):
                crowd.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            eventually(lambda: "New connections have to wait" in server.log)
        assert http.get("/healthz").json()["status"] == "ok"


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="this machine has no IPv6")
def test_the_unspecified_ipv6_address_listens_on_ipv4_too(tmp_path):
    with serve(tmp_path, "--host", "::") as server:
        assert f"Others can open http://{lan_address()}:{server.port}/" in server.log
        for host in ("[::1]", "127.0.0.1"):
            answer = httpx.get(f"http://{host}:{server.port}/healthz", trust_env=False)
            assert answer.status_code == 200
