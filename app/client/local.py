"""Running experiments with no server: the same application, in a thread, with no port."""

import atexit
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import httpx
from anyio.from_thread import BlockingPortal, start_blocking_portal

from ..data.folder import FolderInUse, sole_server
from ..data.lecturer_key import new_key, read_offer
from ..engine.workers.own_pool import Caller
from ..labs.registry import LABS
from ..settings import ServerSettings, server_settings
from ..web.application import running
from .client import Client, OnProgress
from .own_methods import with_ids
from .results import Run

# A request about a class waits this long for another script's, or for a server that is starting.
PATIENCE_SECONDS = 60

_lock = threading.Lock()
_shared: dict[str, Client] = {}


class _Transport(httpx.BaseTransport):
    """Passes each request to the application's own event loop, never to a notebook's loop."""

    def __init__(self, portal: BlockingPortal, app: Any, caller: Caller) -> None:
        self._portal, self._caller = portal, caller
        self._asgi = httpx.ASGITransport(app)
        self._state = app.state

    async def _exchange(self, request: httpx.Request) -> httpx.Response:
        response = await self._asgi.handle_async_request(request)
        raw = b"".join([chunk async for chunk in response.aiter_raw()])
        return httpx.Response(response.status_code, headers=response.headers, content=raw)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        if not request.url.path.startswith("/api/v1/classes"):
            return self._caller.wait(self._portal.start_task_soon(self._exchange, request))
        # A class has one writer. That is the folder's server, or else we are, for one request.
        folder = self._state.settings.data_dir
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                with sole_server(folder):
                    return self._teach(request)
            except FolderInUse:
                key, addresses = read_offer(folder)
                if addresses:
                    return _pass_on(request, addresses[0], key)
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)

    def _teach(self, request: httpx.Request) -> httpx.Response:
        try:
            return self._portal.call(self._exchange, request)
        finally:
            self._portal.call(self._state.classroom.let_go)


def _pass_on(request: httpx.Request, server: str, key: str) -> httpx.Response:
    """The server is on this machine, so no proxy may see its key."""
    headers = request.headers.copy()
    headers["authorization"] = f"Bearer {key}"
    del headers["host"]
    with httpx.Client(base_url=server, trust_env=False, timeout=120) as http:
        path = request.url.raw_path.decode()
        return http.request(request.method, path, headers=headers, content=request.content)


class _LocalClient(Client):
    def _encoded(self, path: str, body: Mapping[str, Any]) -> bytes:
        """Here a method may be a function."""
        if path.startswith("/experiments/"):
            lab = LABS.get(path.split("/")[2])
            body = with_ids(lab, body) if lab else {}  # The answer names the labs that there are.
        return super()._encoded(path, body)


@contextmanager
def local_client(settings: ServerSettings, lang: str = "en") -> Iterator[Client]:
    """Yield a client of an application that runs in this process.

    Its runs go into the data folder, so their links open once ``shiftlab serve`` is running.
    """
    # Whoever can open the data folder is its lecturer, and no key leaves this process.
    key = new_key()
    own = {"access_key": None, "lecturer_key": key, "host": "127.0.0.1"}
    settings = settings.model_copy(update=own)
    caller = Caller()
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(running(settings, caller)) as app,
        _LocalClient(
            f"http://127.0.0.1:{settings.port}",
            key,
            lang=lang,
            transport=_Transport(portal, app, caller),
        ) as client,
    ):
        yield client


def offline(lang: str = "en") -> Client:
    """Return a client that needs no server. Its workers stay until Python exits."""
    with _lock:
        if lang not in _shared:
            stack = ExitStack()
            _shared[lang] = stack.enter_context(local_client(server_settings(), lang))
            atexit.register(stack.close)
    return _shared[lang]


def run(
    experiment: str,
    /,
    *,
    progress: OnProgress | None = None,
    timeout: float | None = None,
    **settings: Any,
) -> Run:
    """Do as `Client.run` does, with no server. A method may be a function of your own.

    Workers start at first use and stay until exit.
    """
    return offline().run(experiment, progress=progress, timeout=timeout, **settings)
