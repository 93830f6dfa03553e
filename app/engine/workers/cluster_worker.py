"""The code that runs inside a Dask worker. It imports neither FastAPI nor Plotly.

A server calls `prepare` on workers of any version, so its name and its answer never change.
"""

import importlib
import logging
import os
import pickle
import threading
from functools import cache
from typing import Any

from threadpoolctl import threadpool_limits

from ...data.content import Content
from ...kernels import Backend, modules_to_load, why_not_compiled
from ...processes.loop import ContentNeeded
from ...processes.worker_process import ONE_THREAD
from .source import PACKAGE, code_version
from .worker import cache_content, execute

GRACE_SECONDS = 10.0

# This logger is a child of Dask's own, so that its messages reach the worker's log.
log = logging.getLogger("distributed.shiftlab")


@cache
def prepare() -> str:
    """Load the trial code now, so that `code_version` stays true if the files change later."""
    # The variables are for libraries that load later, and the limit for those already loaded.
    os.environ.update(ONE_THREAD)
    for path in PACKAGE.glob("labs/*/trial.py"):
        importlib.import_module(f"shiftlab.labs.{path.parent.name}.trial")
    threadpool_limits(1)
    return code_version()


def load_backend(backend: Backend) -> str | None:
    """Get the server's back end ready, or say why this worker cannot have it."""
    if backend == "numba" and (reason := why_not_compiled()):
        return reason
    for module in modules_to_load(backend):
        importlib.import_module(module)
    return None


def receive(content: Content) -> None:
    cache_content(content)
    log.info("Shiftlab received %d bytes of data.", content.size)


def answer(server_version: str, setup: bytes, call: bytes, time_limit: float) -> tuple[str, Any]:
    """Execute a pickled `Call` after its `Setup`, and return its outcome and value."""
    # The version is checked again, as another worker may have taken a checked worker's address.
    if prepare() != server_version:
        raise RuntimeError(
            f"The server has Shiftlab {server_version}, and this worker {code_version()}."
        )
    # The server ends a worker that is late. This timer does so if the server itself has gone.
    overdue = threading.Timer(time_limit + GRACE_SECONDS, os._exit, [1])
    overdue.daemon = True
    overdue.start()
    try:
        if load_plugins := pickle.loads(setup):
            load_plugins()
        return "done", execute(pickle.loads(call))
    except ContentNeeded:
        return "content needed", None
    except Exception as error:
        log.exception("A Shiftlab call failed.")
        return "failed", f"{type(error).__name__}: {error}"
    finally:
        overdue.cancel()
