"""Receiving a file as a request's whole body, or several as the parts of a form."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from ...data.bundles import zipped
from ...data.tables import MAX_BYTES
from ...data.uploads.reading.options import too_large
from ...data.uploads.reading.process import busy
from ...errors import Refusal, SettingsError
from ...i18n import _, phrase

MAX_HELD_BYTES = 5 * MAX_BYTES
RECEIVE_SECONDS = 300.0
# A form's boundaries and headers do not count towards the size of its files.
FORM_BYTES = 2**16

NOT_RECEIVED = phrase("upload.not_received", "The file did not arrive in time. Try again.")


class _BodyBudget:
    """Bounds the memory that all uploads together take while they arrive, wait and are read."""

    def __init__(self) -> None:
        self._held = 0

    @asynccontextmanager
    async def receive(self, request: Request, limit: int = MAX_BYTES) -> AsyncIterator[bytes]:
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large()
        chunks, size = [], 0
        try:
            try:
                async with asyncio.timeout(RECEIVE_SECONDS):
                    async for chunk in request.stream():
                        chunks.append(chunk)
                        size += len(chunk)
                        self._held += len(chunk)
                        if size > limit:
                            raise too_large()
                        if self._held > MAX_HELD_BYTES:
                            raise busy()
            except (TimeoutError, ClientDisconnect):
                raise Refusal(408, NOT_RECEIVED()) from None
            chunks = [b"".join(chunks)]
            yield chunks[0]
        finally:
            self._held -= size


received = _BodyBudget().receive


@asynccontextmanager
async def received_table(request: Request) -> AsyncIterator[tuple[str, bytes]]:
    """Gives a name and the bytes to read. Several files become a zip, and a body has no name."""
    is_form = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
    async with received(request, MAX_BYTES + FORM_BYTES * is_form) as body:
        yield await _from_form(request, body) if is_form else ("", body)


async def _from_form(request: Request, body: bytes) -> tuple[str, bytes]:
    async def stream() -> AsyncGenerator[bytes, None]:
        for start in range(0, len(body), FORM_BYTES):
            yield body[start : start + FORM_BYTES]
            await asyncio.sleep(0)

    fault = _("The form must hold one or more whole files, and nothing else.")
    # Without its last boundary, a form has lost a file or the end of one.
    if not body.rstrip().endswith(b"--"):
        raise SettingsError({"file": fault})
    try:
        form = await MultiPartParser(request.headers, stream(), max_fields=0).parse()
    except (MultiPartException, ValueError):
        raise SettingsError({"file": fault}) from None
    try:
        parts = [part for _name, part in form.multi_items() if isinstance(part, UploadFile)]
        files = [((part.filename or "file")[:200], await part.read()) for part in parts]
    finally:
        await form.close()
    if not files:
        raise SettingsError({"file": fault})
    if len(files) == 1:
        return files[0]
    names = [name for name, _data in files]
    if len(set(names)) < len(names):
        files = [(f"{place}/{name}", data) for place, (name, data) in enumerate(files, 1)]
    return ", ".join(names)[:200], await run_in_threadpool(zipped, files)
