"""Response bodies that are made and compressed once, however many people ask for them."""

import asyncio
import struct
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from functools import partial
from typing import NamedTuple

from cachetools import LRUCache
from fastapi import Request, Response

from ..i18n import language

CACHE_BYTES = 48_000_000
GZIP_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
LAST_BLOCK = b"\x03\x00"


Forms = tuple[bytes, bytes]
# This calls a function that blocks, without holding up the event loop.
Offload = Callable[[Callable[[], Forms]], Awaitable[Forms]]


class Body(NamedTuple):
    plain: bytes
    gzipped: bytes

    @classmethod
    def of(cls, plain: bytes) -> "Body":
        return cls(plain, zlib.compress(plain, wbits=31))

    def response(self, request: Request, media_type: str, status: int = 200) -> Response:
        if accepts_gzip(request):
            return Response(self.gzipped, status, {"content-encoding": "gzip"}, media_type)
        return Response(self.plain, status, None, media_type)


class Chunk(NamedTuple):
    """A part of an event stream, both plain and as deflate blocks.

    The blocks refer to nothing before them, so they fit into any viewer's gzip stream. An event is
    therefore compressed once for all viewers, to about a tenth of its size.
    """

    plain: bytes
    blocks: bytes

    @classmethod
    def of(cls, plain: bytes) -> "Chunk":
        compressor = zlib.compressobj(wbits=-15)
        return cls(plain, compressor.compress(plain) + compressor.flush(zlib.Z_FULL_FLUSH))


def accepts_gzip(request: Request) -> bool:
    offers = request.headers.get("accept-encoding", "").replace(" ", "").split(",")
    return any(offer == "gzip" or offer.startswith(("gzip;q=1", "gzip;q=0.")) for offer in offers)


async def stream_chunks(chunks: AsyncIterator[Chunk], *, gzip: bool) -> AsyncIterator[bytes]:
    """Yield the chunks as they are, or as one gzip stream (RFC 1952)."""
    checksum = length = 0
    if gzip:
        yield GZIP_HEADER
    async for chunk in chunks:
        checksum, length = zlib.crc32(chunk.plain, checksum), length + len(chunk.plain)
        yield chunk.blocks if gzip else chunk.plain
    if gzip:
        yield LAST_BLOCK + struct.pack("<II", checksum, length % 2**32)


def _forms(kind: type[Body] | type[Chunk], make: Callable[[], bytes]) -> Forms:
    return kind.of(make())


def _cached_size(forms: Forms) -> int:
    """Add 500 bytes for the key. A huge body counts as less, so it cannot push out the rest."""
    return min(500 + sum(map(len, forms)), CACHE_BYTES // 4)


class BodyCache:
    """Makes each body once for a key and a language, by default in a thread, and caches it."""

    def __init__(self) -> None:
        self._cache = LRUCache[Hashable, Forms](CACHE_BYTES, _cached_size)
        self._making: dict[Hashable, asyncio.Future[Forms]] = {}

    async def body(
        self, key: Hashable, make: Callable[[], bytes], offload: Offload = asyncio.to_thread
    ) -> Body:
        return Body(*await self._get_or_make(key, partial(_forms, Body, make), offload))

    async def chunk(
        self, key: Hashable, make: Callable[[], bytes], offload: Offload = asyncio.to_thread
    ) -> Chunk:
        return Chunk(*await self._get_or_make(key, partial(_forms, Chunk, make), offload))

    async def _get_or_make(
        self, key: Hashable, make: Callable[[], Forms], offload: Offload
    ) -> Forms:
        key = key, language()
        if cached := self._cache.get(key):
            return cached
        if key not in self._making:
            self._making[key] = making = asyncio.ensure_future(offload(make))
            making.add_done_callback(lambda _: self._save(key))
        return await asyncio.shield(self._making[key])

    def _save(self, key: Hashable) -> None:
        making = self._making.pop(key)
        if not making.cancelled() and not making.exception():
            self._cache[key] = making.result()
