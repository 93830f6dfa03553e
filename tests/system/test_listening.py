"""The server goes on accepting connections, on every address that it advertises."""

import select
import socket
import struct
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil
import pytest

from shiftlab.data.tables import MAX_BYTES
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


def test_unfinished_uploads_hold_a_bounded_memory_until_they_are_dropped(tmp_path):
    with serve(tmp_path) as server, server.http() as http:
        line = "POST /api/v1/datasets?kind=texts HTTP/1.1"
        head = f"{line}\r\nHost: 127.0.0.1\r\nContent-Length: {MAX_BYTES}"
        with ExitStack() as stack:
            address = ("127.0.0.1", server.port)
            senders = [stack.enter_context(socket.create_connection(address)) for _ in range(6)]
            for sender in senders:
                sender.sendall(f"{head}\r\n\r\n".encode() + bytes(MAX_BYTES - 1))
            answered, _, _ = select.select(senders, [], [], 30)
            assert answered[0].recv(4096).startswith(b"HTTP/1.1 429")
            assert http.get("/healthz").status_code == 200
        table = "model,id,ood\nA,76.1,63.2\nB,81.2,70\n"
        path = "/api/v1/datasets?kind=accuracies"
        eventually(lambda: http.post(path, content=table).is_success, 30)
        assert "Traceback" not in server.log


def test_a_server_open_to_the_network_links_to_an_address_others_can_open(tmp_path):
    with serve(tmp_path, "--host", "0.0.0.0") as server, server.http() as http:
        path = "/api/v1/experiments/sample-size/runs"
        small = {"repeats": 1, "sizes": [20], "steps": 5}
        theirs = f"http://{lan_address()}:{server.port}/"
        assert http.post(path, json=small).json()["url"].startswith(theirs)
        assert not theirs.startswith(("http://127.", "http://0."))
        assert theirs in server.log
        by_name = http.post(path, json=small, headers={"host": "podium.test:8000"})
        assert by_name.json()["url"].startswith("http://podium.test:8000/r/")
