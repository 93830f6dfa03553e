"""Listening on a port until Ctrl-C."""

import asyncio
import errno
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from ..errors import ShiftlabError
from ..labs.registry import EXPERIMENTS
from ..runs.background import resume, warm
from ..runs.service import Runs
from ..settings import ServerSettings
from .application import running
from .assets import assets

BACKLOG = 2048


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, runs: Runs, on_ready: Callable[[], None]) -> None:
        super().__init__(config)
        self._runs = runs
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._runs.close()
        await super().shutdown(sockets)
        # uvicorn would raise the signal again now, before the workers and the store are closed.
        self._captured_signals.clear()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ShiftlabError(
                f"Port {port} is in use. Stop what is using it, or choose another with --port."
            ) from None
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise ShiftlabError(f"Cannot listen on {host}, port {port}: {reason}.") from None
    # asyncio sets TCP_NODELAY only where the protocol is named; without it answers lag by 40 ms.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, listener.detach())


def allow_many_connections() -> None:
    """Raise the limit on open files, since macOS's default of 256 is too low for a class."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(10_240, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


async def _in_background(runs: Runs, settings: ServerSettings) -> None:
    await resume(runs)
    if not settings.no_warm:
        await warm(runs, EXPERIMENTS.values())


async def _serve(
    settings: ServerSettings, listener: socket.socket, on_ready: Callable[[], None]
) -> None:
    compressing = asyncio.ensure_future(asyncio.to_thread(assets))
    async with running(settings) as app:
        await compressing
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,  # addresses hold the access key and the ids of uploads
            server_header=False,
            backlog=BACKLOG,
            timeout_keep_alive=30,
            timeout_graceful_shutdown=3,
        )
        app.state.runs.spawn(_in_background(app.state.runs, settings))
        await _Server(config, app.state.runs, on_ready).serve([listener])


def serve(settings: ServerSettings, on_ready: Callable[[int], None]) -> None:
    """Serve until Ctrl-C, and call `on_ready` with the port once requests are answered.

    The port is bound first, so a server started twice by mistake fails before it opens the store.
    """
    allow_many_connections()
    with _listen(settings.host, settings.port) as listener, suppress(KeyboardInterrupt):
        port = listener.getsockname()[1]
        asyncio.run(_serve(settings, listener, lambda: on_ready(port)))
