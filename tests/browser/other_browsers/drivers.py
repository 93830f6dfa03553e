"""Drive the system's own Firefox and WebKit, which Playwright cannot.

Both take WebDriver's commands: WebKit over HTTP, and Firefox over its Marionette socket, which
spares the tests a geckodriver.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.serving import eventually

SECONDS = 180
# Without names, Firefox can reach nothing but the test's own server.
FIREFOX_PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0}


class Driver:
    """`send(command, parameters)` carries out a WebDriver command and returns its value."""

    def __init__(self, send, pointer):
        self._send, self._pointer = send, pointer

    def open(self, url):
        self._send("Navigate", {"url": url})

    def evaluate(self, expression, *values):
        return self._send("ExecuteScript", {"script": f"return {expression}", "args": values})

    def until(self, expression, *values):
        return eventually(lambda: self.evaluate(expression, *values), SECONDS)

    def box(self, selector):
        """Scroll an element into view, once it is shown, and return its place on the screen."""
        self.until("document.querySelector(arguments[0])?.getClientRects().length", selector)
        measure = """(node => {
            node.scrollIntoView({ block: "center", behavior: "instant" });
            return node.getBoundingClientRect().toJSON();
        })(document.querySelector(arguments[0]))"""
        return self.evaluate(measure, selector)

    def stroke(self, selector, *points, pointer=None):
        """Press, move through `points` and let go. A point is (x, y) as shares of the element."""
        box = self.box(selector)
        first, *rest = (
            {
                "type": "pointerMove",
                "x": round(box["x"] + x * box["width"]),
                "y": round(box["y"] + y * box["height"]),
            }
            for x, y in points
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        kind = pointer or self._pointer
        source = {"type": "pointer", "id": kind, "parameters": {"pointerType": kind}}
        self._send("PerformActions", {"actions": [source | {"actions": [first, down, *rest, up]}]})

    def click(self, selector):
        self.stroke(selector, (0.5, 0.5), pointer="mouse")

    def type(self, selector, text):
        self.click(selector)
        self.evaluate("document.activeElement.select()")
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self._send("PerformActions", {"actions": [{"type": "key", "id": "keys", "actions": keys}]})


def _installed(*names):
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    reason = f"{names[0]} is not installed"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


@contextmanager
def _running(command, home):
    """Run a command that starts others, and end them all afterwards."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}
    with subprocess.Popen(command, env=environment, start_new_session=True) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def firefox(home: Path):
    lines = (f'user_pref("{name}", {json.dumps(v)});' for name, v in FIREFOX_PREFERENCES.items())
    (home / "user.js").write_text("\n".join(lines))
    program, port_file = _installed("firefox-esr", "firefox"), home / "MarionetteActivePort"
    with _running([program, "--headless", "--marionette", "--no-remote", "--profile", home], home):
        port = int(eventually(lambda: port_file.exists() and port_file.read_text(), SECONDS))
        with (
            socket.create_connection(("127.0.0.1", port), SECONDS) as link,
            link.makefile("rb") as replies,
        ):

            def receive():
                # A message is its length, a colon, and that many bytes of JSON.
                length = b"".join(iter(lambda: replies.read(1) or b":", b":"))
                return json.loads(replies.read(int(length)))

            def send(command, parameters):
                message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
                link.sendall(b"%d:%s" % (len(message), message))
                _kind, _id, error, result = receive()
                assert error is None, error
                return (result or {}).get("value")

            receive()
            send("NewSession", {})
            yield Driver(send, pointer="touch")


@contextmanager
def webkit(home: Path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [_installed("xvfb-run"), "-a", _installed("WebKitWebDriver"), f"--port={port}"]
    paths = {"Navigate": "url", "ExecuteScript": "execute/sync", "PerformActions": "actions"}
    base = f"http://127.0.0.1:{port}"
    with (
        _running(command, home),
        httpx.Client(base_url=base, timeout=SECONDS, trust_env=False) as http,
    ):

        def is_listening():
            with socket.socket() as attempt:
                return attempt.connect_ex(("127.0.0.1", port)) == 0

        def post(path, parameters):
            answer = http.post(path, json=parameters)
            assert answer.is_success, answer.text
            return answer.json()["value"]

        eventually(is_listening, SECONDS)
        session = post("/session", {"capabilities": {}})["sessionId"]
        # WebKitGTK's driver cannot make touches, so its strokes are a mouse's.
        yield Driver(lambda name, given: post(f"/session/{session}/{paths[name]}", given), "mouse")
