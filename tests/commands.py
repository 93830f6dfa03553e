"""The ``shiftlab`` command in a real process of its own, without the cost of importing it.

A new interpreter spends two seconds on imports. These processes are forked from one that has
already made them. A test of what happens during the imports runs `COMMAND` instead.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

COMMAND = [sys.executable, "-m", "shiftlab"]
TIMEOUT = 300


def environment(**variables):
    """Without the developer's own settings, and with a mirror, so that nothing is downloaded."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("SHIFTLAB_")}
    no_mirror = str(Path(tempfile.gettempdir()) / "shiftlab-tests-empty-mirror")
    # The browser tests reach their servers by names such as class.test.
    ours = {"SHIFTLAB_DATA_MIRROR": no_mirror, "SHIFTLAB_ALLOWED_HOST": "*.test"}
    # A mirror that lacks the pretrained model would otherwise send a server to the hub for it.
    ours["HF_HUB_OFFLINE"] = "1"
    # Each worker spends half a second on imports, and few tests need a second one.
    ours["SHIFTLAB_WORKERS"] = "1"
    return {**kept, **ours, **{name: str(value) for name, value in variables.items()}}


def _main(arguments, env, stdout, stderr):
    from shiftlab.cli import main

    os.setsid()
    for stream, path in (sys.stdout, stdout), (sys.stderr, stderr):
        with path.open("a") as file:
            os.dup2(file.fileno(), stream.fileno())
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["shiftlab", *arguments]
    main()


class ForkedCommand:
    """Starts the command with its output appended to two files, and then acts like a `Popen`."""

    def __init__(self, arguments, env, stdout, stderr):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["tests.preloaded"])
        self.args = [str(argument) for argument in arguments]
        self._process = context.Process(target=_main, args=(self.args, env, stdout, stderr))
        self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def run_command(*arguments, **variables):
    """Runs ``shiftlab ARGUMENTS`` to its end, and returns what `subprocess.run` would."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        process = ForkedCommand(arguments, environment(**variables), *outputs)
        try:
            process.wait(TIMEOUT)
        finally:
            process.kill()
        printed = [path.read_text(encoding="utf-8") for path in outputs]
    return subprocess.CompletedProcess(process.args, process.returncode, *printed)
