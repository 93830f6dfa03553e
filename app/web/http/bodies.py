"""Response bodies that are made and compressed once, however many people ask for them."""

import asyncio
import struct
import zlib
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Hashable, Iterator
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial

from cachetools import LRUCache
from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from ...i18n import language

CACHE_BYTES = 48_000_000
# A long body is unpacked in pieces of this many compressed bytes, so that others are served too.
PIECE_BYTES = 200_000
GZIP_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
LAST_BLOCK = b"\x03\x00"


def _gzip_trailer(checksum: int, length: int) -> bytes:
    return LAST_BLOCK + struct.pack("<II", checksum, length % 2**32)


@dataclass(frozen=True)
class Body:
    """Bytes as deflate blocks, at about a tenth of their size, with the trailer that gzip adds.

    The blocks refer to nothing before them, so they also fit into any viewer's gzip stream. An
    event is therefore compressed once for all viewers.
    """

    blocks: bytes
    trailer: bytes

    @classmethod
    def of(cls, plain: bytes) -> "Body":
        compressor = zlib.compressobj(wbits=-15)
        blocks = compressor.compress(plain) + compressor.flush(zlib.Z_FULL_FLUSH)
        return cls(blocks, _gzip_trailer(zlib.crc32(plain), len(plain)))

    def pieces(self) -> Iterator[bytes]:
        decompressor = zlib.decompressobj(wbits=-15)
        for start in range(0, len(self.blocks), PIECE_BYTES):
            yield decompressor.decompress(self.blocks[start : start + PIECE_BYTES])

    @property
    def plain(self) -> bytes:
        return b"".join(self.pieces())

    def response(self, request: Request, media_type: str, status: int = 200) -> Response:
        if accepts_gzip(request):
            gzipped = b"".join([GZIP_HEADER, self.blocks, self.trailer])
            return Response(gzipped, status, {"content-encoding": "gzip"}, media_type)
        if len(self.blocks) > PIECE_BYTES:
            return StreamingResponse(self.pieces(), status, None, media_type)
        return Response(self.plain, status, None, media_type)


def accepts_gzip(request: Request) -> bool:
    offers = request.headers.get("accept-encoding", "").replace(" ", "").split(",")
    return any(offer == "gzip" or offer.startswith(("gzip;q=1", "gzip;q=0.")) for offer in offers)


async def stream(bodies: AsyncGenerator[Body], *, gzip: bool) -> AsyncIterator[bytes]:
    """Yield the bodies one after another, plain or as one gzip stream (RFC 1952)."""
    checksum = length = 0
    if gzip:
        yield GZIP_HEADER
    # When a viewer leaves, `bodies` must hear of it now, and not from the garbage collector.
    async with aclosing(bodies):
        async for body in bodies:
            if gzip:
                yield body.blocks
            for piece in body.pieces():
                checksum, length = zlib.crc32(piece, checksum), length + len(piece)
                if not gzip:
                    yield piece
                await asyncio.sleep(0)
    if gzip:
        yield _gzip_trailer(checksum, length)


# This calls a function that blocks, without holding up the event loop.
Offload = Callable[[Callable[[], Body]], Awaitable[Body]]


def _compressed(make: Callable[[], bytes]) -> Body:
    return Body.of(make())


def _cached_size(body: Body) -> int:
    """Add 500 bytes for the key. An oversized body counts as filling the cache, so it is kept."""
    return min(500 + len(body.blocks), CACHE_BYTES)


class BodyCache:
    """Makes each body once for a key and a language, by default in a thread, and caches it."""

    def __init__(self) -> None:
        self._cache = LRUCache[Hashable, Body](CACHE_BYTES, _cached_size)
        self._making: dict[Hashable, asyncio.Future[Body]] = {}

    async def body(
        self, key: Hashable, make: Callable[[], bytes], offload: Offload = asyncio.to_thread
    ) -> Body:
        key = key, language()
        if cached := self._cache.get(key):
            return cached
        if key not in self._making:
            self._making[key] = making = asyncio.ensure_future(offload(partial(_compressed, make)))
            making.add_done_callback(lambda _: self._save(key))
        return await asyncio.shield(self._making[key])

    def _save(self, key: Hashable) -> None:
        making = self._making.pop(key)
        if not making.cancelled() and not making.exception():
            self._cache[key] = making.result()
