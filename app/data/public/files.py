"""The public files, which are pinned by address and hash and downloaded on first use."""

import hashlib
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ...errors import Refusal
from ...i18n import Message, phrase, term
from ..atomic import write_atomically
from .download import NOT_THERE, WRONG_FILE, DownloadError, download
from .packages import NpmFile, Wheel, has_npm

TOTAL_SECONDS = 60.0
LIBRARY_SECONDS = 600.0

_GITHUB = "https://raw.githubusercontent.com"
ORIGINS = {
    "timm": f"{_GITHUB}/huggingface/pytorch-image-models"
    "/aa4b5850c1543fa488abf260f18390eda46cf85d/results",
    "openclip": f"{_GITHUB}/mlfoundations/open_clip/89fb801f1e6087880e951fc8354b8a2077b79c6d/docs",
    "sentiment": f"{_GITHUB}/microsoft/ML-Server-Python-Samples"
    "/602efb8f561998d438fed0c51f63a6ecd3077248/microsoftml/202/data/sentiment_analysis",
    "heart": "https://archive.ics.uci.edu/ml/machine-learning-databases/heart-disease",
}

UNAVAILABLE = phrase(
    "data.unavailable",
    "The data set {name} is not on this server yet, and its file {file} could not be fetched: "
    "{reason}. Connect the server to the internet and try again, or run "
    "`shiftlab data fetch {name}` on it. Without internet, set SHIFTLAB_DATA_MIRROR to a copy "
    "of the files.",
)
UNAVAILABLE_AT_MIRROR = phrase(
    "data.unavailable_at_mirror",
    "The data set {name} is not on this server yet, and its file {file} could not be fetched "
    "from the mirror: {reason}. Check what SHIFTLAB_DATA_MIRROR points to, then try again or run "
    "`shiftlab data fetch {name}` on the server.",
)
PROXY_FAILED = phrase(
    "data.proxy_failed",
    "The data set {name} is not on this server yet, and the proxy set in {setting} cannot be used "
    "to fetch it: {reason}. Correct or remove that setting, then start the server again or run "
    "`shiftlab data fetch {name}` on it.",
)
UNTRUSTED = phrase(
    "data.untrusted_certificate",
    "The data set {name} is not on this server yet, and its file {file} could not be fetched, "
    "because the site's certificate could not be verified ({reason}). If your network inspects "
    "encrypted traffic, add its certificate to the server's system trust store or name it in "
    "SSL_CERT_FILE. Then try again, or run `shiftlab data fetch {name}` on the server.",
)
NO_LIBRARY = phrase(
    "data.no_library",
    "The library {name} is not on this server yet, and its file {file} could not be fetched: "
    "{reason}. Connect the server to the internet, or set SHIFTLAB_DATA_MIRROR to a copy that has "
    "the file. Then try again, or run `shiftlab data fetch {name}` on the server.",
)


@dataclass(frozen=True)
class PublicFile:
    """One file of a public set. `path` is relative to a mirror, or to the folder ``public``.

    package: where a library's file is published. A data set's is in `ORIGINS`.
    """

    path: str
    size: int
    sha256: str
    package: NpmFile | Wheel | None = None

    @property
    def address(self) -> str:
        folder, name = self.path.split("/")
        return f"{ORIGINS[folder]}/{name}"

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256

    def checked(self, data: bytes | None) -> bytes:
        """Returns what was fetched if it is this file, or raises `DownloadError`."""
        if data is None:
            raise DownloadError(NOT_THERE)
        if not self.matches(data):
            raise DownloadError(WRONG_FILE)
        return data

    def read(self, folder: Path) -> bytes | None:
        """Returns None if the file is missing. A file that is too long is not read to its end."""
        try:
            with (folder / self.path).open("rb") as file:
                return file.read(self.size + 1)
        except OSError:
            return None


PUBLIC_SETS = {
    "imagenet": (
        PublicFile(
            "timm/results-imagenet.csv",
            123_104,
            "30972bf7c7ab451bbd4480ec6116b13d0a84441c57bbc946896fd312264acfcd",
        ),
        PublicFile(
            "timm/results-imagenetv2-matched-frequency.csv",
            152_771,
            "1d066d8897c40224b14f3cf1d02029c49ebdc56b761ba9a3841bd3bdd3bd0a8e",
        ),
        PublicFile(
            "timm/results-sketch.csv",
            156_199,
            "f3176de38d4a26aa808b3d0cc1fee4261268d70b2be7c9d43e65cb03b3864f46",
        ),
        PublicFile(
            "timm/results-imagenet-r.csv",
            156_142,
            "2dcc1f3dea098ffc1080ad04309b11477646f6f25837b041ce6075610f863209",
        ),
        PublicFile(
            "openclip/openclip_results.csv",
            38_830,
            "6b3f9313e2e24691b31ab69b534b2553165be1a975dd149ee9b4a7facb384d21",
        ),
    ),
    "real_reviews": (
        PublicFile(
            "sentiment/imdb_labelled.txt",
            85_285,
            "aef2e49e3da25714d61175e3a6e68eeef74a20a2f914318dc3be9947ea86512d",
        ),
        PublicFile(
            "sentiment/yelp_labelled.txt",
            61_320,
            "c76468b7b5c6e56a0804d728345c5f84aa2142ddb214420f61cc9cfd4c00d2ea",
        ),
        PublicFile(
            "sentiment/amazon_cells_labelled.txt",
            58_226,
            "47003fc0a0d4840b00e96e715b6189bad09e7443a3da41c4cbe12ffc79f86ae3",
        ),
    ),
    "hospitals": (
        PublicFile(
            "heart/processed.cleveland.data",
            18_461,
            "a74b7efa387bc9d108d7d0115d831fe9b414b29ae7124f331b622b4efa0427c8",
        ),
        PublicFile(
            "heart/processed.hungarian.data",
            10_263,
            "d1ad108f785768cd3d7e82dc522e6f5a61eea93cccfb3a46ee8076f73fc3d796",
        ),
        PublicFile(
            "heart/processed.switzerland.data",
            4_109,
            "834a405ccf5b66ab4056bb77794adc8df0b7125186454c0a1d002d33c6c3b314",
        ),
        PublicFile(
            "heart/processed.va.data",
            6_737,
            "e7c93d8d0d2acdadfa4c5e8de768e2191e7f618b952e29623f1f0d5949ff6b8f",
        ),
    ),
}


def _of_pyodide(name: str, size: int, sha256: str) -> PublicFile:
    version = "314.0.8"
    cdn = f"https://cdn.jsdelivr.net/pyodide/v{version}/full/{name}"
    return PublicFile(f"pyodide/{name}", size, sha256, NpmFile("pyodide", version, name, cdn))


# The server hands these to browsers, and runs none of them itself.
PYODIDE, PLOTLY = "pyodide", "plotly"
LIBRARIES = {
    PYODIDE: (
        _of_pyodide(
            "pyodide.mjs",
            17_758,
            "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
        ),
        _of_pyodide(
            "pyodide.asm.mjs",
            1_250_259,
            "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
        ),
        _of_pyodide(
            "pyodide.asm.wasm",
            9_597_892,
            "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
        ),
        _of_pyodide(
            "python_stdlib.zip",
            2_545_550,
            "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
        ),
        PublicFile(
            "pyodide/numpy.whl",
            5_494_273,
            "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
            Wheel("numpy==2.6.0", "3.14", "pyemscripten_2026_0_wasm32"),
        ),
    ),
    PLOTLY: (
        PublicFile(
            "plotly/plotly-cartesian.min.js",
            1_390_985,
            "4c6bb2b6aca3a7d4c74de27e389047622ad0568aa98617a24d26a69e42e9b845",
            NpmFile(
                "plotly.js",
                "4.3.1",
                "dist/plotly-cartesian.min.js",
                "https://cdn.plot.ly/plotly-cartesian-4.3.1.min.js",
            ),
        ),
    ),
}


def _files(name: str) -> tuple[PublicFile, ...]:
    return LIBRARIES.get(name) or PUBLIC_SETS[name]


def from_mirror(mirror: str, file: PublicFile, deadline: float) -> bytes:
    if mirror.lower().startswith(("http://", "https://")):
        return file.checked(download(f"{mirror.rstrip('/')}/{file.path}", file.size, deadline))
    return file.checked(file.read(Path(mirror).expanduser()))


class PublicFiles:
    """The server's copies of the public files. A mirror is a folder or a base URL."""

    def __init__(self, folder: Path, mirror: str | None) -> None:
        self.folder = folder
        self.mirror = mirror or None

    def has(self, name: str) -> bool:
        return len(self._intact_files(name)) == len(_files(name))

    def modification_times(self) -> tuple[float, ...]:
        """Returns when each stored file was written, which is cheaper to find out than `has`."""
        times = []
        for file in chain(*PUBLIC_SETS.values()):
            with suppress(OSError):
                times.append((self.folder / file.path).stat().st_mtime)
        return tuple(times)

    def read(self, name: str) -> dict[str, bytes]:
        """Returns each file's bytes by path, after fetching those that are missing or damaged."""
        found = self._intact_files(name)
        if len(found) == len(_files(name)):
            return found
        deadline = time.monotonic() + (LIBRARY_SECONDS if name in LIBRARIES else TOTAL_SECONDS)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            for file in _files(name):
                if file.path not in found:
                    try:
                        found[file.path] = self._fetch(file, Path(scratch), deadline)
                    except DownloadError as error:
                        raise Refusal(503, self._explain(error, name, file)) from error
                    write_atomically(self.folder / file.path, found[file.path])
        return found

    def _intact_files(self, name: str) -> dict[str, bytes]:
        copies = ((file, file.read(self.folder)) for file in _files(name))
        return {file.path: data for file, data in copies if data and file.matches(data)}

    def _fetch(self, file: PublicFile, scratch: Path, deadline: float) -> bytes:
        if self.mirror:
            return from_mirror(self.mirror, file, deadline)
        match file.package:
            case None:
                return file.checked(download(file.address, file.size, deadline))
            case NpmFile(cdn=address) if not has_npm():
                return file.checked(download(address, file.size, deadline))
            case package:
                return file.checked(package.take(scratch, file.size, deadline))

    def _explain(self, error: DownloadError, name: str, file: PublicFile) -> Message:
        # Visitors read this, so it does not repeat the mirror's address, which may be private.
        if name in LIBRARIES:
            return NO_LIBRARY(name=name, file=file.path, reason=term(error.reason))
        if error.proxy_setting:
            setting = term(error.proxy_setting)
            return PROXY_FAILED(name=name, setting=setting, reason=term(error.reason))
        if error.untrusted:
            return UNTRUSTED(name=name, file=file.path, reason=error.reason)
        message = UNAVAILABLE_AT_MIRROR if self.mirror else UNAVAILABLE
        return message(name=name, file=file.path, reason=term(error.reason))
