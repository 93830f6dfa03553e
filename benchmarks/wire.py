"""One HTTP connection, as lean as can be.

The load comes from the machine that serves it. httpx spends more time on a request than the server
does, so with it every rate would be the client's.
"""

import asyncio
import json
import zlib
from dataclasses import dataclass, field

import httptools


@dataclass
class Answer:
    """Filled in by httptools' callbacks."""

    status: int = 0
    headers: dict = field(default_factory=dict)
    chunks: list = field(default_factory=list)
    complete: bool = False

    def on_header(self, name, value):
        self.headers[name.decode()] = value.decode()

    def on_body(self, chunk):
        self.chunks.append(chunk)

    def on_message_complete(self):
        self.complete = True

    def text(self):
        """As much as has arrived."""
        raw = b"".join(self.chunks)
        if "content-encoding" in self.headers:
            raw = zlib.decompressobj(31).decompress(raw)
        return raw.decode(errors="replace")

    def json(self):
        return json.loads(self.text())


class Connection:
    def __init__(self, port, client, headers=None):
        self._port, self._client = port, client
        self._more = "".join(f"{name}: {value}\r\n" for name, value in (headers or {}).items())

    async def __aenter__(self):
        self._reader, self._writer = await asyncio.open_connection(
            "127.0.0.1", self._port, limit=2**20
        )
        return self

    async def __aexit__(self, *error):
        self._writer.close()

    async def ask(self, path, settings=None, *, method=None, on_data=None):
        """GET, or POST with `settings` or a file. Any status but a success or a 429 is an error."""
        is_json = not isinstance(settings, bytes | None)
        body = json.dumps(settings).encode() if is_json else settings or b""
        self._writer.write(
            f"{method or ('POST' if body else 'GET')} {path} HTTP/1.1\r\n"
            f"Host: 127.0.0.1:{self._port}\r\nAccept-Encoding: gzip\r\n{self._more}"
            f"Shiftlab-Client: {self._client}\r\nContent-Length: {len(body)}\r\n\r\n".encode()
            + body
        )
        answer = Answer()
        parser = httptools.HttpResponseParser(answer)
        while not answer.complete:
            if not (data := await self._reader.read(2**20)):
                raise ConnectionError(f"{path}: the server hung up")
            parser.feed_data(data)
            if on_data:
                on_data(answer)
        answer.status = parser.get_status_code()
        if answer.status >= 300 and answer.status != 429:
            raise RuntimeError(f"{path}: {answer.status} {answer.text()[:300]}")
        return answer
