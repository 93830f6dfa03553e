"""The main loop of a local worker process.

Only the standard library is imported at the top, so that a worker can ignore Ctrl-C and watch the
server before the slow imports begin.
"""

import contextlib
import importlib
import os
import signal
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection


class ContentNeeded(Exception):
    """This worker lacks the data that a call needs. Send it to `cache_content` and call again."""


def _exit_with(server: int) -> None:
    """Exit when the server does. A busy worker would otherwise outlive a server that was killed."""
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(server)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    os._exit(1)


def _lower_priority() -> None:
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(5)


def work(pipe: Connection, server: int, modules: list[str]) -> None:
    """Answer each (function, argument) with (outcome, value) until the pipe closes."""
    # Ctrl-C reaches the whole process group, but only the server should end its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(server,), daemon=True).start()
    for module in modules:
        importlib.import_module(module)
    _lower_priority()
    with contextlib.suppress(EOFError, OSError):
        pipe.send(("ready", None))
        while True:
            function, argument = pipe.recv()
            try:
                answer = "done", function(argument)
            except ContentNeeded:
                answer = "content needed", None
            except Exception as error:
                traceback.print_exc()
                answer = "failed", f"{type(error).__name__}: {error}"
            pipe.send(answer)
