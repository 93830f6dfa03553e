"""What the scheduler needs of a pool of workers, local or on a cluster."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from ...data.content import Content
from ...i18n import phrase
from ...processes.worker_process import Setup
from .worker import Call

Fetch = Callable[[str], Awaitable[Content]]

# These messages are declared here and not in cluster_pool.py, because a stored run that failed on a
# cluster must also open on a server that never imports Dask.
GONE = phrase(
    "cluster.gone",
    "The cluster that trains the models cannot be reached. Finished runs still open. "
    "Try again later.",
)
EMPTY = phrase(
    "cluster.empty", "The cluster that trains the models has no workers. Try again later."
)
DIFFERENT = phrase(
    "cluster.different",
    "No worker in the cluster has the same Shiftlab as this server, which has {edition}. "
    "The server's log says what each worker has.",
)


class CallFailed(Exception):
    """The call raised an exception in the worker. The argument describes it in one line."""


class Pool(Protocol):
    """A pool that `is_local` starts processes as it needs them. It can therefore take more calls
    than its `size`, which share the cores, and it stops a call that is cancelled.
    """

    is_local: bool
    setup: Setup

    @property
    def size(self) -> int:
        """The number of calls that can run at once, each on its own core.

        It is at least one even when there is no worker, so that `run` is called and can say why.
        """

    @property
    def ready(self) -> int:
        """The number of workers that are usable now."""

    async def start(self) -> None:
        """Start the workers, or raise a `ShiftlabError` that says in one line why not."""

    async def stop(self) -> None: ...

    async def run(self, call: Call, fetch: Fetch, time_limit: float) -> Any:
        """Execute `call` on a free worker, first sending `fetch(call.content)` if it lacks that.

        After `time_limit` seconds the worker is ended and `TimeoutError` is raised. The other
        failures are `WorkerLost`, `CallFailed`, and a `Refusal` where trying again would not help.
        """


def extra_workers(size: int) -> int:
    """How many more processes take short jobs while long ones hold a local pool's cores."""
    return (size + 1) // 2
