"""Serving the application until Ctrl-C."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from ..data.folder import sole_server
from ..data.lecturer_key import offered_to_commands
from ..data.public.files import PLOTLY
from ..engine.runs.background import resume, warm
from ..labs.registry import LABS
from ..settings import ServerSettings
from .application import running
from .classroom.entry_routes import resume_scoring
from .http.addresses import own_addresses
from .http.assets import assets
from .http.lecturer import Lecturer
from .http.libraries import whole_plotly
from .http.listening import accept_connections, allow_many_connections, listening

OnReady = Callable[[int, Lecturer], None]

# A stopping server gives the requests under way this long to be answered.
GRACE_SECONDS = 2
# A starting one waits this long for the data folder, which a script may be using for a moment.
PATIENCE_SECONDS = 2


def _quiet_when_cancelled(app: ASGIApp) -> ASGIApp:
    """Only the shutdown cancels a request, and uvicorn would log each one as a crash."""

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(asyncio.CancelledError):
            await app(scope, receive, send)

    return call


class _Server(uvicorn.Server):
    """A uvicorn server that is given its connections by `accept_connections`."""

    def __init__(self, config: uvicorn.Config, app: FastAPI, on_ready: Callable[[], None]) -> None:
        super().__init__(config)
        self._state = app.state
        self._on_ready = on_ready
        self._accepting: list[asyncio.Task[None]] = []

    def _new_protocol(self) -> asyncio.Protocol:
        return self.config.http_protocol_class(  # type: ignore[call-arg]
            config=self.config, server_state=self.server_state, app_state=self.lifespan.state
        )

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets=[])
        for listener in sockets or []:
            self._accepting.append(
                asyncio.create_task(accept_connections(listener, self._new_protocol))
            )
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for task in self._accepting:
            task.cancel()
        await asyncio.wait(self._accepting)
        self._state.runs.close()
        self._state.classroom.close()
        impatience = asyncio.get_running_loop().call_later(GRACE_SECONDS, self._hang_up)
        await super().shutdown(sockets)
        impatience.cancel()
        self._hang_up()  # A second Ctrl-C ends the grace early.
        await asyncio.gather(*self.server_state.tasks)
        # uvicorn would raise the signal again now, before the workers and the store are closed.
        self._captured_signals.clear()

    def _hang_up(self) -> None:
        """Pages take a closed connection for a server that is away, and ask again later."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        for request in self.server_state.tasks:
            request.cancel()


async def in_background(app: FastAPI, settings: ServerSettings) -> None:
    """Resume the last server's work, and warm up the defaults, the lessons and the presets."""
    runs, experiments = app.state.runs, LABS.values()
    await app.state.classroom.resume_marking()
    runs.spawn(resume_scoring(app))
    await resume(runs)
    await app.state.class_preparations.resume()
    if not settings.no_warm:
        await warm(runs, [(experiment, {}) for experiment in experiments])
        await app.state.preparations.warm_lessons()
        await warm(runs, [(e, preset.settings) for e in experiments for preset in e.presets])


async def _serve(
    settings: ServerSettings, listeners: list[socket.socket], on_ready: OnReady
) -> None:
    port = listeners[0].getsockname()[1]
    compressing = asyncio.ensure_future(asyncio.to_thread(lambda: (assets(), whole_plotly())))
    async with running(settings) as app:
        await compressing
        app.state.libraries.fetch(PLOTLY)  # Pages use the whole Plotly until it has come.
        config = uvicorn.Config(
            _quiet_when_cancelled(app),
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,  # Addresses hold the access key and the ids of uploads.
            server_header=False,
            timeout_keep_alive=30,
        )
        app.state.runs.spawn(in_background(app, settings))
        lecturer, addresses = app.state.lecturer, own_addresses(settings, port)
        with offered_to_commands(settings.data_dir, lecturer.command_key, addresses):
            await _Server(config, app, lambda: on_ready(port, lecturer)).serve(listeners)


def serve(settings: ServerSettings, on_ready: OnReady) -> None:
    """Serve until Ctrl-C, and call `on_ready` with the port once requests are answered.

    The port and the data folder are taken first, so a second server fails with the store unopened.
    """
    allow_many_connections()
    with (
        suppress(KeyboardInterrupt),
        listening(settings.host, settings.port) as listeners,
        sole_server(settings.data_dir, PATIENCE_SECONDS),
    ):
        asyncio.run(_serve(settings, listeners, on_ready))
