"""The whole application in the test's own process: no socket is opened and no worker started."""

import asyncio
import io
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import (
    ExitStack,
    asynccontextmanager,
    contextmanager,
    redirect_stderr,
    redirect_stdout,
)
from subprocess import CompletedProcess
from unittest.mock import patch
from urllib.parse import unquote

import httpx
from anyio.from_thread import start_blocking_portal
from threadpoolctl import threadpool_limits
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from shiftlab import Client
from shiftlab.cli import main
from shiftlab.engine.workers.pool import CallFailed
from shiftlab.engine.workers.worker import cache_content, execute
from shiftlab.outgoing import Connection
from shiftlab.settings import server_settings
from shiftlab.web.application import running
from shiftlab.web.server import in_background
from tests.commands import environment

PATIENCE = 120
# Trials are written for a process that makes one call at a time, with one BLAS thread.
_WORKER = ThreadPoolExecutor(1, "test-worker", threadpool_limits, (1,))


class ThreadPool:
    """Makes the workers' calls in a thread. They wait for as long as `is_open` is clear."""

    is_local, setup, size, ready = True, None, 1, 1

    def __init__(self):
        self.is_open = asyncio.Event()

    async def start(self):
        self.is_open.set()

    async def stop(self):
        pass

    async def run(self, call, fetch, time_limit):
        await self.is_open.wait()
        content = await fetch(call.content) if call.content else None

        def work():
            if content:
                cache_content(content)
            return execute(call)

        try:
            return await asyncio.wrap_future(_WORKER.submit(work))
        except Exception as error:
            raise CallFailed(f"{type(error).__name__}: {error}") from error


def without_workers():
    """While this is in force, an application that starts gets a `ThreadPool`."""
    return patch("shiftlab.web.application._pool", lambda *_: ThreadPool())


class _Exchange(httpx.SyncByteStream):
    """One request, whose answer is read as it is made. httpx's own transport waits for its end."""

    def __init__(self, portal, app, request):
        self._portal = portal
        self._parts = iter(request.stream)
        self._sent, self._left = asyncio.Queue(), asyncio.Event()
        self._task = portal.start_task_soon(self._answer, app, request)

    async def _answer(self, app, request):
        path, _mark, query = request.url.raw_path.partition(b"?")
        scope = {"type": "http", "asgi": {"version": "3.0"}, "http_version": "1.1"}
        scope |= {"method": request.method, "scheme": "http", "query_string": query}
        scope |= {"path": unquote(path.decode()), "raw_path": path, "root_path": ""}
        scope |= {"headers": [(name.lower(), value) for name, value in request.headers.raw]}
        scope |= {"client": ("127.0.0.1", 1), "server": (request.url.host, request.url.port)}
        try:
            await app(scope, self._receive, self._sent.put)
        finally:
            self._sent.put_nowait(None)

    async def _receive(self):
        if self._parts is None:
            await self._left.wait()
            return {"type": "http.disconnect"}
        if (part := next(self._parts, None)) is None:
            self._parts = None
        return {"type": "http.request", "body": part or b"", "more_body": part is not None}

    async def _news(self):
        async with asyncio.timeout(PATIENCE):
            return await self._sent.get()

    def response(self):
        if not (start := self._portal.call(self._news)):
            self._task.result()
        return httpx.Response(start["status"], headers=start["headers"], stream=self)

    def __iter__(self):
        while message := self._portal.call(self._news):
            yield bytes(message.get("body", b""))

    def close(self):
        """Hangs up, and raises whatever the application raised."""
        if not self._task.done():
            self._portal.call(self._left.set)
        self._task.result(PATIENCE)


class Application(httpx.BaseTransport):
    def __init__(self, portal, app):
        self._portal, self._pool = portal, app.state.runs.pool
        self._class_preparations = app.state.class_preparations
        # uvicorn puts this in front, so that a proxy on loopback can name its visitors.
        self._app = ProxyHeadersMiddleware(app)
        self.url = f"http://127.0.0.1:{app.state.settings.port}"
        self.data_dir, self.lecturer_key = app.state.settings.data_dir, app.state.lecturer.key

    def handle_request(self, request):
        return _Exchange(self._portal, self._app, request).response()

    def http(self, **options):
        return httpx.Client(base_url=self.url, transport=self, **options)

    def as_lecturer(self):
        return self.http(headers={"authorization": f"Bearer {self.lecturer_key}"})

    def client(self, key=None, **options):
        return Client(self.url, key, transport=self, **options)

    @contextmanager
    def answering_clients(self):
        """Meanwhile every `Client` reaches this application, even one that a command makes."""

        def connection(url, **options):
            return Connection(url, **options | {"transport": self})

        with patch("shiftlab.client.client.Connection", connection):
            yield

    def command(self, *arguments, **variables):
        with self.answering_clients():
            return call_command(*arguments, "--server", self.url, **variables)

    def until_classes_are_prepared(self):
        self._portal.call(asyncio.wait, list(self._class_preparations._begun.values()))

    @contextmanager
    def training_held(self):
        """No model starts to train meanwhile, so a new run is sure to be unfinished."""
        self._portal.call(self._pool.is_open.clear)
        try:
            yield
        finally:
            self._portal.call(self._pool.is_open.set)


@asynccontextmanager
async def _served(settings, prepares_classes):
    async with running(settings) as app:
        if not prepares_classes:
            app.state.class_preparations.begin = lambda room: None
        app.state.runs.spawn(in_background(app, settings))
        try:
            yield app
        finally:
            app.state.runs.close()
            app.state.classroom.close()


@contextmanager
def application(data_dir, *, prepares_classes=False, **flags):
    """`flags` are the fields of `ServerSettings`. By default nothing can be downloaded, and a class
    trains only what the test asks for.
    """
    # The port is held and never listened on, so a real request to the address reaches nobody.
    with socket.socket() as held, start_blocking_portal() as portal, ExitStack() as stack:
        held.bind(("127.0.0.1", 0))
        with patch.dict(os.environ, environment(), clear=True), without_workers():
            flags = {"data_dir": data_dir, "port": held.getsockname()[1], "no_warm": True} | flags
            served = _served(server_settings(**flags), prepares_classes)
            app = stack.enter_context(portal.wrap_async_context_manager(served))
        yield Application(portal, app)


def call_command(*arguments, **variables):
    """Runs ``shiftlab ARGUMENTS`` in this process, and returns what `subprocess.run` would."""
    line, status = ["shiftlab", *map(str, arguments)], 0
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in "12")
    with (
        patch.dict(os.environ, environment(**variables), clear=True),
        patch.object(sys, "argv", line),
        without_workers(),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
    ):
        try:
            main()
        except SystemExit as ended:
            status = ended.code or 0
    if isinstance(status, str):
        print(status, file=stderr)
        status = 1
    printed = (stream.buffer.getvalue().decode() for stream in (stdout, stderr))
    return CompletedProcess(line, status, *printed)
