"""Plotly and Pyodide, which the server obtains once and hands to browsers from memory."""

import asyncio
import gzip
import hashlib
import threading
import time
from collections.abc import AsyncIterator, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import StreamingResponse

from ...data.datasets import Datasets
from ...data.public.files import PLOTLY
from ...harness.bundle import bundle
from ...kit.trial import Json
from .addresses import root
from .assets import FOR_GOOD
from .bodies import accepts_gzip

# These are the types of trace that Plotly's cartesian bundle draws.
CARTESIAN_TRACES = (
    *("bar", "box", "contour", "heatmap", "histogram", "histogram2d", "histogram2dcontour"),
    *("image", "pie", "scatter", "scatterternary", "violin"),
)
# This makes Chrome compile a script while it downloads, instead of piece by piece afterwards.
COMPILE_EARLY = b"//# allFunctionsCalledOnLoad\n"
CHUNK_BYTES = 2**16
# A download that has failed is not tried again for this long, however many visitors ask.
PAUSE_SECONDS = 5

router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class LibraryFile:
    """Its address holds the hash of its own content, so it stays cached when our scripts change."""

    name: str
    digest: str
    size: int
    gzipped: bytes

    @classmethod
    def of(cls, name: str, plain: bytes) -> "LibraryFile":
        digest = hashlib.sha256(plain).hexdigest()[:12]
        return cls(name, digest, len(plain), gzip.compress(plain, 6, mtime=0))

    @property
    def plain(self) -> bytes:
        return gzip.decompress(self.gzipped)

    def url(self, request: Request) -> str:
        return f"{root(request)}/static/lib/{self.digest}/{self.name}"

    async def response(self, request: Request) -> Response:
        """It is sent in chunks, or the server would hold a copy for each phone in a hall."""
        is_gzip = accepts_gzip(request)
        data = memoryview(self.gzipped if is_gzip else await asyncio.to_thread(lambda: self.plain))

        async def chunks() -> AsyncIterator[memoryview]:
            for start in range(0, len(data), CHUNK_BYTES):
                yield data[start : start + CHUNK_BYTES]

        headers = {"cache-control": FOR_GOOD, "content-length": str(len(data))}
        headers |= {"content-encoding": "gzip"} if is_gzip else {}
        # Pyodide's files are bytes to the page, which only hands them on to the sandbox.
        media_type = "text/javascript" if self.name.endswith(".js") else "application/octet-stream"
        return StreamingResponse(chunks(), 200, headers, media_type)


def _plotly_script(source: bytes) -> LibraryFile:
    return LibraryFile.of("plotly.min.js", COMPILE_EARLY + source)


@cache
def whole_plotly() -> LibraryFile:
    """This one comes with the Python package, so it is always there."""
    path = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return _plotly_script(Path(str(path)).read_bytes())


@cache
def harness() -> LibraryFile:
    """Our own Python that runs a student's function under Pyodide."""
    return LibraryFile.of("harness.zip", bundle())


class Libraries:
    def __init__(self, datasets: Datasets) -> None:
        self._datasets = datasets
        self._loaded: dict[str, list[LibraryFile]] = {}
        self._fetches: dict[str, Future[list[LibraryFile]]] = {}
        self._failed_at: dict[str, float] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """A large run's report is written in another process, which reads the folder for itself."""
        return Libraries, (self._datasets,)

    def plotly(self, figures: Iterable[Json] = ()) -> LibraryFile:
        """Give the smallest Plotly here that can draw `figures`. It waits for no download."""
        types = {trace.get("type", "scatter") for figure in figures for trace in figure["data"]}
        is_here = PLOTLY in self._loaded or self._datasets.has(PLOTLY)
        is_enough = types.issubset(CARTESIAN_TRACES)
        return self._load(PLOTLY)[0] if is_here and is_enough else whole_plotly()

    def fetch(self, name: str) -> Future[list[LibraryFile]]:
        """Start to get a library's files, or join the attempt. It may end in a `Refusal` (503)."""
        is_due = time.monotonic() > self._failed_at.get(name, float("inf")) + PAUSE_SECONDS
        if name not in self._fetches or is_due:
            self._failed_at.pop(name, None)
            self._fetches[name] = Future()
            self._fetches[name].set_running_or_notify_cancel()  # Nobody who waits can cancel it.
            # The server must be able to stop during a download, so this is no pooled thread.
            threading.Thread(target=self._settle, args=[name], daemon=True).start()
        return self._fetches[name]

    def served(self) -> list[LibraryFile]:
        loaded = [file for files in list(self._loaded.values()) for file in files]
        return [whole_plotly(), self.plotly(), harness(), *loaded]

    def _settle(self, name: str) -> None:
        outcome = self._fetches[name]
        try:
            outcome.set_result(self._load(name))
        except Exception as error:
            self._failed_at[name] = time.monotonic()
            outcome.set_exception(error)

    def _load(self, name: str) -> list[LibraryFile]:
        if name not in self._loaded:
            self._loaded[name] = [
                _plotly_script(data) if name == PLOTLY else LibraryFile.of(file, data)
                for file, data in self._datasets.library(name).items()
            ]
        return self._loaded[name]


def libraries(request: Request) -> Libraries:
    found: Libraries = request.app.state.libraries
    return found


@router.api_route("/static/lib/{digest}/{name}", methods=["GET", "HEAD"])
async def library_file(request: Request, digest: str, name: str) -> Response:
    for file in libraries(request).served():
        if (file.digest, file.name) == (digest, name):
            return await file.response(request)
    raise HTTPException(404)
