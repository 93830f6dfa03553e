"""Letting background work give way to visitors in the web process, as it does at the workers."""

import asyncio
import time

from starlette.types import ASGIApp, Receive, Scope, Send

PAUSE_SECONDS = 0.5


class Traffic:
    def __init__(self) -> None:
        self._last_visit = float("-inf")
        self._turns = asyncio.Lock()

    def watch(self, app: ASGIApp) -> ASGIApp:
        """This is the middleware that notes each visitor's request to the API."""

        async def noting(scope: Scope, receive: Receive, send: Send) -> None:
            path = scope.get("path", "")
            if "/api/" in path and "/preparations" not in path:
                self._last_visit = time.monotonic()
            await app(scope, receive, send)

        return noting

    async def give_way(self) -> None:
        """While visitors are about, callers pass one at a time with a pause before each.

        Planning, analysing and drawing cheap runs without a break would hold the interpreter's
        lock, which a request has to win back several times.
        """
        async with self._turns:
            if time.monotonic() - self._last_visit < PAUSE_SECONDS:
                await asyncio.sleep(PAUSE_SECONDS)
